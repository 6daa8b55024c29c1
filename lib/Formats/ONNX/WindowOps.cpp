//===- WindowOps.cpp - Convolution and pooling ----------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
/// A window along one spatial axis of a node's first input.
struct SpatialAxis {
  AffineExpr inputSize;
  int64_t kernelSize;
  WindowAxis movement;

  int64_t getSpan() const { return (kernelSize - 1) * movement.dilation + 1; }
};
} // namespace

/// A list of `count` entries, none below `least`, which is also their default.
static SmallVector<int64_t> getList(Node &node, StringRef name, size_t count, int64_t least) {
  SmallVector<int64_t> list = node.getInts(name);
  if (list.empty())
    list.assign(count, least);
  requireCount(list, count, name);
  for (int64_t entry : list)
    require(least <= entry && entry <= INT32_MAX, "an entry of {0} cannot be {1}", name, entry);
  return list;
}

static bool padsToSameSize(Node &node) {
  StringRef mode = node.getString("auto_pad");
  require(llvm::is_contained({"", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}, mode),
          "'{0}' is not a mode of auto_pad", mode);
  return mode.starts_with("SAME");
}

static int64_t getStaticInputSize(const SpatialAxis &axis, StringRef feature) {
  require(getStaticSize(axis.inputSize).has_value(), "{0} needs static spatial sizes", feature);
  return *getStaticSize(axis.inputSize);
}

/// Divides a padding between the two ends. A negative one goes to the end.
static void sharePadding(Node &node, int64_t total, WindowAxis &movement) {
  bool isOddAbove = node.getString("auto_pad") == "SAME_UPPER";
  movement.padBelow = std::max<int64_t>(isOddAbove ? total : total + 1, 0) / 2;
  movement.padAbove = total - movement.padBelow;
}

/// The window with its explicit padding.
static SmallVector<SpatialAxis> readWindow(OpEmitter &b, Node &node, ArrayRef<int64_t> kernel) {
  SymbolicShape shape = b.getShape(node.getInput(0, /*minRank=*/3));
  size_t rank = shape.size() - 2;
  requireCount(kernel, rank, "the kernel's shape");
  SmallVector<int64_t> strides = getList(node, "strides", rank, 1);
  SmallVector<int64_t> dilations = getList(node, "dilations", rank, 1);
  SmallVector<int64_t> pads = getList(node, "pads", 2 * rank, 0);
  return llvm::map_to_vector(llvm::seq(rank), [&](size_t axis) {
    return SpatialAxis{shape[2 + axis],
                       kernel[axis],
                       {.stride = strides[axis],
                        .dilation = dilations[axis],
                        .padBelow = pads[axis],
                        .padAbove = pads[rank + axis]}};
  });
}

/// The window of a convolution or a pool, with `auto_pad` applied.
static SmallVector<SpatialAxis> readPaddedWindow(OpEmitter &b, Node &node,
                                                 ArrayRef<int64_t> kernel) {
  SmallVector<SpatialAxis> window = readWindow(b, node, kernel);
  if (!padsToSameSize(node))
    return window;
  for (SpatialAxis &axis : window) {
    // The last of the ceil(size / stride) windows starts with this many elements left.
    int64_t stride = axis.movement.stride;
    int64_t left =
        stride == 1 ? 1 : (getStaticInputSize(axis, "auto_pad with a stride") - 1) % stride + 1;
    sharePadding(node, std::max<int64_t>(axis.getSpan() - left, 0), axis.movement);
  }
  return window;
}

static WindowAttr getWindowAttr(OpEmitter &b, ArrayRef<SpatialAxis> window) {
  return WindowAttr::get(b.getContext(),
                         llvm::map_to_vector(window, std::mem_fn(&SpatialAxis::movement)));
}

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

static ArrayRef<int64_t> getKernel(Node &node) {
  ArrayRef<int64_t> kernel =
      getTensorType(node.getInput(1, /*minRank=*/3)).getShape().drop_front(2);
  require(ShapedType::isStaticShape(kernel), "the kernel must have a static shape");
  return kernel;
}

static Value addBias(OpEmitter &b, Node &node, Value result) {
  Value bias = node.getOptionalInput(2);
  return bias ? b.make<AddOp>(result, b.spread(bias, b.getShape(result), 1)) : result;
}

static Value importConv(OpEmitter &b, Node &node) {
  WindowAttr window = getWindowAttr(b, readPaddedWindow(b, node, getKernel(node)));
  return addBias(
      b, node,
      b.make<ConvolutionOp>(node.getInput(0), node.getInput(1), window, node.getInt("group")));
}

