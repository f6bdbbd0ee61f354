#pragma once

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include "foreknow_script.hpp"
#include "ForeknowEvolution.generated.h"

class UForeknowComponent;

/** Evolves a tree in the running game: Ask, then Assign, play and Report each trial, then Tell. */
UCLASS(BlueprintType)
class FOREKNOW_API UForeknowEvolution : public UObject
{
    GENERATED_BODY()

public:
    /** Starts the experiment, or goes on from a checkpoint if one is given. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Start(const FString& File, const FString& Checkpoint);

    /** How many trials there are to play. 0 means that the run is done. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    int32 Ask();

    /** The seed of a trial's world, and how many agents it has. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool GetTrial(int32 Trial, int32& Seed, int32& Agents);

    /** Gives an agent's tree to the component of a newly spawned actor. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Assign(int32 Trial, int32 Agent, UForeknowComponent* Component);

    /** Adds to a measure of an agent. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Report(int32 Trial, int32 Agent, const FString& Measure, double Amount);

    /** Says that all the trials have been played and reported. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Tell();

    /** All that the run has been told. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    FString GetCheckpoint() const;

    /** Of a run that is done: writes best.xml and the report in a folder under Content. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool SaveResult(const FString& Folder);

    /** Another name for SaveResult. */
    UFUNCTION(BlueprintCallable, Category = "Foreknow")
    bool Harvest(const FString& Folder);

private:
    foreknow::Evolution Run;
};
