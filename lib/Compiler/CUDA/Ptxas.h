//===- Ptxas.h - NVIDIA's assembler, where it is installed ----------------===//

#ifndef NGDIALECT_LIB_COMPILER_CUDA_PTXAS_H
#define NGDIALECT_LIB_COMPILER_CUDA_PTXAS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace mlir::ng {

/// Returns a cubin, or nothing if there is no `ptxas` that is new enough for this code. It is
/// sought in `$CUDA_HOME`, or if that is not set, on the PATH and then in /usr/local/cuda.
llvm::Expected<std::optional<std::string>> assemble(llvm::StringRef ptx, llvm::StringRef arch);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_CUDA_PTXAS_H
