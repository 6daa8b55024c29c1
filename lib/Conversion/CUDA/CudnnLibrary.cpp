//===- CudnnLibrary.cpp - Describes fusions to cuDNN ----------------------===//

#include "Libraries.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

constexpr int64_t kMaxImageRank = 5;
constexpr int64_t kMaxBatchNormBatch = 65535;
constexpr int64_t kMaxHeadWidth = 128, kHeadWidthMultiple = 8;

namespace {
class CudnnCallBuilder : CudaCallBuilder {
public:
  CudnnCallBuilder(ArrayRef<Operation *> group, bool allowsTf32)
      : CudaCallBuilder(group, allowsTf32) {}

  std::optional<LibraryCall> build();

private:
  bool addPlain(StringRef key, Value tensor, const Dimensions &dimensions);
  bool addChannelsLast(StringRef key, const std::optional<View> &view);
  bool addChannelsLast(StringRef key, Value tensor);
  bool addEvenWindow(WindowAttr window, Value filters, int64_t groups);
  bool addGradient();
  bool addBatchNorm(ArrayRef<StringRef> operandKeys, ArrayRef<StringRef> resultKeys,
                    double epsilon);

  bool add(ConvolutionOp op);
  bool add(ConvolutionBackpropDataOp op);
  bool add(ConvolutionBackpropFiltersOp op);
  bool add(LstmOp op);
  bool add(AttentionOp op);
};
} // namespace

static Dimensions getAxesOf(Value tensor) { return oneAxisEach(getAxisRange(0, getRank(tensor))); }

/// Adds a tensor that the group does not rearrange.
bool CudnnCallBuilder::addPlain(StringRef key, Value tensor, const Dimensions &dimensions) {
  return (!contains(tensor) || tensor.getDefiningOp() == anchor) &&
         addOperand(key, findView(tensor, dimensions));
}

bool CudnnCallBuilder::addChannelsLast(StringRef key, const std::optional<View> &view) {
  SmallVector<int64_t> order = getAxisRange(0, getRank(anchor->getResult(0)));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return addOperand(key, view) && view->liesInOrder(order);
}

/// Adds a tensor whose channels are axis 1, and lie last in its buffer.
bool CudnnCallBuilder::addChannelsLast(StringRef key, Value tensor) {
  std::optional<View> view = findView(tensor, getAxesOf(tensor));
  return addChannelsLast(key, view) && !contains(view->buffer);
}

/// Few of cuDNN's engines take paddings that differ between the two ends of an axis.
bool CudnnCallBuilder::addEvenWindow(WindowAttr window, Value filters, int64_t groups) {
  return getRank(filters) <= kMaxImageRank && getTensorType(filters).hasStaticShape() &&
         addWindow(window, getRank(filters) - 2, groups) &&
         call.description["padBelow"] == call.description["padAbove"];
}

bool CudnnCallBuilder::add(ConvolutionOp op) {
  resultDimensions = getImageDimensions(getRank(op));
  channelDimension = 1;
  return op.getChannelsLast() && addEvenWindow(op.getWindow(), op.getFilters(), op.getGroups()) &&
         addPlain("source", op.getInput(), resultDimensions) &&
         addChannelsLast("weights", op.getFilters()) && addEpilogue();
}

bool CudnnCallBuilder::addGradient() {
  auto transpose = users.size() == 1 ? dyn_cast<TransposeOp>(users.front()) : nullptr;
  return transpose && addChannelsLast("result", findViewInResult(transpose, getAxesOf(transpose)));
}

bool CudnnCallBuilder::add(ConvolutionBackpropDataOp op) {
  return addEvenWindow(op.getWindow(), op.getFilters(), op.getGroups()) &&
         addChannelsLast("weights", op.getFilters()) && addChannelsLast("delta", op.getDelta()) &&
         addGradient();
}

bool CudnnCallBuilder::add(ConvolutionBackpropFiltersOp op) {
  return addEvenWindow(op.getWindow(), op, /*groups=*/1) &&
         addChannelsLast("source", op.getInput()) && addChannelsLast("delta", op.getDelta()) &&
         addGradient();
}

