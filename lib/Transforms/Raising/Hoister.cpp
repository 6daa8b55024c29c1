//===- Hoister.cpp - Makes values available earlier -----------------------===//

#include "Hoister.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::ng::raising;

bool Hoister::canMove(Operation *op) {
  return isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           auto tensor = dyn_cast<TensorType>(type);
           return tensor && tensor.hasStaticShape();
         });
}

LogicalResult Hoister::require(ValueRange values) {
  size_t plannedBefore = planned.size();
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    bool isLocal = value.getParentBlock() == point->getBlock();
    if (isLocal ? !op || op->isBeforeInBlock(point)
                : value.getParentRegion()->isProperAncestor(point->getParentRegion()))
      continue;
    if (!isLocal || op == point || !canMove(op)) {
      while (planned.size() > plannedBefore)
        planned.pop_back();
      return failure();
    }
    if (planned.insert(op))
      llvm::append_range(pending, op->getOperands());
  }
  return success();
}

void Hoister::hoist(RewriterBase &rewriter) {
  SmallVector<Operation *> ops(planned.takeVector());
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) { return lhs->isBeforeInBlock(rhs); });
  for (Operation *op : ops)
    rewriter.moveOpBefore(op, point);
}
