#pragma once

#include "CoreMinimal.h"
#include "Components/ActorComponent.h"
#include "foreknow_script.hpp"
#include "ForeknowComponent.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FForeknowOrder, const FString&, Action, int32, Node);

/** Drives its actor with a behaviour tree or a state machine. A call that fails logs why, and returns false. */
UCLASS(ClassGroup = (AI), meta = (BlueprintSpawnableComponent))
class FOREKNOW_API UForeknowComponent : public UActorComponent
{
    GENERATED_BODY()

public:
    UForeknowComponent();

    /** A tree or a machine under the Content folder, such as AI/guard.fkb. */
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Foreknow")
    FString File;

    /** Decides its random choices. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Foreknow")
    int32 Seed = 0;

    /** Begin the action, and call Finish when it ends. */
    UPROPERTY(BlueprintAssignable, Category = "Foreknow")
    FForeknowOrder OnStart;

    /** Stop the action. */
    UPROPERTY(BlueprintAssignable, Category = "Foreknow")
    FForeknowOrder OnHalt;

    /** Do it now. All of a machine's commands come here. */
    UPROPERTY(BlueprintAssignable, Category = "Foreknow")
    FForeknowOrder OnDo;

    /** A leaf broke its contract. These come after WatchContracts. */
    UPROPERTY(BlueprintAssignable, Category = "Foreknow")
    FForeknowOrder OnAlarm;

    /** Takes a tree or a machine. If it runs a tree already, another tree is a hot reload. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool LoadFile(const FString& NewFile);

    /** Sets a fact. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool SetBool(const FString& Fact, bool bValue);

    /** Sets a fact. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool SetNumber(const FString& Fact, double Value);

    /** Sets a fact to a text, or to one of its list. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool SetText(const FString& Fact, const FString& Value);

    /** Sends an event to a machine. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool SendEvent(const FString& Event);

    /** Says what a condition without a contract answers from now on. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Answer(const FString& Condition, bool bHolds);

    /** Reports that an action has ended. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Finish(const FString& Action, bool bSucceeded);

    /** A port of an order's leaf. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    FString GetPort(int32 Node, const FString& Port) const;

    /** The state that a machine is in. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    FString GetState() const;

    /** All that it remembers, for a saved game. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TArray<uint8> Snapshot() const;

    /** Goes back to a snapshot, without any order. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Restore(const TArray<uint8>& Bytes);

    /** Keeps a tree's latest ticks in so many bytes. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Record(int32 Bytes);

    /** The latest ticks, as a file for the studio. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TArray<uint8> GetRecording();

    /** Raises alarms from now on. An action that is said to finish may run for so many ticks. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool WatchContracts(int32 Patience);

    bool Adopt(foreknow::Result<foreknow::Tree> Source);

    virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction) override;

protected:
    virtual void BeginPlay() override;
    virtual void EndPlay(const EEndPlayReason::Type Reason) override;

private:
    void Announce();

    foreknow::script::Npc Npc;
    bool bIsLoaded = false;
};
