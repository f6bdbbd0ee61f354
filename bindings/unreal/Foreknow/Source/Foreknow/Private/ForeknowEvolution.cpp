#include "ForeknowEvolution.h"

#include "ForeknowBridge.h"
#include "ForeknowComponent.h"

using namespace ForeknowBridge;

bool UForeknowEvolution::Start(const FString& File, const FString& Checkpoint)
{
    const std::string Saved = Narrow(Checkpoint);
    auto Started = foreknow::Evolution::start(InContent(File).c_str(), nullptr, Saved.empty() ? nullptr : Saved.c_str());
    const bool bIsStarted = Succeeded(Started);
    Run = std::move(Started.value);
    return bIsStarted;
}

int32 UForeknowEvolution::Ask()
{
    const auto Trials = Run.ask();
    return Succeeded(Trials) ? int32(Trials.value) : 0;
}

bool UForeknowEvolution::GetTrial(int32 Trial, int32& Seed, int32& Agents)
{
    const auto Found = Run.trial(uint32(Trial));
    Seed = int32(Found->seed);
    Agents = int32(Found->agents);
    return Succeeded(Found);
}

bool UForeknowEvolution::Assign(int32 Trial, int32 Agent, UForeknowComponent* Component)
{
    const auto Tree = Run.tree_of(uint32(Trial), uint32(Agent));
    return Succeeded(Tree) && Component && Component->Adopt(Run.tree(uint32(Trial), Tree.value));
}

bool UForeknowEvolution::Report(int32 Trial, int32 Agent, const FString& Measure, double Amount)
{
    return Succeeded(Run.report(uint32(Trial), uint32(Agent), Narrow(Measure).c_str(), Amount));
}

bool UForeknowEvolution::Tell()
{
    return Succeeded(Run.tell());
}

FString UForeknowEvolution::GetCheckpoint() const
{
    return Wide(Run.checkpoint().value);
}

bool UForeknowEvolution::SaveResult(const FString& Folder)
{
    return Succeeded(Run.result(InContent(Folder).c_str()));
}

bool UForeknowEvolution::Harvest(const FString& Folder)
{
    return SaveResult(Folder);
}
