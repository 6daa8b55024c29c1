//===- Backends.cpp - The registry of back ends ---------------------------===//

#include "Backends.h"

#include <map>

using namespace mlir;
using namespace mlir::ng;

static std::map<std::string, std::unique_ptr<Backend>, std::less<>> &getBackends() {
  static auto backends = [] {
    std::map<std::string, std::unique_ptr<Backend>, std::less<>> builtIn;
    builtIn["cpu"] = createCpuBackend();
    builtIn["cuda"] = createCudaBackend();
    builtIn["interpreter"] = createInterpreterBackend();
    builtIn["opencl"] = createOpenCLBackend();
    return builtIn;
  }();
  return backends;
}

void ng::registerBackend(StringRef name, std::unique_ptr<Backend> backend) {
  getBackends()[name.str()] = std::move(backend);
}

const Backend *ng::findBackend(StringRef name, Location loc) {
  static const std::unique_ptr<Backend> hybrid = createHybridBackend();
  if (name.contains(','))
    return hybrid.get();
  if (auto found = getBackends().find(name); found != getBackends().end())
    return found->second.get();
  emitError(loc) << "there is no back end '" << name << "'; choose from "
                 << llvm::join(llvm::make_first_range(getBackends()), ", ");
  return nullptr;
}
