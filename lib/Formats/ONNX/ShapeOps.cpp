//===- ShapeOps.cpp - Ops that rearrange, repeat and join -----------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// The size that gives `shape`, in which it stands as 1, as many elements as `original`.
static AffineExpr inferSize(OpEmitter &b, SymbolicShape original, ArrayRef<AffineExpr> shape) {
  // Cancel whole sizes first: once they are multiplied out, a sum no longer divides exactly.
  SymbolicShape divisors;
  for (AffineExpr size : shape) {
    require(size != 0, "cannot infer a size beside a size of 0");
    if (auto *match = llvm::find(original, size); match != original.end())
      original.erase(match);
    else
      divisors.push_back(size);
  }
  return b.floorDivide(getElementCount(original, b.getContext()),
                       getElementCount(divisors, b.getContext()));
}

/// Gives 0 and -1 their meanings in a shape whose entries are not known until the model runs.
static SymbolicShape resolveAtRunTime(OpEmitter &b, ArrayRef<AffineExpr> original,
                                      SymbolicShape shape, bool zeroCopies) {
  auto replaceMinusOne = [&](AffineExpr size, AffineExpr replacement) {
    return b.isProvenAtMost(b.getSize(0), size) ? size : b.select(size + 1, size, replacement);
  };
  SymbolicShape others;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (zeroCopies && axis < original.size() && !b.isProvenAtMost(b.getSize(1), size))
      size = b.select(size, size, original[axis]);
    others.push_back(replaceMinusOne(size, b.getSize(1)));
  }
  AffineExpr inferred = inferSize(b, SymbolicShape(original), others);
  return llvm::map_to_vector(shape,
                             [&](AffineExpr size) { return replaceMinusOne(size, inferred); });
}

static Value importReshape(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SymbolicShape original = b.getShape(x), shape = b.readSizes(node.getInput(1), "the shape");
  if (llvm::any_of(shape, [&](AffineExpr size) {
        return !b.isProvenAtMost(b.getSize(0), size) && !b.followsFromShapes(size);
      }))
    return b.reshape(x, resolveAtRunTime(b, original, shape, !node.getInt("allowzero")));
  AffineExpr *inferred = nullptr;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (size == 0 && !node.getInt("allowzero")) {
      size = original[normalizeAxis(axis, original.size())];
    } else if (size == -1) {
      require(!inferred, "only one size can be -1");
      inferred = &size;
      size = b.getSize(1);
    }
  }
  if (inferred)
    *inferred = inferSize(b, original, shape);
  return b.reshape(x, shape);
}

static Value importFlatten(OpEmitter &b, Node &node) {
  SymbolicShape shape = b.getShape(node.getInput(0));
  int64_t rank = shape.size(), axis = node.getInt("axis") == rank ? rank : node.getAxis(rank);
  return b.reshape(node.getInput(0),
                   {getElementCount(ArrayRef(shape).take_front(axis), b.getContext()),
                    getElementCount(ArrayRef(shape).drop_front(axis), b.getContext())});
}

static Value importSqueeze(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SymbolicShape shape = b.getShape(x);
  SmallVector<int64_t> axes = sortAxes(node.getInts("axes", 1), shape.size());
  if (axes.empty()) {
    // The rank cannot depend on a dynamic size.
    for (AffineExpr size : shape)
      if (!getStaticSize(size))
        b.checkEqual(b.isEqual(size, b.getSize(1)), b.getSize(0),
                     "Squeeze needs its axes to remove a dynamic size of 1");
    llvm::erase(shape, b.getSize(1));
  }
  for (int64_t axis : llvm::reverse(axes))
    shape.erase(shape.begin() + axis);
  return b.reshape(x, shape);
}

static Value importUnsqueeze(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SmallVector<int64_t> axes = node.getInts("axes", 1);
  return b.unsqueeze(x, sortAxes(axes, getRank(x) + axes.size()));
}

static Value importTranspose(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return b.transpose(x, node.has("perm") ? node.getInts("perm")
                                         : llvm::to_vector(llvm::reverse(llvm::seq(getRank(x)))));
}

static Value importExpand(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SymbolicShape shape = b.readSizes(node.getInput(1), "the shape");
  return broadcastTo(b, x, broadcastShapes(b, b.getShape(x), shape));
}

