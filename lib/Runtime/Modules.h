//===- Modules.h - Loading modules and calling them -----------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_MODULES_H
#define NGDIALECT_LIB_RUNTIME_MODULES_H

#include "Failure.h"
#include "System.h"
#include "ngdialect/Runtime/ErrorMessage.h"

namespace ngdialect {

/// Something that a module made, with the module's function that destroys it.
using ModuleObject = std::unique_ptr<void, void (*)(void *)>;

/// Looks beside the runtime, and then among the plugins.
std::string findModule(const std::string &name);

/// Gives `symbol` of the module `name`, which stays loaded for good.
template <typename Interface>
const Interface *loadModule(const std::string &name, const char *symbol) {
  std::string path = findModule(name);
  auto *module =
      static_cast<const Interface *>(sys::SharedLibrary::openPermanently(path).getSymbol(symbol));
  if (module->abiVersion != NG_ABI_VERSION)
    throw Failure(NG_UNAVAILABLE, path, " is for another version of the runtime");
  return module;
}

/// Calls a function whose last parameter is an error sink, and throws what it reports.
template <typename Function, typename... Arguments>
auto callModule(NgStatus status, Function *function, Arguments... arguments) {
  ErrorMessage error;
  auto result = function(arguments..., &error);
  if (!result)
    throw Failure(status, error.text);
  return result;
}

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_MODULES_H
