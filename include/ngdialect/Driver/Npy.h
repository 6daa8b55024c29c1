//===- Npy.h - NumPy's file format ----------------------------------------===//

#ifndef NGDIALECT_DRIVER_NPY_H
#define NGDIALECT_DRIVER_NPY_H

#include "ngdialect/Driver/Tensor.h"

namespace ngdialect {

/// Reads versions 1 to 3, in either byte order and either axis order. The type `V2` is bf16.
llvm::Expected<Tensor> readNpy(llvm::StringRef path);

/// The same for a file's contents. Errors do not name the file.
llvm::Expected<Tensor> parseNpy(llvm::StringRef file);

/// Replaces the file whole, or leaves it as it was.
llvm::Error writeNpy(llvm::StringRef path, const NgTensor &tensor);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_NPY_H
