//===- UnusedLLVM.cpp - Stand-ins for what lld would link -----------------===//
//
// lld refers to all of LLVM's targets and to Polly, for link-time optimization, which we never ask
// of it. The build points the initializers of the targets that we do not link here.
//
//===----------------------------------------------------------------------===//

#include "llvm/Plugins/PassPlugin.h"

extern "C" void ngInitializeNothing() {}

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}
