#pragma once

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include "foreknow_script.hpp"
#include "ForeknowModel.generated.h"

UENUM(BlueprintType)
enum class EForeknowVerdict : uint8
{
    Fails,
    Holds,
    OutOfBudget,
    OutOfRoom,
    NotLoaded,
    Error
};

/** A model to plan in. Make one with Construct Object from Class. */
UCLASS(BlueprintType)
class FOREKNOW_API UForeknowModel : public UObject
{
    GENERATED_BODY()

public:
    /** Takes a FindMe or SMV model, or a baked table, under the Content folder. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool LoadFile(const FString& File);

    /** The one state that has these values, or -1. Write true, false and numbers as texts. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    int32 FindState(const TMap<FString, FString>& Properties) const;

    /** States are numbered from 0 up to this. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    int32 GetStateCount() const;

    /** A state's properties, and its id in the file. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TMap<FString, FString> GetProperties(int32 State) const;

    /** The formulas that are stored in the model, or the goals of the table. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TArray<FString> GetFormulas() const;

    /** The transitions out of a state: each action, and the state that it leads to. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    void GetSuccessors(int32 State, TArray<FString>& Actions, TArray<int32>& States);

    /** The states that can be reached from one. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TArray<int32> GetReachable(int32 State) const;

    /** Every state in which a formula holds. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    TArray<int32> GetSatisfying(const FString& Formula);

    /** The cheapest actions that meet a goal. Out of budget it gives a best effort, and the next call resumes. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    EForeknowVerdict Plan(const FString& Goal, int32 State, int32 Budget, TArray<FString>& Actions);

private:
    foreknow::script::Model Model;
};
