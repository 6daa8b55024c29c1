//===- ScatterOps.cpp - Ops that overwrite elements by position -----------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Value onnx_import::scatterRows(OpEmitter &b, Value rows, Value positions, Value updates,
                               std::optional<Combiner> combiner) {
  Value table = b.flatten(combiner ? widen(b, rows) : rows, 1, getRank(rows));
  positions = b.convert(b.flatten(positions, 0, getRank(positions)), b.getI64Type());
  updates = b.reshape(combiner ? widen(b, updates) : updates,
                      {b.getShape(positions).front(), b.getShape(table).back()});
  if (combiner == Combiner::Sum && getElementType(rows).isInteger(1))
    combiner = Combiner::Max;
  table = b.make<ScatterOp>(table, positions, updates,
                            combiner ? CombinerAttr::get(b.getContext(), *combiner) : nullptr);
  return b.convert(b.reshape(table, b.getShape(rows)), getElementType(rows));
}

/// Scatters at `coordinates`, one tensor for each of the first axes of `data`. Like a gather, it
/// counts negative ones from the end.
static Value scatterAt(OpEmitter &b, Value data, ValueRange coordinates, ArrayRef<AffineExpr> shape,
                       Value updates, std::optional<Combiner> combiner) {
  SymbolicShape sizes = b.getShape(data);
  Value positions = getFlatPositions(b, coordinates, shape, sizes, OutOfRange::Skip);
  Value rows = b.flatten(data, 0, coordinates.size());
  return b.reshape(scatterRows(b, rows, positions, updates, combiner), sizes);
}

static std::optional<Combiner> readCombiner(Node &node) {
  StringRef name = node.getString("reduction");
  if (name.empty() || name == "none")
    return std::nullopt;
  require(llvm::is_contained({"add", "mul", "max", "min"}, name), "'{0}' is not a reduction", name);
  return name == "add"   ? Combiner::Sum
         : name == "mul" ? Combiner::Product
                         : symbolizeCombiner(name);
}

static Value importScatterND(OpEmitter &b, Node &node) {
  Value data = node.getInput(0), indices = node.getInput(1, /*minRank=*/1);
  SymbolicShape shape = b.getShape(indices);
  shape.pop_back();
  return scatterAt(b, data, splitCoordinates(b, indices, getRank(data)), shape, node.getInput(2),
                   readCombiner(node));
}

static Value importScatterElements(OpEmitter &b, Node &node) {
  Value data = node.getInput(0), indices = node.getInput(1), updates = node.getInput(2);
  int64_t rank = getRank(data), axis = node.getAxis(rank);
  SymbolicShape shape = b.getShape(indices);
  requireCount(shape, rank, "the shape of the indices");
  Values coordinates;
  for (auto [other, size] : llvm::enumerate(b.getShape(data))) {
    if (int64_t(other) != axis)
      b.checkAtMost(shape[other], size, "the indices have size {} where the data has {}");
    coordinates.push_back(int64_t(other) == axis ? indices : b.getPositions(shape, other));
  }
  return scatterAt(b, data, coordinates, shape, updates, readCombiner(node));
}

Value onnx_import::writeToCache(OpEmitter &b, Value cache, Value update, int64_t axis,
                                Value positions) {
  SymbolicShape shape = b.getShape(cache);
  shape.truncate(axis);
  shape.push_back(b.getShape(positions).back());
  Values coordinates;
  for (int64_t outer : llvm::seq(axis))
    coordinates.push_back(b.getPositions(shape, outer));
  coordinates.push_back(b.spread(positions, shape, {0, axis}));
  return scatterAt(b, cache, coordinates, shape, update, std::nullopt);
}

static Value importTensorScatter(OpEmitter &b, Node &node) {
  Value cache = node.getInput(0), update = node.getInput(1);
  SymbolicShape shape = b.getShape(update);
  requireCount(shape, getRank(cache), "the update's shape");
  int64_t axis = node.getAxis(shape.size());
  require(axis != 0, "the axis cannot be that of the batch");
  Value positions = b.getPositions({shape[0], shape[axis]}, 1);
  if (Value starts = node.getOptionalInput(2))
    positions = apply<AddOp>(b, positions, b.reshape(starts, {shape[0], b.getSize(1)}));
  StringRef mode = node.getString("mode");
  require(mode == "linear" || mode == "circular", "'{0}' is not a mode", mode);
  if (mode == "circular")
    positions =
        apply<RemainderOp>(b, positions, b.fromSize(b.getShape(cache)[axis], b.getI64Type()));
  return writeToCache(b, cache, update, axis, positions);
}

ArrayRef<OpEntry> onnx_import::getScatterOps() {
  static constexpr OpEntry ops[] = {
      {"Scatter", importScatterElements},
      {"ScatterElements", importScatterElements},
      {"ScatterND", importScatterND},
      {"TensorScatter", importTensorScatter},
  };
  return ops;
}
