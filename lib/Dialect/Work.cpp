//===- Work.cpp - How much an op computes ---------------------------------===//

#include "ngdialect/Dialect/Work.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

static bool hasStaticShapes(Operation *op) {
  return llvm::all_of(
      llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
      [](Type type) { return !isa<TensorType>(type) || cast<TensorType>(type).hasStaticShape(); });
}

static int64_t countElements(Value tensor) { return getTensorType(tensor).getNumElements(); }
static ArrayRef<int64_t> getShape(Value tensor) { return getTensorType(tensor).getShape(); }

int64_t ng::countFlops(Operation *op) {
  if (!hasStaticShapes(op))
    return 0;
  if (auto count = op->getAttrOfType<IntegerAttr>(kFlopsAttr))
    return count.getInt();
  return TypeSwitch<Operation *, int64_t>(op)
      .Case([](FusionOp op) {
        return llvm::sum_of(llvm::map_range(llvm::make_pointer_range(*op.getBody()), countFlops));
      })
      .Case([](DotOp op) {
        return 2 * countElements(op) *
               computeProduct(getShape(op.getLhs()).take_back(op.getContract()));
      })
      .Case([](ConvolutionOp op) {
        return 2 * countElements(op) * computeProduct(getShape(op.getFilters()).drop_front());
      })
      .Case([](AttentionOp op) {
        int64_t keyCount = getShape(op.getKey()).take_back(op.getHeadsInner() ? 3 : 2).front();
        return 2 * keyCount * (countElements(op.getQuery()) + countElements(op));
      })
      .Default([](Operation *op) {
        bool computes = op->hasTrait<Elementwise>() || isa<ReductionOpInterface>(op);
        return computes ? countElements(op->getOperand(0)) : 0;
      });
}

int64_t ng::countBytes(Operation *op) {
  if (!hasStaticShapes(op))
    return 0;
  auto getBytes = [](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type && type.hasStaticShape() ? getByteCount(type) : 0;
  };
  auto fusion = cast<FusionOp>(op);
  int64_t total = 0;
  for (BlockArgument argument : fusion.getBody()->getArguments()) {
    int64_t read = 0;
    for (OpOperand &use : argument.getUses()) {
      Operation *user = use.getOwner();
      bool isSource = use.getOperandNumber() == 0;
      if (isSource && isa<GatherElementsOp, SliceOp>(user))
        read += getBytes(user->getResult(0));
      else if (!isSource || !isa<ReplaceSliceOp>(user))
        read += getBytes(argument);
    }
    total += std::min(read, getBytes(argument));
  }
  for (Value result : fusion.getYieldedValues()) {
    auto replace = result.getDefiningOp<ReplaceSliceOp>();
    total += getBytes(replace ? replace.getUpdate() : result);
  }
  return total;
}