Value onnx_import::repeat(OpEmitter &b, Value tensor, ArrayRef<AffineExpr> counts, Repeat what) {
  SymbolicShape expanded, merged;
  SmallVector<int64_t> keptAxes;
  for (auto [size, count] : llvm::zip_equal(b.getShape(tensor), counts)) {
    if (count != 1 && what == Repeat::WholeAxes)
      expanded.push_back(count);
    keptAxes.push_back(expanded.size());
    expanded.push_back(size);
    if (count != 1 && what == Repeat::EachElement)
      expanded.push_back(count);
    merged.push_back(size * count);
  }
  return b.reshape(b.spread(tensor, expanded, keptAxes), merged);
}

static Value importTile(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SymbolicShape counts = b.readSizes(node.getInput(1), "repeats");
  requireCount(counts, getRank(x), "repeats");
  return repeat(b, x, counts, Repeat::WholeAxes);
}

static Value importConcat(OpEmitter &b, Node &node) {
  return b.concat(node.getInputs(), node.getAxis(getRank(node.getInput(0))));
}

static SymbolicShape getSplitSizes(OpEmitter &b, Node &node, AffineExpr total) {
  if (node.getOptionalInput(1) || node.has("split"))
    return node.getSizes("split", 1);
  // The parts are equal, except that the last may be smaller.
  int64_t count = node.getOutputCount();
  SymbolicShape sizes(count, (total + (count - 1)).floorDiv(count));
  sizes.back() = total - sizes.front() * (count - 1);
  return sizes;
}

Values onnx_import::splitAxis(OpEmitter &b, Value x, int64_t axis, ArrayRef<AffineExpr> sizes) {
  AffineExpr total = b.getShape(x)[axis], offset = b.getSize(0);
  Values parts;
  for (AffineExpr size : sizes) {
    parts.push_back(b.sliceAlong(x, axis, offset, size));
    offset = offset + size;
  }
  b.checkEqual(offset, total, "the parts have {} elements in all, but the axis has {}");
  return parts;
}

static Values importSplit(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  int64_t axis = node.getAxis(getRank(x));
  SymbolicShape sizes = getSplitSizes(b, node, b.getShape(x)[axis]);
  requireCount(sizes, node.getOutputCount(), "split");
  return splitAxis(b, x, axis, sizes);
}

/// The shape of the image that DepthToSpace or SpaceToDepth takes, and its block size.
static std::array<AffineExpr, 5> getImageAndBlock(OpEmitter &b, Node &node) {
  SymbolicShape shape = b.getShape(node.getInput(0));
  requireCount(shape, 4, "the input's shape");
  return {shape[0], shape[1], shape[2], shape[3], b.getSize(node.getCount("blocksize"))};
}

static Value importDepthToSpace(OpEmitter &b, Node &node) {
  auto [n, c, h, w, block] = getImageAndBlock(b, node);
  AffineExpr depth = c.floorDiv(block * block);
  Value x = node.getInput(0);
  if (node.getString("mode") == "CRD")
    x = b.transpose(b.reshape(x, {n, depth, block, block, h, w}), {0, 1, 4, 2, 5, 3});
  else
    x = b.transpose(b.reshape(x, {n, block, block, depth, h, w}), {0, 3, 4, 1, 5, 2});
  return b.reshape(x, {n, depth, h * block, w * block});
}

static Value importSpaceToDepth(OpEmitter &b, Node &node) {
  auto [n, c, h, w, block] = getImageAndBlock(b, node);
  AffineExpr rows = h.floorDiv(block), columns = w.floorDiv(block);
  Value x = b.reshape(node.getInput(0), {n, c, rows, block, columns, block});
  return b.reshape(b.transpose(x, {0, 3, 5, 1, 2, 4}), {n, c * block * block, rows, columns});
}

ArrayRef<OpEntry> onnx_import::getShapeOps() {
  static constexpr OpEntry ops[] = {
      {"Concat", importConcat},       {"DepthToSpace", importDepthToSpace},
      {"Expand", importExpand},       {"Flatten", importFlatten},
      {"Reshape", importReshape},     {"SpaceToDepth", importSpaceToDepth},
      {"Split", importSplit},         {"Squeeze", importSqueeze},
      {"Tile", importTile},           {"Transpose", importTranspose},
      {"Unsqueeze", importUnsqueeze},
  };
  return ops;
}
