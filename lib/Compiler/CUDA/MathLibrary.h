//===- MathLibrary.h - Math functions for NVIDIA's GPUs -------------------===//

#ifndef NGDIALECT_LIB_COMPILER_CUDA_MATHLIBRARY_H
#define NGDIALECT_LIB_COMPILER_CUDA_MATHLIBRARY_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace mlir::ng {

/// Defines the functions of C's math library that `module` declares, with internal linkage. They
/// come from LLVM's libclc, so no CUDA toolkit is needed. Any other declaration is an error.
llvm::Error linkMathLibrary(llvm::Module &module);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_CUDA_MATHLIBRARY_H
