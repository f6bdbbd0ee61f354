#include "ForeknowBridge.h"
#include "Modules/ModuleManager.h"

DEFINE_LOG_CATEGORY(LogForeknow);

IMPLEMENT_MODULE(FDefaultModuleImpl, Foreknow)
