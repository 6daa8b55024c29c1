//===- NativeCode.cpp - From LLVM IR to a shared library ------------------===//

#include "NativeCode.h"
#include "../LLVMPasses.h"

#include "ngdialect/Runtime/ABI.h"
#include "ngdialect/Support/ReplaceFile.h"

#include "lld/Common/Driver.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/SplitModule.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace mlir::ng;
using namespace llvm;

/// Optimizes a module, which comes as bitcode since a context serves one thread, into an object
/// file.
static std::string compilePart(StringRef bitcode, const CpuTarget &target) {
  LLVMContext context;
  std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, "part"}, context));
  std::unique_ptr<TargetMachine> machine = target.createMachine();
  runLLVMPasses(*module, *machine, "default<O2>");
  return generateCode(*module, *machine, CodeGenFileType::ObjectFile);
}

static Expected<std::string> link(ArrayRef<std::string> objects) {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("ngdialect", folder))
    return createStringError("cannot create a temporary folder: " + error.message());
  scope_exit removeFolder([&] { sys::fs::remove_directories(folder); });
  std::string output = (folder + "/model.so").str();
  std::vector<std::string> arguments{"ld.lld", "-shared", "--threads=1", "-o", output};
  for (auto [number, object] : enumerate(objects)) {
    const std::string &path = arguments.emplace_back((folder + "/" + Twine(number) + ".o").str());
    if (Error error = ngdialect::replaceFile(path, [&](raw_ostream &os) { os << object; }))
      return error;
  }

  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  raw_string_ostream log(messages);
  if (lld::lldMain(map_to_vector(arguments, std::mem_fn(&std::string::c_str)), log, log,
                   {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    return createStringError("cannot link: " + StringRef(messages).trim());
  ErrorOr<std::unique_ptr<MemoryBuffer>> library = MemoryBuffer::getFile(output);
  if (!library)
    return createFileError(output, library.getError());
  return (*library)->getBuffer().str();
}

Expected<std::string> mlir::ng::buildSharedLibrary(Module &module, const CpuTarget &target,
                                                   MLIRContext *context) {
  std::unique_ptr<TargetMachine> machine = target.createMachine();
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    if (function.getName() != NG_HOST_PROGRAM_SYMBOL) {
      function.setVisibility(GlobalValue::HiddenVisibility);
      continue;
    }
    // It is one long list of calls, which takes long to optimize and gains nothing.
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }

  // The number of parts follows from the model alone, so that the result does too.
  constexpr unsigned kInstructionsPerPart = 8192, kMaxPartCount = 16;
  std::vector<std::string> parts;
  SplitModule(
      module, std::min(module.getInstructionCount() / kInstructionsPerPart + 1, kMaxPartCount),
      [&](std::unique_ptr<Module> part) {
        raw_string_ostream stream(parts.emplace_back());
        WriteBitcodeToFile(*part, stream);
      },
      /*PreserveLocals=*/false, /*RoundRobin=*/true);
  mlir::parallelForEach(context, parts,
                        [&](std::string &part) { part = compilePart(part, target); });
  return link(parts);
}
