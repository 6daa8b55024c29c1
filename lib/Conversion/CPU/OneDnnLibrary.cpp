//===- OneDnnLibrary.cpp - Describes fusions to oneDNN --------------------===//
//
// oneDNN accepts almost anything, and runs what its kernels do not cover in reference code that is
// a hundred times slower. So only layouts and post-ops that have fast kernels are described here.
//
//===----------------------------------------------------------------------===//

#include "Libraries.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;
namespace json = llvm::json;

/// With fewer multiplications than this, a product is over before oneDNN has started on it.
constexpr int64_t kMinMultiplicationCount = 8192;
constexpr size_t kMaxPostOpCount = 8;
constexpr int64_t kMaxBatchRank = 4;
/// JSON has no infinity, but this becomes one as a `float`.
constexpr double kInfinity = std::numeric_limits<double>::max();

namespace {
/// For each of oneDNN's dimensions, the axes of a tensor that it merges. None means a size of 1.
using Dimensions = SmallVector<SmallVector<int64_t>>;

/// How a value of the group lies in a buffer.
struct View {
  Value buffer;
  Dimensions dimensions;
};

class CallBuilder {
public:
  CallBuilder(ArrayRef<Operation *> group, function_ref<bool(Value)> canOverwrite)
      : group(group), canOverwrite(canOverwrite) {}

  std::optional<LibraryCall> build();

private:
  std::optional<View> findView(Value value, const Dimensions &dimensions);
  bool liesLikeResult(const View &view) const;
  json::Value describe(const View &view);
  bool addOperand(StringRef key, const std::optional<View> &view);

  bool addProduct(DotOp op);
  bool addConvolution(ConvolutionOp op);
  bool addPostOp(Operation *op, Value input);
  bool addActivation(StringRef algorithm, double alpha = 0, double beta = 0);
  bool addBinary(Operation *op, StringRef algorithm, Value input);

  ArrayRef<Operation *> group;
  function_ref<bool(Value)> canOverwrite;
  LibraryCall call;
  json::Array postOps;
  Dimensions resultDimensions;
  /// The one of them that a bias runs along.
  int64_t channelDimension = 0;
};
} // namespace

static Dimensions oneAxisEach(ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(axes, [](int64_t axis) { return SmallVector<int64_t>{axis}; });
}

/// The axes whose size may be other than 1.
static SmallVector<int64_t> getRealAxes(Value tensor, ArrayRef<int64_t> axes) {
  return llvm::filter_to_vector(
      axes, [&](int64_t axis) { return getTensorType(tensor).getDimSize(axis) != 1; });
}

static SmallVector<int64_t> getRealAxes(Value tensor) {
  return getRealAxes(tensor, getAxisRange(0, getRank(tensor)));
}

/// The product of some sizes, in which a dynamic one counts as large.
static double estimateSize(Value tensor, ArrayRef<int64_t> axes) {
  double product = 1;
  for (int64_t axis : axes) {
    int64_t size = getTensorType(tensor).getDimSize(axis);
    product *= ShapedType::isStatic(size) ? size : kMinMultiplicationCount;
  }
  return product;
}

std::optional<View> CallBuilder::findView(Value value, const Dimensions &dimensions) {
  View view{value, llvm::map_to_vector(dimensions, [&](ArrayRef<int64_t> axes) {
              return getRealAxes(value, axes);
            })};
  Operation *producer = value.getDefiningOp();
  if (!llvm::is_contained(group, producer) || !producer->hasTrait<Rearranges>())
    return view;

  // The operand's axis for each axis of the value.
  SmallVector<int64_t> sources(getRank(value), -1);
  if (auto transpose = dyn_cast<TransposeOp>(producer))
    sources.assign(transpose.getPermutation());
  else
    for (auto [source, axis] :
         llvm::enumerate(getOtherAxes(sources.size(), cast<BroadcastOp>(producer).getAxes())))
      sources[axis] = source;

  view.buffer = producer->getOperand(0);
  SmallVector<int64_t> stored = getRealAxes(view.buffer);
  for (SmallVector<int64_t> &axes : view.dimensions) {
    for (int64_t &axis : axes)
      axis = sources[axis];
    if (llvm::all_of(axes, [](int64_t axis) { return axis < 0; }))
      axes.clear();
    else if (std::search(stored.begin(), stored.end(), axes.begin(), axes.end()) == stored.end())
      return std::nullopt;
  }
  return view;
}

bool CallBuilder::liesLikeResult(const View &view) const {
  return getRank(view.buffer) == std::ssize(resultDimensions) &&
         llvm::equal(view.dimensions, resultDimensions,
                     [&](auto &own, auto &axes) { return own == getRealAxes(view.buffer, axes); });
}

