//===- Ptxas.cpp - NVIDIA's assembler, where it is installed --------------===//

#include "Ptxas.h"

#include "ngdialect/Support/ReplaceFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

static ErrorOr<std::string> findPtxas() {
  if (std::optional<std::string> home = sys::Process::GetEnv("CUDA_HOME"))
    return sys::findProgramByName("ptxas", {*home + "/bin"});
  ErrorOr<std::string> onPath = sys::findProgramByName("ptxas");
  return onPath ? onPath : sys::findProgramByName("ptxas", {"/usr/local/cuda/bin"});
}

static std::string readOrEmpty(const std::string &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

/// Whether ptxas said that it does not know the version of PTX, or the architecture.
static bool isTooOld(StringRef messages) {
  return messages.contains("Unsupported .version") || messages.contains("option 'gpu-name'");
}

Expected<std::optional<std::string>> mlir::ng::assemble(StringRef ptx, StringRef arch) {
  ErrorOr<std::string> ptxas = findPtxas();
  if (!ptxas)
    return std::nullopt;
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("ngdialect", folder))
    return createStringError("cannot create a temporary folder: " + error.message());
  scope_exit removeFolder([&] { sys::fs::remove_directories(folder); });
  std::string input = (folder + "/kernels.ptx").str(), output = (folder + "/kernels.cubin").str(),
              log = (folder + "/log").str();
  if (Error error = ngdialect::replaceFile(input, [&](raw_ostream &os) { os << ptx; }))
    return error;

  std::string failure;
  int status = sys::ExecuteAndWait(*ptxas, {*ptxas, "--gpu-name", arch, "-o", output, input},
                                   /*Env=*/std::nullopt, {StringRef(), log, log},
                                   /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure);
  if (std::string cubin = readOrEmpty(output); status == 0 && !cubin.empty())
    return cubin;
  failure += readOrEmpty(log);
  if (isTooOld(failure))
    return std::nullopt;
  return createStringError(*ptxas + " failed: " + StringRef(failure).trim());
}
