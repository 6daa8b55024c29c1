//===- Libraries.h - The libraries that CUDA models call ------------------===//
//
// lib/Runtime/CudaLibrary/Problem.h has the format of their descriptions.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CUDA_LIBRARIES_H
#define NGDIALECT_LIB_CONVERSION_CUDA_LIBRARIES_H

#include "../Library/CallBuilder.h"

namespace mlir::ng {

/// Matrix products.
struct CublasLibrary final : KernelLibrary {
  explicit CublasLibrary(bool allowsTf32) : allowsTf32(allowsTf32) {}
  StringRef getName() const override { return "cublas"; }
  std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                      function_ref<bool(Value)> canOverwrite) const override;
  bool allowsTf32;
};

/// Convolutions and their gradients, batch norm, LSTM layers and attention.
struct CudnnLibrary final : KernelLibrary {
  explicit CudnnLibrary(bool allowsTf32) : allowsTf32(allowsTf32) {}
  StringRef getName() const override { return "cudnn"; }
  std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                      function_ref<bool(Value)> canOverwrite) const override;
  bool allowsTf32;
};

/// What the two have in common. No result takes over an operand's buffer, so the runtime can time
/// a step by running it again and again.
class CudaCallBuilder : protected CallBuilder {
protected:
  CudaCallBuilder(ArrayRef<Operation *> group, bool allowsTf32);

  /// Fails unless the anchor is on floats, none of which are known to be empty.
  bool addType();
  /// Adds the ops after the anchor, and the result. They may be a bias and a residual in any order,
  /// and then a ReLU if there is a bias.
  bool addEpilogue();

  /// The first op that does more than rearrange, or null.
  Operation *anchor = nullptr;
  /// The ops after it.
  ArrayRef<Operation *> users;

private:
  bool addSummand(Value operand);

  bool allowsTf32;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_CUDA_LIBRARIES_H
