//===- ShareConstants.cpp - Finds weights that are equal ------------------===//

#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SHARECONSTANTSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct ShareConstantsPass final : ng::impl::ShareConstantsPassBase<ShareConstantsPass> {
  void runOnOperation() override {
    // Weights nearly always differ early on, so most of their pages are never read.
    constexpr size_t kHashedByteCount = 1024;
    DenseMap<std::pair<Type, ArrayRef<char>>, SmallVector<DenseResourceElementsAttr, 1>> distinct;
    bool hasChanged = false;
    getOperation().walk([&](ConstantOp op) {
      auto value = dyn_cast<DenseResourceElementsAttr>(op.getValue());
      if (!value)
        return;
      auto &candidates = distinct[{value.getType(), value.getData().take_front(kHashedByteCount)}];
      auto *equal = llvm::find_if(candidates, [&](DenseResourceElementsAttr other) {
        return other == value || other.getData() == value.getData();
      });
      if (equal == candidates.end())
        return candidates.push_back(value);
      op.setValueAttr(*equal);
      hasChanged = true;
    });
    if (!hasChanged)
      markAllAnalysesPreserved();
  }
};
} // namespace
