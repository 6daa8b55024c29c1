//===- LLVMPasses.cpp - LLVM's optimizer and code generators --------------===//

#include "LLVMPasses.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

void mlir::ng::runLLVMPasses(Module &module, TargetMachine &machine, StringRef pipeline) {
  // Kernels arrive vectorized and unrolled.
  PipelineTuningOptions tuning;
  tuning.LoopInterleaving = tuning.LoopVectorization = tuning.SLPVectorization = false;
  tuning.LoopUnrolling = false;
  PassBuilder builder(&machine, tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

std::string mlir::ng::generateCode(Module &module, TargetMachine &machine, CodeGenFileType type,
                                   MachineModuleInfoWrapperPass *functions) {
  SmallString<0> code;
  raw_svector_ostream stream(code);
  {
    // Assembly text is flushed when the passes are destroyed.
    legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr, type, /*DisableVerify=*/true, functions);
    passes.run(module);
  }
  return code.str().str();
}
