//===- CublasLibrary.cpp - Describes fusions to cuBLASLt ------------------===//

#include "Libraries.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
class CublasCallBuilder : CudaCallBuilder {
public:
  CublasCallBuilder(ArrayRef<Operation *> group, bool allowsTf32)
      : CudaCallBuilder(group, allowsTf32) {}

  std::optional<LibraryCall> build();

private:
  bool addMatrices(StringRef key, Value tensor, const Dimensions &dimensions);
};
} // namespace

/// cuBLASLt has one stride for the whole batch.
static Dimensions mergeBatch(ArrayRef<SmallVector<int64_t>> dimensions) {
  Dimensions merged{getAxisRange(0, dimensions.size() - 2)};
  llvm::append_range(merged, dimensions.take_back(2));
  return merged;
}

bool CublasCallBuilder::addMatrices(StringRef key, Value tensor, const Dimensions &dimensions) {
  std::optional<View> view = findView(tensor, mergeBatch(dimensions));
  // The rows or the columns must be innermost.
  return addOperand(key, view) && !contains(view->buffer) &&
         (view->liesInOrder({0, 1}) || view->liesInOrder({0, 2}));
}

std::optional<LibraryCall> CublasCallBuilder::build() {
  auto op = dyn_cast_if_present<DotOp>(anchor);
  if (!op || !addType())
    return std::nullopt;
  ProductDimensions dimensions(op);
  resultDimensions = mergeBatch(dimensions.result);
  channelDimension = 2;
  call.description["op"] = "matmul";
  if (!addMatrices("source", op.getLhs(), dimensions.lhs) ||
      !addMatrices("weights", op.getRhs(), dimensions.rhs) || !addEpilogue())
    return std::nullopt;
  return std::move(call);
}

std::optional<LibraryCall> CublasLibrary::describe(ArrayRef<Operation *> group,
                                                   function_ref<bool(Value)> canOverwrite) const {
  return CublasCallBuilder(group, allowsTf32).build();
}
