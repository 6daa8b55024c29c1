//===- ReadWindows.cpp - Reads convolutions and pools ---------------------===//

#include "Node.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

using WindowAxes = SmallVector<WindowAxis>;

/// The batch and the channels, which come before the spatial axes.
constexpr int64_t kLeadingAxisCount = 2;

/// Sets one field of each axis from `key`, unless that is an empty list.
static void readList(const Node &node, StringRef key, int64_t WindowAxis::*field,
                     WindowAxes &axes) {
  Integers list = node.getIntegers(key);
  if (!list.empty() && list.size() != axes.size())
    refuse("'" + key + "' must have " + Twine(axes.size()) + " entries, but has " +
           Twine(list.size()));
  bool isPadding = WindowAxis().*field == 0;
  for (auto [axis, entry] : llvm::zip(axes, list)) {
    if (!isPadding && entry < 1)
      refuse("each of '" + key + "' must be 1 or more, but one is " + Twine(entry));
    axis.*field = entry;
  }
}

/// The sizes of the last `count` axes of a tensor, as far as they are known.
static Integers getSpatialShape(Value tensor, int64_t count) {
  if (getKnownRank(tensor) != count + kLeadingAxisCount)
    return Integers(count, ShapedType::kDynamic);
  return Integers(getTensorType(tensor).getShape().take_back(count));
}

