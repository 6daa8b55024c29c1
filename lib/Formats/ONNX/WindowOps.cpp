//===- WindowOps.cpp - Convolution and pooling ----------------------------===//

#include "OpTable.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// For the ops here, whose kernels are static.
static int64_t getStaticSpan(const SpatialAxis &axis) { return *getStaticSize(axis.getSpan()); }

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

Window onnx_import::readWindow(Node &node, ArrayRef<AffineExpr> sizes,
                               ArrayRef<AffineExpr> kernel) {
  size_t rank = sizes.size();
  require(rank > 0, "there must be a spatial axis");
  requireCount(kernel, rank, "the kernel's shape");
  SmallVector<int64_t> strides = getList(node, "strides", rank, 1);
  SmallVector<int64_t> dilations = getList(node, "dilations", rank, 1);
  SmallVector<int64_t> pads = getList(node, "pads", 2 * rank, 0);
  return llvm::map_to_vector(llvm::seq(rank), [&](size_t axis) {
    return SpatialAxis{sizes[axis],
                       kernel[axis],
                       {.stride = strides[axis],
                        .dilation = dilations[axis],
                        .padBelow = pads[axis],
                        .padAbove = pads[rank + axis]}};
  });
}

/// The window of a convolution or a pool, with `auto_pad` applied. Padding that depends on a
/// dynamic size is added to `x` itself, as `fill`, if the op has such a value.
static Window readPaddedWindow(OpEmitter &b, Node &node, Value &x, ArrayRef<AffineExpr> kernel,
                               std::optional<double> fill) {
  Window window = readWindow(node, getSpatialShape(b, x), kernel);
  if (!padsToSameSize(node))
    return window;
  for (auto [number, axis] : llvm::enumerate(window)) {
    // The last of the ceil(size / stride) windows starts with this many elements left.
    AffineExpr left = (axis.inputSize - 1) % axis.movement.stride + 1;
    AffineExpr total = b.max(axis.getSpan() - left, b.getSize(0));
    if (getStaticSize(total)) {
      sharePadding(node, *getStaticSize(total), axis.movement);
      continue;
    }
    require(fill.has_value(), "auto_pad with a stride needs static spatial sizes here");
    AffineExpr below = (total + (node.getString("auto_pad") == "SAME_LOWER")).floorDiv(2);
    x = padAxis(b, x, 2 + number, below, total - below, b.splat({}, getElementType(x), *fill));
    axis.inputSize = axis.inputSize + total;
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

static SymbolicShape getKernel(OpEmitter &b, Value x, Value filters) {
  require(getRank(x) >= 3 && getRank(filters) >= 3,
          "the input and the filters need a spatial axis");
  require(ShapedType::isStaticShape(getTensorType(filters).getShape().drop_front(2)),
          "the kernel must have a static shape");
  return getSpatialShape(b, filters);
}

Value onnx_import::addChannelBias(OpEmitter &b, Value tensor, Value bias) {
  return bias ? b.make<AddOp>(tensor, b.spread(bias, b.getShape(tensor), 1)) : tensor;
}

Value onnx_import::convolve(OpEmitter &b, Node &node, Value x, Value filters) {
  Window window = readPaddedWindow(b, node, x, getKernel(b, x, filters), /*fill=*/0);
  return b.make<ConvolutionOp>(x, filters, getWindowAttr(b, window), node.getInt("group"));
}

static Value importConv(OpEmitter &b, Node &node) {
  return addChannelBias(b, convolve(b, node, node.getInput(0), node.getInput(1)),
                        node.getOptionalInput(2));
}

static Value importConvTranspose(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), filters = node.getInput(1);
  SymbolicShape kernel = getKernel(b, x, filters);
  Window window = readWindow(node, getSpatialShape(b, x), kernel);
  SmallVector<int64_t> extras = getList(node, "output_padding", window.size(), 0);
  SmallVector<int64_t> requested = getList(node, "output_shape", window.size(), 0);
  int64_t groups = node.getInt("group");

  SymbolicShape shape{b.getShape(x)[0], b.getShape(filters)[1] * groups};
  for (auto [axis, extra, requestedSize] : llvm::zip_equal(window, extras, requested)) {
    WindowAxis &movement = axis.movement;
    // Without padding, the result is this much larger than size * stride.
    int64_t surplus = getStaticSpan(axis) + extra - movement.stride;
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
  Value y = b.make<ConvolutionBackpropDataOp>(filters, x, values, constants,
                                              getWindowAttr(b, window), groups);
  return addChannelBias(b, y, node.getOptionalInput(2));
}

//===----------------------------------------------------------------------===//
// Pooling
//===----------------------------------------------------------------------===//

/// The window of a pool over all axes, as ng has it.
static Window readPoolWindow(OpEmitter &b, Node &node, Value &x, std::optional<double> fill) {
  SmallVector<int64_t> kernel =
      getList(node, "kernel_shape", node.getInts("kernel_shape").size(), 1);
  Window window =
      readPaddedWindow(b, node, x, getAffineConstantExprs(kernel, b.getContext()), fill);
  SymbolicShape shape = b.getShape(x);
  window.insert(window.begin(), {{shape[0], b.getSize(1)}, {shape[1], b.getSize(1)}});
  return window;
}

/// How far the last window may hang over the declared padding.
static int64_t getOverhang(Node &node, const SpatialAxis &axis) {
  if (!node.getInt("ceil_mode") || node.getString("auto_pad") == "VALID")
    return 0;
  // Round the number of windows up, but let none start in the padding.
  const WindowAxis &movement = axis.movement;
  int64_t overhang = std::min(movement.stride - 1, getStaticSpan(axis) - 1 - movement.padAbove);
  if (std::optional<int64_t> size = getStaticSize(axis.inputSize)) {
    int64_t travel = *size + movement.padBelow + movement.padAbove + overhang - getStaticSpan(axis);
    overhang -= travel % movement.stride;
  }
  return std::max<int64_t>(overhang, 0);
}

static SmallVector<int64_t> getKernelSizes(ArrayRef<SpatialAxis> window) {
  return llvm::map_to_vector(
      window, [](const SpatialAxis &axis) { return *getStaticSize(axis.kernelSize); });
}

static Window addOverhangs(Node &node, Window window) {
  for (SpatialAxis &axis : window)
    axis.movement.padAbove += getOverhang(node, axis);
  return window;
}

static Values importMaxPool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/3);
  bool locates = node.getOutputCount() > 1;
  std::optional<double> fill = locates ? std::nullopt : std::optional(-INFINITY);
  Window window = addOverhangs(node, readPoolWindow(b, node, x, fill));
  Value maxima = b.make<MaxPoolOp>(x, getKernelSizes(window), getWindowAttr(b, window));
  return {maxima,
          locates ? locateMaxima(b, node, ArrayRef(window).drop_front(2), maxima) : nullptr};
}

static Value importLpPool(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0, /*minRank=*/3));
  Window window = addOverhangs(node, readPoolWindow(b, node, x, /*fill=*/0));
  Value y = norm(b, x, node.getCount("p"), [&](Value terms) {
    return b.make<SumPoolOp>(terms, getKernelSizes(window), getWindowAttr(b, window));
  });
  return b.convert(y, getElementType(node.getInput(0)));
}

static Value importAveragePool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/3);
  bool includePadding = node.getInt("count_include_pad");
  Window window = readPoolWindow(b, node, x, includePadding ? std::optional(0.0) : std::nullopt);
  auto overhangs =
      llvm::map_to_vector(window, [&](const SpatialAxis &axis) { return getOverhang(node, axis); });
  SmallVector<int64_t> none(window.size(), 0);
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
      {"LpPool", importLpPool},
      {"MaxPool", importMaxPool},
  };
  return ops;
}
