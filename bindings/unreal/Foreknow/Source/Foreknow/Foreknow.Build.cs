using System.IO;
using UnrealBuildTool;

public class Foreknow : ModuleRules
{
    public Foreknow(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine" });

        string Prefix = Path.Combine(ModuleDirectory, "..", "..", "ThirdParty");
        PublicIncludePaths.Add(Path.Combine(Prefix, "include"));
        bool bIsWindows = Target.Platform == UnrealTargetPlatform.Win64;
        PublicAdditionalLibraries.Add(Path.Combine(Prefix, "lib", bIsWindows ? "foreknow_c.lib" : "libforeknow.a"));
        if (bIsWindows)
        {
            PublicSystemLibraries.AddRange(new[] { "ntdll.lib", "userenv.lib", "ws2_32.lib", "bcrypt.lib" });
        }
    }
}
