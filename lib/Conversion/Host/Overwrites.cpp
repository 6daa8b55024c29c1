//===- Overwrites.cpp - Which buffers may be written again ----------------===//

#include "Overwrites.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::ng;

static Operation *findLastReader(Value owner) {
  Operation *last = nullptr;
  bool readsOnce = false;
  SmallVector<Operation *> users(owner.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<tensor::DimOp>(user))
      continue;
    if (isa<ReshapeOp, SliceOp, tensor::CastOp>(user)) {
      llvm::append_range(users, user->getUsers());
      continue;
    }
    Operation *reader = owner.getParentBlock()->findAncestorOpInBlock(*user);
    if (reader == last)
      readsOnce = false;
    else if (!last || last->isBeforeInBlock(reader))
      std::tie(last, readsOnce) = std::pair(reader, reader == user);
  }
  return readsOnce ? last : nullptr;
}

bool LastReads::canOverwrite(Value tensor, Operation *reader) {
  while (isa_and_present<ReshapeOp, tensor::CastOp>(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  Operation *producer = tensor.getDefiningOp();
  if (producer ? producer->getNumRegions() == 0 && !isa<ConcatOp>(producer)
               : !isa<LoopLikeOpInterface>(tensor.getParentBlock()->getParentOp()))
    return false;
  auto [entry, isNew] = lastReaders.try_emplace(tensor);
  if (isNew)
    entry->second = findLastReader(tensor);
  return entry->second == reader;
}

static bool keepsLeadingAxes(Operation *op) {
  if (auto reduction = dyn_cast<ReductionOpInterface>(op))
    return areTrailingAxes(reduction.getAxes(), getRank(op->getOperand(0)));
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    return areTrailingAxes(broadcast.getAxes(), getRank(broadcast));
  return op->hasTrait<Elementwise>() || isa<YieldOp>(op);
}

bool ng::canComputeInPlace(Value result, BlockArgument input, SymbolicShapes &shapes) {
  if (!isa<TensorType>(input.getType()) ||
      getElementByteCount(getElementType(input)) != getElementByteCount(getElementType(result)) ||
      shapes.getShape(input) != shapes.getShape(result))
    return false;
  SetVector<Operation *> readers(llvm::from_range, input.getUsers());
  for (size_t next = 0; next < readers.size(); ++next) {
    if (!keepsLeadingAxes(readers[next]))
      return false;
    readers.insert_range(readers[next]->getUsers());
  }
  return true;
}
