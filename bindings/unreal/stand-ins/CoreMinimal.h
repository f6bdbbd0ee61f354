// Stand-ins for the engine declarations that the plugin uses, so that a compiler can check the rest of it.

#pragma once

#include <cstdint>

using uint8 = uint8_t;
using int32 = int32_t;
using uint32 = uint32_t;
using uint64 = unsigned long long;
using TCHAR = char16_t;

#define TEXT(text) u##text
#define FOREKNOW_API
#define GENERATED_BODY()
#define UCLASS(...)
#define UENUM(...)
#define UFUNCTION(...)
#define UPROPERTY(...)
#define IMPLEMENT_MODULE(...)
#define DECLARE_LOG_CATEGORY_EXTERN(...)
#define DEFINE_LOG_CATEGORY(...)
#define UE_LOG(category, level, ...) Log(__VA_ARGS__)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(Name, First, first, Second, second) \
  struct Name {                                                                          \
    void Broadcast(First, Second) const;                                                 \
  }

void Log(const TCHAR *, ...);
const char *TCHAR_TO_UTF8(const TCHAR *);
const TCHAR *UTF8_TO_TCHAR(const char *);

struct FString {
  FString(const TCHAR * = nullptr);
  const TCHAR *operator*() const;
  FString operator/(const FString &) const;
  bool IsEmpty() const;
  bool EndsWith(const TCHAR *) const;
};

template <class T> struct TArray {
  int32 Add(const T &);
  int32 Num() const;
  const T *GetData() const;
  void Reset();
};

template <class K, class V> struct TMap {
  struct Pair {
    K Key;
    V Value;
  };
  V &Add(const K &, const V &);
  const Pair *begin() const;
  const Pair *end() const;
};

struct FPaths {
  static FString ProjectContentDir();
  static FString ConvertRelativePathToFull(const FString &);
};

struct FFileHelper {
  static bool LoadFileToArray(TArray<uint8> &, const TCHAR *, uint32 = 0);
};

namespace EEndPlayReason {
enum Type : int;
}
enum ELevelTick : int;

struct FActorComponentTickFunction {
  bool bCanEverTick;
  float TickInterval;
};

struct UObject {};

struct UActorComponent : UObject {
  using Super = UActorComponent;
  FActorComponentTickFunction PrimaryComponentTick;
  virtual void BeginPlay();
  virtual void EndPlay(const EEndPlayReason::Type);
  virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction *);
};