static Value importConvTranspose(OpEmitter &b, Node &node) {
  SmallVector<SpatialAxis> window = readWindow(b, node, getKernel(node));
  SmallVector<int64_t> extras = getList(node, "output_padding", window.size(), 0);
  SmallVector<int64_t> requested = getList(node, "output_shape", window.size(), 0);
  Value x = node.getInput(0), filters = node.getInput(1);
  int64_t groups = node.getInt("group");

  SymbolicShape shape{b.getShape(x)[0], b.getShape(filters)[1] * groups};
  for (auto [axis, extra, requestedSize] : llvm::zip_equal(window, extras, requested)) {
    WindowAxis &movement = axis.movement;
    // Without padding, the result is this much larger than size * stride.
    int64_t surplus = axis.getSpan() + extra - movement.stride;
    if (node.has("output_shape"))
      sharePadding(node,
                   getStaticInputSize(axis, "output_shape") * movement.stride + surplus -
                       requestedSize,
                   movement);
    else if (padsToSameSize(node))
      sharePadding(node, surplus, movement);
    shape.push_back(axis.inputSize * movement.stride +
                    (surplus - movement.padBelow - movement.padAbove));
    movement.padAbove -= extra;
  }
  auto [constants, values] = b.getMixedSizes(shape);
  return addBias(b, node,
                 b.make<ConvolutionBackpropDataOp>(filters, x, values, constants,
                                                   getWindowAttr(b, window), groups));
}

//===----------------------------------------------------------------------===//
// Pooling
//===----------------------------------------------------------------------===//

/// The window of a pool over all axes, as ng has it.
static SmallVector<SpatialAxis> readPoolWindow(OpEmitter &b, Node &node) {
  size_t rank = node.getInts("kernel_shape").size();
  SmallVector<SpatialAxis> window =
      readPaddedWindow(b, node, getList(node, "kernel_shape", rank, 1));
  SymbolicShape shape = b.getShape(node.getInput(0));
  window.insert(window.begin(), {{shape[0], 1}, {shape[1], 1}});
  return window;
}

/// How far the last window may hang over the declared padding.
static int64_t getOverhang(Node &node, const SpatialAxis &axis) {
  if (!node.getInt("ceil_mode") || node.getString("auto_pad") == "VALID")
    return 0;
  // Round the number of windows up, but let none start in the padding.
  const WindowAxis &movement = axis.movement;
  int64_t overhang = std::min(movement.stride - 1, axis.getSpan() - 1 - movement.padAbove);
  if (std::optional<int64_t> size = getStaticSize(axis.inputSize)) {
    int64_t travel = *size + movement.padBelow + movement.padAbove + overhang - axis.getSpan();
    overhang -= travel % movement.stride;
  }
  return std::max<int64_t>(overhang, 0);
}

static SmallVector<int64_t> getKernelSizes(ArrayRef<SpatialAxis> window) {
  return llvm::map_to_vector(window, std::mem_fn(&SpatialAxis::kernelSize));
}

static Value importMaxPool(OpEmitter &b, Node &node) {
  SmallVector<SpatialAxis> window = readPoolWindow(b, node);
  for (SpatialAxis &axis : window)
    axis.movement.padAbove += getOverhang(node, axis);
  return b.make<MaxPoolOp>(node.getInput(0), getKernelSizes(window), getWindowAttr(b, window));
}

static Value importAveragePool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SmallVector<SpatialAxis> window = readPoolWindow(b, node);
  auto overhangs =
      llvm::map_to_vector(window, [&](const SpatialAxis &axis) { return getOverhang(node, axis); });
  SmallVector<int64_t> none(window.size(), 0);
  bool includePadding = node.getInt("count_include_pad");
  if (includePadding && overhangs != none) {
    // The declared padding counts and the overhang does not, so the former becomes data.
    SmallVector<int64_t> below, above;
    for (SpatialAxis &axis : window) {
      below.push_back(std::exchange(axis.movement.padBelow, 0));
      above.push_back(std::exchange(axis.movement.padAbove, 0));
    }
    x = b.make<PadOp>(x, b.splat({}, getElementType(x), 0), below, above, none);
    includePadding = false;
  }
  for (auto [axis, overhang] : llvm::zip_equal(window, overhangs))
    axis.movement.padAbove += overhang;
  return b.make<AvgPoolOp>(x, getKernelSizes(window), getWindowAttr(b, window), includePadding);
}

ArrayRef<OpEntry> onnx_import::getWindowOps() {
  static constexpr OpEntry ops[] = {
      {"AveragePool", importAveragePool},
      {"Conv", importConv},
      {"ConvTranspose", importConvTranspose},
      {"MaxPool", importMaxPool},
  };
  return ops;
}
