// Between Unreal's texts, lists and files and the wrapper's.

#pragma once

#include "CoreMinimal.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "foreknow_script.hpp"

DECLARE_LOG_CATEGORY_EXTERN(LogForeknow, Log, All);

namespace ForeknowBridge
{
inline std::string Narrow(const FString& Text) { return TCHAR_TO_UTF8(*Text); }

inline FString Wide(const std::string& Text) { return FString(UTF8_TO_TCHAR(Text.c_str())); }

inline std::string InContent(const FString& File)
{
    return Narrow(FPaths::ConvertRelativePathToFull(FPaths::ProjectContentDir() / File));
}

// Logs the cause of a failure.
template <class Outcome> bool Succeeded(const Outcome& Result)
{
    if (Result.code != FK_OK)
    {
        UE_LOG(LogForeknow, Warning, TEXT("%s"), *Wide(foreknow::last_error()));
    }
    return Result.code == FK_OK;
}

inline foreknow::Span<uint8_t> View(const TArray<uint8>& Bytes) { return {Bytes.GetData(), size_t(Bytes.Num())}; }

template <class To, class From> TArray<To> Listed(const foreknow::Result<std::vector<From>>& Result)
{
    TArray<To> Items;
    Succeeded(Result);
    for (const From& Item : Result.value)
    {
        Items.Add(To(Item));
    }
    return Items;
}

inline TArray<FString> Texts(const std::vector<std::string>& All)
{
    TArray<FString> Items;
    for (const std::string& Item : All)
    {
        Items.Add(Wide(Item));
    }
    return Items;
}

// A baked file is read through the engine, so it may be in a pak. A source file must be on disk.
template <class Owner> foreknow::Result<Owner> Load(const FString& File)
{
    TArray<uint8> Bytes;
    const bool bIsBaked = File.EndsWith(TEXT(".fkb")) && FFileHelper::LoadFileToArray(Bytes, *(FPaths::ProjectContentDir() / File));
    return bIsBaked ? Owner::load(View(Bytes)) : Owner::open(InContent(File).c_str());
}
}
