//===- Backends.h - The back ends that are built in -----------------------===//

#ifndef NGDIALECT_LIB_COMPILER_BACKENDS_H
#define NGDIALECT_LIB_COMPILER_BACKENDS_H

#include "ngdialect/Compiler/Backend.h"

namespace mlir::ng {

std::unique_ptr<Backend> createCpuBackend();
/// Shares a model among the back ends that the options list.
std::unique_ptr<Backend> createHybridBackend();
std::unique_ptr<Backend> createInterpreterBackend();
std::unique_ptr<Backend> createCudaBackend();
std::unique_ptr<Backend> createOpenCLBackend();

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_BACKENDS_H
