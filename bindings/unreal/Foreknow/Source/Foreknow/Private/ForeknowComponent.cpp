#include "ForeknowComponent.h"

#include "ForeknowBridge.h"

using namespace ForeknowBridge;

UForeknowComponent::UForeknowComponent()
{
    PrimaryComponentTick.bCanEverTick = true;
    PrimaryComponentTick.TickInterval = 0.1f;
}

void UForeknowComponent::BeginPlay()
{
    if (!File.IsEmpty())
    {
        LoadFile(File);
    }
    Super::BeginPlay();
}

void UForeknowComponent::EndPlay(const EEndPlayReason::Type Reason)
{
    Npc.halt();
    Announce();
    Super::EndPlay(Reason);
}

void UForeknowComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction)
{
    Super::TickComponent(DeltaTime, TickType, TickFunction);
    if (bIsLoaded)
    {
        Succeeded(Npc.tick(DeltaTime));
        Announce();
    }
}

void UForeknowComponent::Announce()
{
    FForeknowOrder* const Events[] = {&OnStart, &OnHalt, &OnDo, &OnAlarm};
    for (const foreknow::script::Order& Order : Npc.orders())
    {
        Events[Order.kind]->Broadcast(Wide(Order.name), int32(Order.node));
    }
}

bool UForeknowComponent::Adopt(foreknow::Result<foreknow::Tree> Source)
{
    const bool bIsTaken = Succeeded(Source) && Succeeded(Npc.adopt(std::move(Source.value), uint64(Seed)));
    bIsLoaded |= bIsTaken;
    return bIsTaken;
}

bool UForeknowComponent::LoadFile(const FString& NewFile)
{
    return Adopt(Load<foreknow::Tree>(NewFile));
}

bool UForeknowComponent::SetBool(const FString& Fact, bool bValue)
{
    return Succeeded(Npc.set(Narrow(Fact).c_str(), bValue));
}

bool UForeknowComponent::SetNumber(const FString& Fact, double Value)
{
    return Succeeded(Npc.set(Narrow(Fact).c_str(), Value));
}

bool UForeknowComponent::SetText(const FString& Fact, const FString& Value)
{
    return Succeeded(Npc.set(Narrow(Fact).c_str(), Narrow(Value).c_str()));
}

bool UForeknowComponent::SendEvent(const FString& Event)
{
    return Succeeded(Npc.send(Narrow(Event).c_str()));
}

bool UForeknowComponent::Answer(const FString& Condition, bool bHolds)
{
    return Succeeded(Npc.answer(Narrow(Condition).c_str(), bHolds));
}

bool UForeknowComponent::Finish(const FString& Action, bool bSucceeded)
{
    return Succeeded(Npc.finish(Narrow(Action).c_str(), bSucceeded));
}

FString UForeknowComponent::GetPort(int32 Node, const FString& Port) const
{
    return Wide(Npc.port(uint32(Node), Narrow(Port).c_str()));
}

FString UForeknowComponent::GetState() const
{
    return Wide(Npc.state());
}

TArray<uint8> UForeknowComponent::Snapshot() const
{
    return Listed<uint8>(Npc.snapshot());
}

bool UForeknowComponent::Restore(const TArray<uint8>& Bytes)
{
    return Succeeded(Npc.restore(View(Bytes)));
}

bool UForeknowComponent::Record(int32 Bytes)
{
    return Succeeded(Npc.record(size_t(Bytes)));
}

TArray<uint8> UForeknowComponent::GetRecording()
{
    return Listed<uint8>(Npc.recording());
}

bool UForeknowComponent::WatchContracts(int32 Patience)
{
    return Succeeded(Npc.agents().watch(uint32(Patience)));
}
