//===- MovementKernels.cpp - Ops that move elements -----------------------===//

#include "Kernels.h"
#include "Numbers.h"
#include "Views.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ng;

static void runTranspose(TransposeOp op, KernelCall &call) {
  copyElements(View(call.tensors[0]).transpose(op.getPermutation()), call.getResult());
}

static void runReshape(ReshapeOp, KernelCall &call) {
  call.getResult() = call.tensors[0].reshape(call.getResult().getShape());
}

static void runBitcast(BitcastOp, KernelCall &call) {
  llvm::copy(call.tensors[0].getBytes(), call.getResult().getData());
}

static void runBroadcast(BroadcastOp op, KernelCall &call) {
  const Tensor &result = call.getResult();
  copyElements(View(call.tensors[0]).broadcast(result.getShape(), op.getAxes()), result);
}

static void runIota(IotaOp op, KernelCall &call) {
  const Tensor &result = call.getResult();
  std::vector<int64_t> positions(result.getShape()[op.getAxis()]);
  std::iota(positions.begin(), positions.end(), 0);
  Tensor line(result.getElementType(), int64_t(positions.size()));
  store<int64_t>(line, 0, positions);
  copyElements(
      View(line).broadcast(result.getShape(), getOtherAxes(result.getRank(), op.getAxis())),
      result);
}

static void runSlice(SliceOp op, KernelCall &call) {
  const Tensor &result = call.getResult();
  SmallVector<int64_t> offsets = resolveList(op.getStaticOffsets(), call.indices);
  copyElements(View(call.tensors[0]).slice(offsets, result.getShape(), op.getStrides()), result);
}

static void runReplaceSlice(ReplaceSliceOp op, KernelCall &call) {
  const Tensor &input = call.tensors[0], &update = call.tensors[1];
  // Otherwise a loop that fills a sequence would copy all of it at each step.
  if (input.isSoleOwner())
    call.getResult() = input;
  else
    copyElements(input, call.getResult());
  SmallVector<int64_t> offsets = resolveList(op.getStaticOffsets(), call.indices);
  copyElements(update, View(call.getResult()).slice(offsets, update.getShape(), op.getStrides()));
}

static void runConcat(ConcatOp op, KernelCall &call) {
  const Tensor &result = call.getResult();
  SmallVector<int64_t> offsets(result.getRank(), 0), steps(result.getRank(), 1);
  for (const Tensor &input : call.tensors) {
    copyElements(input, View(result).slice(offsets, input.getShape(), steps));
    offsets[op.getAxis()] += input.getShape()[op.getAxis()];
  }
}

static void runPad(PadOp op, KernelCall &call) {
  auto spacing = llvm::map_to_vector(op.getInterior(), [](int64_t holes) { return holes + 1; });
  pad(call.tensors[0], call.tensors[1], op.getBelow(), spacing, call.getResult());
}

static void runReverse(ReverseOp op, KernelCall &call) {
  ArrayRef<int64_t> shape = call.getResult().getShape();
  SmallVector<int64_t> offsets(shape.size(), 0), steps(shape.size(), 1);
  for (int64_t axis : op.getAxes()) {
    offsets[axis] = shape[axis] - 1;
    steps[axis] = -1;
  }
  copyElements(View(call.tensors[0]).slice(offsets, shape, steps), call.getResult());
}

/// The positions that `indices` stand for on an axis of `size` elements.
static std::vector<int64_t> getPositions(const Tensor &indices, int64_t size) {
  std::vector<int64_t> positions(indices.getElementCount());
  load<int64_t>(indices, 0, positions);
  for (int64_t &position : positions)
    position = std::clamp<int64_t>(position < 0 ? position + size : position, 0, size - 1);
  return positions;
}

static void runGather(GatherOp op, KernelCall &call) {
  View input(call.tensors[0]);
  int64_t size = input.shape[op.getAxis()], sliceSize = input.strides[op.getAxis()];
  std::vector<int64_t> positions = getPositions(call.tensors[1], size);
  char *target = call.getResult().getData();
  for (int64_t outer :
       llvm::seq(ShapedType::getNumElements(ArrayRef(input.shape).take_front(op.getAxis()))))
    for (int64_t position : positions)
      target = std::copy_n(input.data + (outer * size + position) * sliceSize, sliceSize, target);
}

static void runGatherElements(GatherElementsOp op, KernelCall &call) {
  View input(call.tensors[0]);
  int64_t axis = op.getAxis(), elementSize = getElementByteCount(input.elementType);
  std::vector<int64_t> positions = getPositions(call.tensors[1], input.shape[axis]);
  auto position = positions.begin();
  char *target = call.getResult().getData();
  forEachIndex(call.getResult().getShape(), [&](ArrayRef<int64_t> index) {
    int64_t offset = std::inner_product(index.begin(), index.end(), input.strides.begin(),
                                        (*position++ - index[axis]) * input.strides[axis]);
    target = std::copy_n(input.data + offset, elementSize, target);
  });
}

void ng::addMovementKernels(KernelTable &table) {
  table.add(runTranspose);
  table.add(runReshape);
  table.add(runBitcast);
  table.add(runBroadcast);
  table.add(runIota);
  table.add(runSlice);
  table.add(runReplaceSlice);
  table.add(runConcat);
  table.add(runPad);
  table.add(runReverse);
  table.add(runGather);
  table.add(runGatherElements);
}