bool CudnnCallBuilder::addBatchNorm(ArrayRef<StringRef> operandKeys, ArrayRef<StringRef> resultKeys,
                                    double epsilon) {
  // cuDNN's parameters are never narrower than f32, and its variance divides by one less.
  RankedTensorType type = getTensorType(anchor->getOperand(0));
  if (!users.empty() || type.getElementTypeBitWidth() < 32 || !type.hasStaticShape() ||
      type.getDimSize(0) > kMaxBatchNormBatch || type.getNumElements() == type.getDimSize(1) ||
      !(epsilon >= 0 && std::isfinite(epsilon)))
    return false;
  call.description["epsilon"] = epsilon;
  auto add = [&](auto entry) {
    auto [key, tensor] = entry;
    int64_t rank = getRank(tensor);
    return addPlain(key, tensor,
                    rank == 1 ? Dimensions{{}, {0}, {}}
                              : Dimensions{{0}, {1}, getAxisRange(2, rank)});
  };
  return llvm::all_of(llvm::zip_equal(operandKeys, anchor->getOperands()), add) &&
         llvm::all_of(llvm::zip_equal(resultKeys, anchor->getResults()), add);
}

bool CudnnCallBuilder::add(LstmOp op) {
  SmallVector<LstmOp::Layer> layers = LstmOp::splitLayers(op.getLayers());
  if (!users.empty() || layers.size() != 1 || op.getReverse() ||
      getTensorType(op.getInput()).getElementTypeBitWidth() < 32)
    return false;
  // cuDNN has a row of weights for each result.
  auto addWeights = [&](StringRef key, Value weights) {
    std::optional<View> view = findView(weights, {{1}, {0}});
    return addOperand(key, view) && view->liesInOrder({0, 1}) && !contains(view->buffer) &&
           getTensorType(weights).hasStaticShape();
  };
  auto add = [&](StringRef key, Value tensor) { return addPlain(key, tensor, getAxesOf(tensor)); };
  const LstmOp::Layer &layer = layers.front();
  return add("source", op.getInput()) && add("hidden", layer.hidden) && add("cell", layer.cell) &&
         addWeights("inputWeights", layer.inputWeights) &&
         addWeights("hiddenWeights", layer.hiddenWeights) && add("gateBias", layer.bias) &&
         add("result", op.getSequence()) && add("resultHidden", op.getStates()[0]) &&
         add("resultCell", op.getStates()[1]);
}

bool CudnnCallBuilder::add(AttentionOp op) {
  // A mask can hide a whole row, and cuDNN does not give NaN for one.
  if (!users.empty() || op.getMask() || op.getZeroNan() || !std::isfinite(op.getScale()) ||
      getElementType(op).getIntOrFloatBitWidth() != 16)
    return false;
  int64_t rank = getRank(op), heads = rank - 3, rows = rank - 2;
  if (op.getHeadsInner())
    std::swap(heads, rows);
  Dimensions dimensions{{}, {}, {rows}, {rank - 1}};
  if (rank > 2)
    dimensions = {getAxisRange(0, rank - 3), {heads}, {rows}, {rank - 1}};
  auto add = [&](StringRef key, Value tensor) {
    int64_t width = getTensorType(tensor).getShape().back();
    return width > 0 && width <= kMaxHeadWidth && width % kHeadWidthMultiple == 0 &&
           addPlain(key, tensor, dimensions);
  };
  call.description["scale"] = op.getScale();
  // It refuses a single key, which a dynamic count may turn out to be.
  return getTensorType(op.getKey()).getDimSize(rows) > 1 && add("query", op.getQuery()) &&
         add("key", op.getKey()) && add("value", op.getValue()) && add("result", op);
}

std::optional<LibraryCall> CudnnCallBuilder::build() {
  if (!anchor || !isa<ShapeRulesOpInterface>(anchor) || !addType())
    return std::nullopt;
  call.description["op"] = anchor->getName().stripDialect();
  bool isTaken =
      TypeSwitch<Operation *, bool>(anchor)
          .Case<AttentionOp, ConvolutionOp, ConvolutionBackpropDataOp, ConvolutionBackpropFiltersOp,
                LstmOp>([&](auto op) { return add(op); })
          .Case([&](BatchNormInferenceOp op) {
            return addBatchNorm({"source", "gamma", "beta", "mean", "variance"}, {"result"},
                                op.getEpsilon());
          })
          .Case([&](BatchNormTrainingOp op) {
            return addBatchNorm({"source", "gamma", "beta"},
                                {"result", "resultMean", "resultVariance"}, op.getEpsilon());
          })
          .Case([&](BatchNormTrainingBackpropOp op) {
            return addBatchNorm({"source", "gamma", "beta", "mean", "variance", "delta"},
                                {"result", "resultGamma", "resultBeta"}, op.getEpsilon());
          })
          .Default(false);
  return isTaken ? std::optional(std::move(call)) : std::nullopt;
}

std::optional<LibraryCall> CudnnLibrary::describe(ArrayRef<Operation *> group,
                                                  function_ref<bool(Value)> canOverwrite) const {
  return CudnnCallBuilder(group, allowsTf32).build();
}
