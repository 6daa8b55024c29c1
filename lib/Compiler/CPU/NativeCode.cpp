//===- NativeCode.cpp - From LLVM IR to a shared library ------------------===//

#include "NativeCode.h"

#include "ngdialect/Runtime/ABI.h"

#include "lld/Common/Driver.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace mlir::ng;
using namespace llvm;

static void optimize(Module &module, TargetMachine &machine) {
  // Kernels arrive vectorized and unrolled.
  PipelineTuningOptions tuning;
  tuning.LoopInterleaving = tuning.LoopVectorization = tuning.SLPVectorization = false;
  tuning.LoopUnrolling = false;
  PassBuilder builder(&machine, tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules);
}

static Expected<std::string> link(StringRef object) {
  SmallString<128> input, output;
  int descriptor = -1;
  if (std::error_code error = sys::fs::createTemporaryFile("ngdialect", "o", descriptor, input))
    return createStringError("cannot create a temporary file: " + error.message());
  FileRemover removeInput(input);
  raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << object;
  stream.close();
  std::error_code error = stream.error();
  stream.clear_error();
  if (error || (error = sys::fs::createTemporaryFile("ngdialect", "so", output)))
    return createFileError(input, error);
  FileRemover removeOutput(output);

  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  raw_string_ostream log(messages);
  if (lld::lldMain({"ld.lld", "-shared", "--threads=1", input.c_str(), "-o", output.c_str()}, log,
                   log, {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    return createStringError("cannot link: " + StringRef(messages).trim());
  ErrorOr<std::unique_ptr<MemoryBuffer>> library = MemoryBuffer::getFile(output);
  if (!library)
    return createFileError(output, library.getError());
  return (*library)->getBuffer().str();
}

Expected<std::string> mlir::ng::buildSharedLibrary(Module &module, const CpuTarget &target) {
  std::unique_ptr<TargetMachine> machine = target.createMachine();
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    if (function.getName() != NG_HOST_PROGRAM_SYMBOL) {
      function.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    // It is one long list of calls, which takes long to optimize and gains nothing.
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  optimize(module, *machine);

  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return link(object);
}
