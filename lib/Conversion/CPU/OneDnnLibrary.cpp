//===- OneDnnLibrary.cpp - Describes fusions to oneDNN --------------------===//
//
// oneDNN accepts almost anything, and runs what its kernels do not cover in reference code that is
// a hundred times slower. So only layouts and post-ops that have fast kernels are described here.
//
//===----------------------------------------------------------------------===//

#include "../Library/CallBuilder.h"
#include "Libraries.h"

#include "ngdialect/Dialect/Elements.h"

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
class OneDnnCallBuilder : CallBuilder {
public:
  OneDnnCallBuilder(ArrayRef<Operation *> group, function_ref<bool(Value)> canOverwrite)
      : CallBuilder(group), canOverwrite(canOverwrite) {}

  std::optional<LibraryCall> build();

private:
  static bool hasFastLayout(const View &view);
  bool addProduct(DotOp op);
  bool addConvolution(ConvolutionOp op);
  bool addPostOp(Operation *op, Value input);
  bool addActivation(StringRef algorithm, double alpha = 0, double beta = 0);
  bool addBinary(Operation *op, StringRef algorithm, Value input);

  function_ref<bool(Value)> canOverwrite;
  json::Array postOps;
};
} // namespace

/// Whether a batch of matrices lies in an order that oneDNN's products can read: rows or columns
/// innermost, and the other directly outside, or one step further out as in attention's heads.
bool OneDnnCallBuilder::hasFastLayout(const View &view) {
  int64_t rank = view.dimensions.size();
  SmallVector<SmallVector<int64_t>> layouts(2, getAxisRange(0, rank));
  std::swap(layouts[1][rank - 2], layouts[1][rank - 1]);
  if (rank == 4)
    layouts.append({{0, 2, 1, 3}, {0, 3, 1, 2}});
  return llvm::any_of(layouts, [&](ArrayRef<int64_t> layout) { return view.liesInOrder(layout); });
}

bool OneDnnCallBuilder::addProduct(DotOp op) {
  ProductDimensions dimensions(op);
  int64_t batch = op.getBatch();
  resultDimensions = dimensions.result;
  channelDimension = batch + 1;

  // With a single row, column or term, each element is read once, and generated code keeps up.
  auto estimate = [](Value tensor, ArrayRef<int64_t> axes) {
    return estimateSize(tensor, axes, /*dynamicSize=*/kMinMultiplicationCount);
  };
  double rows = estimate(op, resultDimensions[batch]);
  double columns = estimate(op, resultDimensions[batch + 1]);
  double depth = estimate(op.getLhs(), dimensions.lhs.back());
  if (batch > kMaxBatchRank || std::min({rows, columns, depth}) <= 1 ||
      depth * estimate(op, getAxisRange(0, getRank(op))) < kMinMultiplicationCount)
    return false;

  std::optional<View> source = findView(op.getLhs(), dimensions.lhs);
  std::optional<View> weights = findView(op.getRhs(), dimensions.rhs);
  call.description["op"] = "matmul";
  return addOperand("source", source) && addOperand("weights", weights) && hasFastLayout(*source) &&
         hasFastLayout(*weights);
}

bool OneDnnCallBuilder::addConvolution(ConvolutionOp op) {
  int64_t rank = getRank(op);
  if (!op.getChannelsLast() || rank > 5 || !getTensorType(op.getFilters()).hasStaticShape() ||
      contains(op.getInput()) || !addWindow(op.getWindow(), rank - 2, op.getGroups()))
    return false;
  call.description["op"] = "convolution";
  resultDimensions = getImageDimensions(rank);
  channelDimension = 1;
  return addOperand("source", findView(op.getInput(), resultDimensions)) &&
         addOperand("weights", findView(op.getFilters(), oneAxisEach(getAxisRange(0, rank))));
}

bool OneDnnCallBuilder::addActivation(StringRef algorithm, double alpha, double beta) {
  postOps.push_back(json::Object{{"activation", algorithm}, {"alpha", alpha}, {"beta", beta}});
  return std::isfinite(alpha) && std::isfinite(beta);
}

bool OneDnnCallBuilder::addBinary(Operation *op, StringRef algorithm, Value input) {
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

  std::optional<SideOperand> side = findSideOperand(other);
  if (!side)
    return false;
  if (side->isPerChannel && isa<AddOp>(op) && postOps.empty() && !call.description.get("bias"))
    return addOperand("bias", side->view);
  // A convolution must not accumulate into its own input.
  if (isa<AddOp>(op) && postOps.empty() && side->view.buffer == other && other.hasOneUse() &&
      !isa<TransposeOp>(group.back()) && canOverwrite(other)) {
    call.overwritten = other;
    postOps.push_back(json::Object{{"accumulate", true}});
    return true;
  }
  postOps.push_back(json::Object{{"binary", algorithm}, {"operand", describe(side->view)}});
  // The fast forms are one value for each element, and one for each channel.
  return side->isWhole || side->isPerChannel;
}

bool OneDnnCallBuilder::addPostOp(Operation *op, Value input) {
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

std::optional<LibraryCall> OneDnnCallBuilder::build() {
  const auto *anchor = llvm::find_if(group, llvm::IsaPred<ConvolutionOp, DotOp>);
  if (anchor == group.end() ||
      !hasFilledTensors(*anchor, Float32Type::get((*anchor)->getContext())))
    return std::nullopt;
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
    view = findViewInResult(transpose, resultDimensions);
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
    return OneDnnCallBuilder(group, canOverwrite).build();
  }
};
} // namespace

const KernelLibrary &ng::getOneDnnLibrary() {
  static const OneDnnLibrary library;
  return library;
}
