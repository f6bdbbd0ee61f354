#include "ForeknowModel.h"

#include "ForeknowBridge.h"

using namespace ForeknowBridge;

bool UForeknowModel::LoadFile(const FString& File)
{
    auto Loaded = Load<foreknow::Planner>(File);
    const bool bIsLoaded = Succeeded(Loaded);
    Model.adopt(std::move(Loaded.value));
    return bIsLoaded;
}

int32 UForeknowModel::FindState(const TMap<FString, FString>& Properties) const
{
    foreknow::script::Properties Given;
    for (const auto& Pair : Properties)
    {
        Given.push_back({Narrow(Pair.Key), Narrow(Pair.Value)});
    }
    const auto Found = Model.find_state(Given);
    return Succeeded(Found) ? int32(Found.value) : -1;
}

int32 UForeknowModel::GetStateCount() const
{
    return int32(Model.planner.state_count().value);
}

TMap<FString, FString> UForeknowModel::GetProperties(int32 State) const
{
    TMap<FString, FString> Properties;
    for (const auto& Pair : Model.properties(uint64(State)))
    {
        Properties.Add(Wide(Pair.first), Wide(Pair.second));
    }
    return Properties;
}

TArray<FString> UForeknowModel::GetFormulas() const
{
    return Texts(Model.planner.names(FK_GOALS));
}

void UForeknowModel::GetSuccessors(int32 State, TArray<FString>& Actions, TArray<int32>& States)
{
    const auto Steps = Model.planner.successors(uint64(State));
    Succeeded(Steps);
    Actions.Reset();
    States.Reset();
    for (const fk_transition& Step : Steps.value)
    {
        Actions.Add(Wide(Model.planner.name(FK_ACTIONS, Step.action).value));
        States.Add(int32(Step.next));
    }
}

TArray<int32> UForeknowModel::GetReachable(int32 State) const
{
    return Listed<int32>(Model.planner.reachable(uint64(State)));
}

TArray<int32> UForeknowModel::GetSatisfying(const FString& Formula)
{
    return Listed<int32>(Model.satisfying(Narrow(Formula)));
}

EForeknowVerdict UForeknowModel::Plan(const FString& Goal, int32 State, int32 Budget, TArray<FString>& Actions)
{
    const auto Route = Model.route(Narrow(Goal), uint64(State), uint64(Budget > 0 ? Budget : 0));
    Actions = Texts(Route->actions);
    return Succeeded(Route) ? EForeknowVerdict(Route->verdict) : EForeknowVerdict::Error;
}