/// Works out the paddings that `pad_type` stands for, since a file holds them only if its shapes
/// are static.
static void applyPadType(const Node &node, ArrayRef<int64_t> extents, WindowAxes &axes) {
  enum PadType { Explicit, SameLower, SameUpper, Valid };
  int64_t type =
      node.getChoice("pad_type", {"explicit", "same_lower", "same_upper", "valid"}, Explicit);
  if (type == Explicit)
    return;
  for (auto [axis, size, extent] :
       llvm::zip_equal(axes, getSpatialShape(node.inputs[0], axes.size()), extents)) {
    int64_t total = 0;
    if (type != Valid) {
      if (ShapedType::isDynamic(extent) || (ShapedType::isDynamic(size) && axis.stride != 1))
        refuse("this 'pad_type' needs a static window, and static spatial sizes or strides of 1");
      int64_t afterLastStart = axis.stride == 1 ? 0 : (size - 1) % axis.stride;
      total = std::max<int64_t>(0, (extent - 1) * axis.dilation - afterLastStart);
    }
    axis.padAbove = type == SameUpper ? total - total / 2 : total / 2;
    axis.padBelow = total - axis.padAbove;
  }
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

static WindowAttr readConvolutionWindow(Node &node, const std::string &suffix = "") {
  std::optional<int64_t> rank = getKnownRank(node.inputs[0]);
  rank = rank ? rank : getKnownRank(node.inputs[1]);
  if (rank && *rank <= kLeadingAxisCount)
    refuse("a convolution needs inputs of rank 3 or more, not " + Twine(*rank));
  std::string strides = "window_movement_strides" + suffix;
  WindowAxes axes(rank ? *rank - kLeadingAxisCount : node.getArray(strides).size());
  readList(node, strides, &WindowAxis::stride, axes);
  readList(node, "window_dilation_strides" + suffix, &WindowAxis::dilation, axes);
  readList(node, "padding_below" + suffix, &WindowAxis::padBelow, axes);
  readList(node, "padding_above" + suffix, &WindowAxis::padAbove, axes);
  for (const std::string &key :
       {"image_dilation_strides" + suffix, "data_dilation_strides" + suffix})
    if (node.has(key))
      readList(node, key, &WindowAxis::dataDilation, axes);
  if (suffix.empty())
    applyPadType(node, getSpatialShape(node.inputs[1], axes.size()), axes);
  return WindowAttr::get(node.builder.getContext(), axes);
}

static Outputs readConvolution(Node &node) {
  return node.make<ConvolutionOp>(node.inputs[0], node.inputs[1], readConvolutionWindow(node));
}

static Outputs readGroupConvolution(Node &node) {
  return node.make<ConvolutionOp>(node.inputs[0], node.inputs[1], readConvolutionWindow(node),
                                  node.getInteger("groups"));
}

static Outputs readConvolutionBackpropData(Node &node) {
  return node.make<ConvolutionBackpropDataOp>(node.inputs[0], node.inputs[1], ValueRange(),
                                              node.getIntegers("data_batch_shape"),
                                              readConvolutionWindow(node, "_forward"));
}

static Outputs readConvolutionBackpropFilters(Node &node) {
  return node.make<ConvolutionBackpropFiltersOp>(node.inputs[0], node.inputs[1],
                                                 node.getIntegers("filters_shape"),
                                                 readConvolutionWindow(node, "_forward"));
}

/// The inputs are the data, the filters, perhaps a bias and a summand, and then the scales.
static Outputs makeQuantizedConvolution(Node &node, bool relu, bool isSigned) {
  if (!node.has("window_movement_strides"))
    refuse("the node has no window: nGraph wrote this op without its attributes");
  ArrayRef<Value> inputs = node.inputs;
  bool hasBias = inputs.size() > 3, hasSummand = inputs.size() > 4;
  Type type = isSigned ? node.builder.getI8Type() : node.builder.getIntegerType(8, false);
  return node.make<QuantizedConvolutionOp>(
      inputs[0], inputs[1], hasSummand ? inputs[4] : inputs.back(), hasBias ? inputs[2] : Value(),
      hasSummand ? inputs[3] : Value(), hasSummand ? inputs[5] : Value(),
      readConvolutionWindow(node), type, relu);
}

/// The later op, whose data, filters and output each have a scale and a zero point.
static Outputs readAffineQuantizedConvolution(Node &node) {
  GraphBuilder &b = node.builder;
  ArrayRef<Value> inputs = node.inputs;
  if (node.getType("output_type") != getElementType(inputs[7]))
    refuse("'output_type' must be the element type of the output's zero point");
  auto getScalar = [&](unsigned position) {
    return node.make<ReshapeOp>(inputs[position], ValueRange(), Integers());
  };
  auto center = [&](Value values, Value zeroPoint) {
    return node.make<SubtractOp>(
        b.convert(values, b.getI32Type()),
        node.broadcastScalar(b.convert(zeroPoint, b.getI32Type()), values));
  };
  Value data = center(inputs[0], inputs[3]), filters = center(inputs[1], inputs[5]);
  Value sums = node.make<ConvolutionOp>(data, filters, readConvolutionWindow(node));
  Value scale =
      node.make<DivideOp>(node.make<MultiplyOp>(getScalar(2), getScalar(4)), getScalar(6));
  Type real = getElementType(scale);
  Value scaled = node.make<MultiplyOp>(b.convert(sums, real), node.broadcastScalar(scale, sums));
  return node.make<QuantizeOp>(scaled, b.scalar(real, 1), getScalar(7), Integers(),
                               RoundMode::NearestTowardInfinity);
}

static Outputs readQuantizedConvolution(Node &node) {
  if (node.inputs.size() == 8)
    return readAffineQuantizedConvolution(node);
  if (node.inputs.size() != 3)
    refuse("QuantizedConvolution needs 3 or 8 inputs, but has " + Twine(node.inputs.size()));
  return makeQuantizedConvolution(node, /*relu=*/false, /*isSigned=*/true);
}

static Outputs readQuantizedConvolutionRelu(Node &node) {
  return makeQuantizedConvolution(node, /*relu=*/true, /*isSigned=*/false);
}

static Outputs readQuantizedConvolutionBias(Node &node) {
  bool relu = node.getFlag("with_relu", false);
  return makeQuantizedConvolution(node, relu, /*isSigned=*/!relu);
}

static Outputs readQuantizedConvolutionSignedAdd(Node &node) {
  return makeQuantizedConvolution(node, /*relu=*/true, /*isSigned=*/true);
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

namespace {
/// A pool's window. Those of `ng` cover all axes.
struct Pool {
  /// A window over the axes that `window_shape` lists, without padding.
  explicit Pool(const Node &node) : sizes(node.getIntegers("window_shape")), axes(sizes.size()) {
    readList(node, "window_movement_strides", &WindowAxis::stride, axes);
  }

  WindowAttr getWindow(Node &node) const {
    return WindowAttr::get(node.builder.getContext(), axes);
  }

  Integers sizes;
  WindowAxes axes;
};
} // namespace

static Pool readSpatialPool(const Node &node) {
  Pool pool(node);
  if (node.has("padding_below") || node.has("padding_above")) {
    readList(node, "padding_below", &WindowAxis::padBelow, pool.axes);
    readList(node, "padding_above", &WindowAxis::padAbove, pool.axes);
  }
  applyPadType(node, pool.sizes, pool.axes);
  pool.sizes.insert(pool.sizes.begin(), kLeadingAxisCount, 1);
  pool.axes.insert(pool.axes.begin(), kLeadingAxisCount, WindowAxis());
  return pool;
}

/// Pads the far end of each axis so that a last, partial window fits, as `ceil_mode` asks.
static void fitPartialWindows(Value input, Pool &pool) {
  int64_t count = pool.sizes.size() - kLeadingAxisCount;
  for (auto [axis, extent, size] :
       llvm::zip_equal(MutableArrayRef(pool.axes).take_back(count),
                       ArrayRef(pool.sizes).take_back(count), getSpatialShape(input, count)))
    axis.padAbove += ShapedType::isDynamic(size)
                         ? axis.stride - 1
                         : llvm::mod(extent - size - axis.padBelow - axis.padAbove, axis.stride);
}

static Outputs readMaxPool(Node &node) {
  Pool pool = readSpatialPool(node);
  if (node.getFlag("ceil_mode", false))
    fitPartialWindows(node.inputs[0], pool);
  return node.make<MaxPoolOp>(node.inputs[0], pool.sizes, pool.getWindow(node));
}

template <typename Op>
static Outputs readAvgPool(Node &node) {
  Pool pool = readSpatialPool(node);
  Value input = node.inputs[0];
  bool includePadding = node.getFlag("include_padding_in_avg_computation");
  if (node.getFlag("ceil_mode", false)) {
    // The declared padding counts and the overhang does not, so make the former part of the input.
    if (std::exchange(includePadding, false)) {
      Integers below, above;
      for (WindowAxis &axis : pool.axes) {
        below.push_back(std::exchange(axis.padBelow, 0));
        above.push_back(std::exchange(axis.padAbove, 0));
      }
      input = node.make<PadOp>(input, node.builder.scalar(getElementType(input), 0), below, above,
                               Integers(below.size(), 0));
    }
    fitPartialWindows(input, pool);
  }
  return node.make<Op>(input, pool.sizes, pool.getWindow(node), includePadding);
}

static Outputs readMaxPoolBackprop(Node &node) {
  Pool pool = readSpatialPool(node);
  return node.make<MaxPoolBackpropOp>(node.inputs[0], node.inputs[1], pool.sizes,
                                      pool.getWindow(node));
}

static Outputs readAvgPoolBackprop(Node &node) {
  Pool pool = readSpatialPool(node);
  return node.make<AvgPoolBackpropOp>(node.inputs[0], node.getIntegers("forward_arg_shape"),
                                      pool.sizes, pool.getWindow(node),
                                      node.getFlag("include_padding_in_avg_computation", false));
}

template <typename PoolOp, typename Binary>
static Value poolFromStart(Node &node, Binary) {
  Pool pool(node);
  Value totals = node.make<PoolOp>(node.inputs[0], pool.sizes, pool.getWindow(node));
  return node.make<Binary>(node.broadcastScalar(node.inputs[1], totals), totals);
}

static Outputs readReduceWindow(Node &node) {
  return TypeSwitch<Operation *, Value>(getScalarOp(node, "function"))
      .Case([&](AddOp op) { return poolFromStart<SumPoolOp>(node, op); })
      .Case([&](MaximumOp op) { return poolFromStart<MaxPoolOp>(node, op); })
      .Default([](Operation *) -> Value { refuse("the function must be Add or Maximum"); });
}

static Outputs readSelectAndScatter(Node &node) {
  auto select = dyn_cast<GreaterOp>(getScalarOp(node, "selection_function"));
  if (!select || select.getLhs() != select->getBlock()->getArgument(0) ||
      !isa<AddOp>(getScalarOp(node, "scatter_function")))
    refuse("the selection function must be Greater, and the scatter function Add");
  Pool pool(node);
  Value sums = node.make<MaxPoolBackpropOp>(node.inputs[0], node.inputs[1], pool.sizes,
                                            pool.getWindow(node));
  return node.make<AddOp>(node.broadcastScalar(node.inputs[2], sums), sums);
}

ArrayRef<OpReader> ngraph::getWindowReaders() {
  static constexpr OpReader kReaders[] = {
      {"AvgPool", 1, readAvgPool<AvgPoolOp>},
      {"AvgPoolBackprop", 1, readAvgPoolBackprop},
      {"Convolution", 2, readConvolution},
      {"ConvolutionBackpropData", 2, readConvolutionBackpropData},
      {"ConvolutionBackpropFilters", 2, readConvolutionBackpropFilters},
      {"GroupConvolution", 2, readGroupConvolution},
      {"MaxPool", 1, readMaxPool},
      {"MaxPoolBackprop", {2, 3}, readMaxPoolBackprop},
      {"QuantizedAvgPool", 1, readAvgPool<QuantizedAvgPoolOp>},
      {"QuantizedConvolution", {3, 8}, readQuantizedConvolution},
      {"QuantizedConvolutionBias", 4, readQuantizedConvolutionBias},
      {"QuantizedConvolutionBiasAdd", 6, readQuantizedConvolutionBias},
      {"QuantizedConvolutionBiasSignedAdd", 6, readQuantizedConvolutionSignedAdd},
      {"QuantizedConvolutionRelu", 3, readQuantizedConvolutionRelu},
      {"QuantizedMaxPool", 1, readMaxPool},
      {"ReduceWindow", 2, readReduceWindow},
      {"SelectAndScatter", 3, readSelectAndScatter},
  };
  return kReaders;
}
