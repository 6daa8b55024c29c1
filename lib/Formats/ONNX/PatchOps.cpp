//===- PatchOps.cpp - Ops that address the elements of windows ------------===//

#include "OpTable.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static SymbolicShape getSizes(ArrayRef<SpatialAxis> window,
                              function_ref<AffineExpr(const SpatialAxis &)> getSize) {
  return llvm::map_to_vector(window, getSize);
}

Values onnx_import::getCoveredPositions(OpEmitter &b, ArrayRef<SpatialAxis> window) {
  int64_t rank = window.size();
  SymbolicShape shape = getSizes(window, std::mem_fn(&SpatialAxis::kernelSize));
  shape.append(getSizes(window, std::mem_fn(&SpatialAxis::getOutputSize)));
  Values positions;
  for (auto [number, axis] : llvm::enumerate(window)) {
    Value offset = apply<MultiplyOp>(b, b.getPositions(shape, number), axis.movement.dilation);
    Value start = apply<MultiplyOp>(b, b.getPositions(shape, rank + number), axis.movement.stride);
    Value position = apply<SubtractOp>(b, apply<AddOp>(b, start, offset), axis.movement.padBelow);
    positions.push_back(b.flatten(b.flatten(position, rank, 2 * rank), 0, rank));
  }
  return positions;
}

/// The covered positions in the flattened input, and -1 for padding.
static Value getCoveredOffsets(OpEmitter &b, ArrayRef<SpatialAxis> window,
                               bool isColumnMajor = false) {
  Values positions = getCoveredPositions(b, window);
  Value offsets = b.splatLike(positions.front(), 0), isPadding = apply<LessOp>(b, offsets, 0);
  for (size_t turn : llvm::seq(window.size())) {
    size_t axis = isColumnMajor ? window.size() - 1 - turn : turn;
    Value size = b.fromSize(window[axis].inputSize, b.getI64Type());
    offsets = apply<AddOp>(b, apply<MultiplyOp>(b, offsets, size), positions[axis]);
    isPadding = apply<OrOp>(b, isPadding, isOutside(b, positions[axis], window[axis].inputSize));
  }
  return apply<SelectOp>(b, isPadding, b.splatLike(offsets, -1), offsets);
}

Value onnx_import::locateMaxima(OpEmitter &b, Node &node, ArrayRef<SpatialAxis> window,
                                Value maxima) {
  auto toPlanes = [&](Value x) { return b.flatten(b.flatten(x, 2, getRank(x)), 0, 2); };
  Value planes = toPlanes(node.getInput(0)), offsets = getCoveredOffsets(b, window);
  Value isMaximum =
      apply<EqualOp>(b, b.make<GatherOp>(planes, offsets, 1), b.unsqueeze(toPlanes(maxima), 1));
  isMaximum = apply<AndOp>(b, isMaximum, apply<GreaterEqOp>(b, offsets, 0));
  Value first = b.make<ArgMaxOp>(b.convert(isMaximum, b.getF32Type()), 1, b.getI64Type());
  if (node.getInt("storage_order"))
    offsets = getCoveredOffsets(b, window, /*isColumnMajor=*/true);
  offsets = b.make<GatherElementsOp>(offsets, first, 0);
  Value starts = apply<MultiplyOp>(b, b.getPositions(b.getShape(offsets), 0),
                                   b.fromSize(b.getShape(planes).back(), b.getI64Type()));
  return b.reshape(apply<AddOp>(b, starts, offsets), b.getShape(maxima));
}

static Value importMaxUnpool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/3), zero = b.splat({}, getElementType(x), 0);
  SymbolicShape shape = b.getShape(x);
  Window window = readWindow(node, getSpatialShape(b, x), node.getSizes("kernel_shape"));
  for (auto [size, axis] : llvm::zip_equal(llvm::drop_begin(shape, 2), window))
    size = (size - 1) * axis.movement.stride + axis.getSpan() -
           (axis.movement.padBelow + axis.movement.padAbove);
  Value y = scatterRows(b, b.spread(zero, getElementCount(shape, b.getContext()), {}),
                        node.getInput(1), x, std::nullopt);
  y = b.reshape(y, shape);
  if (!node.getOptionalInput(2))
    return y;
  SymbolicShape requested = node.getSizes("output_shape", 2);
  requireCount(requested, shape.size(), "output_shape");
  for (auto [axis, size] : llvm::enumerate(requested))
    y = padAxis(b, y, axis, b.getSize(0), size - shape[axis], zero);
  return y;
}

static Value importCol2Im(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0));
  SymbolicShape columns = b.getShape(x), image = node.getSizes("image_shape", 1);
  requireCount(columns, 3, "the input's shape");
  Value offsets = getCoveredOffsets(b, readWindow(node, image, node.getSizes("block_shape", 2)));
  SymbolicShape blocks = b.getShape(offsets);
  b.checkEqual(blocks[1], columns[2], "the image has {} blocks, but the input has {}");
  AffineExpr channels = b.floorDivide(columns[1], blocks[0]), planeCount = columns[0] * channels;

  // All planes share their offsets, so a row holds one element of each.
  Value updates = b.transpose(b.reshape(x, {planeCount, blocks[0] * blocks[1]}), {1, 0});
  Value zeros = b.splat({getElementCount(image, b.getContext()), planeCount}, getElementType(x), 0);
  Value planes = b.transpose(scatterRows(b, zeros, offsets, updates, Combiner::Sum), {1, 0});
  image.insert(image.begin(), {columns[0], channels});
  return b.convert(b.reshape(planes, image), getElementType(node.getInput(0)));
}

ArrayRef<OpEntry> onnx_import::getPatchOps() {
  static constexpr OpEntry ops[] = {{"Col2Im", importCol2Im}, {"MaxUnpool", importMaxUnpool}};
  return ops;
}