json::Value CallBuilder::describe(const View &view) {
  json::Object description{{"word", call.words.size()}};
  call.words.push_back({view.buffer});
  json::Array shape, dimensions;
  for (auto [axis, size] : llvm::enumerate(getTensorType(view.buffer).getShape())) {
    shape.push_back(ShapedType::isStatic(size) ? size : -1);
    if (ShapedType::isDynamic(size))
      call.words.push_back({view.buffer, getAxisRange(axis, axis + 1)});
  }
  // A convolution's fast kernels know their layout by all its strides, even those of unit axes.
  bool keepsUnitAxes = llvm::any_of(group, llvm::IsaPred<ConvolutionOp>) && liesLikeResult(view);
  for (ArrayRef<int64_t> axes : keepsUnitAxes ? resultDimensions : view.dimensions)
    dimensions.push_back(json::Array(axes));
  description["shape"] = std::move(shape);
  description["dimensions"] = std::move(dimensions);
  return description;
}

bool CallBuilder::addOperand(StringRef key, const std::optional<View> &view) {
  if (view)
    call.description[key] = describe(*view);
  return view.has_value();
}

/// Whether a batch of matrices lies in an order that oneDNN's products can read: rows or columns
/// innermost, and the other directly outside, or one step further out as in attention's heads.
static bool hasFastLayout(const View &view) {
  SmallVector<int64_t> order = getAxisRange(0, view.dimensions.size());
  llvm::erase_if(order, [&](int64_t dimension) { return view.dimensions[dimension].empty(); });
  llvm::sort(order, [&](int64_t a, int64_t b) { return view.dimensions[a] < view.dimensions[b]; });
  int64_t rank = view.dimensions.size();
  SmallVector<SmallVector<int64_t>> layouts(2, getAxisRange(0, rank));
  std::swap(layouts[1][rank - 2], layouts[1][rank - 1]);
  if (rank == 4)
    layouts.append({{0, 2, 1, 3}, {0, 3, 1, 2}});
  return llvm::any_of(layouts, [&](SmallVector<int64_t> &layout) {
    llvm::erase_if(layout, [&](int64_t dimension) { return view.dimensions[dimension].empty(); });
    return layout == order;
  });
}

bool CallBuilder::addProduct(DotOp op) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  int64_t batch = op.getBatch(), contract = op.getContract(), rowsEnd = getRank(lhs) - contract;
  auto withBatch = [&](int64_t split, int64_t end) {
    Dimensions dimensions = oneAxisEach(getAxisRange(0, batch));
    dimensions.append({getAxisRange(batch, split), getAxisRange(split, end)});
    return dimensions;
  };
  resultDimensions = withBatch(rowsEnd, getRank(op));
  channelDimension = batch + 1;

  // With a single row, column or term, each element is read once, and generated code keeps up.
  double rows = estimateSize(op, resultDimensions[batch]);
  double columns = estimateSize(op, resultDimensions[batch + 1]);
  double depth = estimateSize(lhs, getAxisRange(rowsEnd, getRank(lhs)));
  if (batch > kMaxBatchRank || std::min({rows, columns, depth}) <= 1 ||
      depth * estimateSize(op, getAxisRange(0, getRank(op))) < kMinMultiplicationCount)
    return false;

  std::optional<View> source = findView(lhs, withBatch(rowsEnd, getRank(lhs)));
  std::optional<View> weights = findView(rhs, withBatch(batch + contract, getRank(rhs)));
  call.description["op"] = "matmul";
  return addOperand("source", source) && addOperand("weights", weights) && hasFastLayout(*source) &&
         hasFastLayout(*weights);
}

bool CallBuilder::addConvolution(ConvolutionOp op) {
  int64_t rank = getRank(op);
  RankedTensorType filters = getTensorType(op.getFilters());
  if (!op.getChannelsLast() || rank > 5 || !filters.hasStaticShape() ||
      llvm::is_contained(group, op.getInput().getDefiningOp()))
    return false;
  json::Array strides, dilations, padBelow, padAbove;
  for (const WindowAxis &axis : op.getWindow().getAxes(rank - 2)) {
    if (axis.dataDilation != 1 || axis.padBelow < 0 || axis.padAbove < 0)
      return false;
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
    padBelow.push_back(axis.padBelow);
    padAbove.push_back(axis.padAbove);
  }
  call.description = json::Object{{"op", "convolution"},
                                  {"groups", op.getGroups()},
                                  {"strides", std::move(strides)},
                                  {"dilations", std::move(dilations)},
                                  {"padBelow", std::move(padBelow)},
                                  {"padAbove", std::move(padAbove)}};

  // oneDNN numbers the channels second, wherever they lie.
  SmallVector<int64_t> order = getAxisRange(0, rank);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  resultDimensions = oneAxisEach(order);
  channelDimension = 1;
  return addOperand("source", findView(op.getInput(), resultDimensions)) &&
         addOperand("weights", findView(op.getFilters(), oneAxisEach(getAxisRange(0, rank))));
}

bool CallBuilder::addActivation(StringRef algorithm, double alpha, double beta) {
  postOps.push_back(json::Object{{"activation", algorithm}, {"alpha", alpha}, {"beta", beta}});
  return std::isfinite(alpha) && std::isfinite(beta);
}

bool CallBuilder::addBinary(Operation *op, StringRef algorithm, Value input) {
  bool isFirst = op->getOperand(0) == input;
  if (!isFirst && !op->hasTrait<OpTrait::IsCommutative>())
    return false;
  Value other = op->getOperand(isFirst ? 1 : 0);
  if (std::optional<double> constant = getSplatValue(other)) {
    if (isa<MultiplyOp>(op))
      return addActivation("linear", *constant, -0.0);
    return isa<AddOp, SubtractOp>(op) &&
           addActivation("linear", 1, isa<AddOp>(op) ? *constant : -*constant);
  }

  std::optional<View> view = findView(other, resultDimensions);
  if (!view || llvm::is_contained(group, view->buffer.getDefiningOp()))
    return false;
  // The fast forms are one value for each element, and one for each channel.
  bool isWhole = true, isPerChannel = true;
  for (auto [dimension, axes] : llvm::enumerate(view->dimensions)) {
    bool isComplete = axes.size() == getRealAxes(input, resultDimensions[dimension]).size();
    isWhole &= isComplete;
    isPerChannel &= int64_t(dimension) == channelDimension ? isComplete : axes.empty();
  }
  if (isPerChannel && isa<AddOp>(op) && postOps.empty() && !call.description.get("bias"))
    return addOperand("bias", view);
  // A convolution must not accumulate into its own input.
  if (isa<AddOp>(op) && postOps.empty() && view->buffer == other && other.hasOneUse() &&
      !isa<TransposeOp>(group.back()) && canOverwrite(other)) {
    call.overwritten = other;
    postOps.push_back(json::Object{{"accumulate", true}});
    return true;
  }
  postOps.push_back(json::Object{{"binary", algorithm}, {"operand", describe(*view)}});
  return isWhole || isPerChannel;
}

bool CallBuilder::addPostOp(Operation *op, Value input) {
  // oneDNN's sigmoid turns a NaN into a number, and its exact GELU an infinity into a NaN. Some of
  // its kernels compute a ReLU as `x * 0` below zero, which is NaN for NaN and minus infinity.
  return postOps.size() < kMaxPostOpCount &&
         TypeSwitch<Operation *, bool>(op)
             .Case([&](AddOp) { return addBinary(op, "add", input); })
             .Case([&](SubtractOp) { return addBinary(op, "subtract", input); })
             .Case([&](MultiplyOp) { return addBinary(op, "multiply", input); })
             .Case([&](ReluOp) { return addActivation("clip", 0, kInfinity); })
             .Case([&](LeakyReluOp op) {
               return op.getAlpha() != 0 && addActivation("relu", op.getAlpha());
             })
             .Case([&](SiluOp) { return addActivation("swish", 1); })
             .Case([&](HardSwishOp) { return addActivation("hard_swish", 1.0 / 6, 0.5); })
             .Case([&](GeluOp op) { return op.getApproximate() && addActivation("gelu_tanh"); })
             .Case([&](ClampOp op) {
               return op.getLow() <= op.getHigh() &&
                      addActivation("clip", op.getLow(), op.getHigh());
             })
             .Default(false);
}

std::optional<LibraryCall> CallBuilder::build() {
  const auto *anchor = llvm::find_if(group, llvm::IsaPred<ConvolutionOp, DotOp>);
  if (anchor == group.end())
    return std::nullopt;
  for (Type type : llvm::concat<Type>((*anchor)->getOperandTypes(), (*anchor)->getResultTypes())) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !tensor.getElementType().isF32() || llvm::is_contained(tensor.getShape(), 0))
      return std::nullopt;
  }
  auto dot = dyn_cast<DotOp>(*anchor);
  if (!(dot ? addProduct(dot) : addConvolution(cast<ConvolutionOp>(*anchor))))
    return std::nullopt;

  Value result = (*anchor)->getResult(0);
  auto transpose = dyn_cast<TransposeOp>(group.back());
  for (Operation *op : llvm::make_range(std::next(anchor), group.end() - bool(transpose))) {
    if (!addPostOp(op, result))
      return std::nullopt;
    result = op->getResult(0);
  }
  View view = *findView(result, resultDimensions);
  if (transpose) {
    // A product can put attention's heads back side by side.
    if (!dot || dot.getBatch() != 2 || !postOps.empty() || call.description.get("bias") ||
        transpose.getPermutation() != ArrayRef<int64_t>{0, 2, 1, 3} ||
        getRank(dot.getRhs()) - dot.getContract() != 3)
      return std::nullopt;
    view.buffer = transpose;
    for (SmallVector<int64_t> &axes : view.dimensions)
      for (int64_t &axis : axes)
        axis = transpose.getPermutation()[axis];
  }
  addOperand("result", view);
  call.description["postOps"] = std::move(postOps);
  return std::move(call);
}

namespace {
struct OneDnnLibrary final : KernelLibrary {
  StringRef getName() const override { return "onednn"; }
  std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                      function_ref<bool(Value)> canOverwrite) const override {
    return CallBuilder(group, canOverwrite).build();
  }
};
} // namespace

const KernelLibrary &ng::getOneDnnLibrary() {
  static const OneDnnLibrary library;
  return library;
}
