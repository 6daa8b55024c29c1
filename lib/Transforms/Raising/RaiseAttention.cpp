//===- RaiseAttention.cpp - Recognizes attention --------------------------===//

#include "Matchers.h"

#include "ngdialect/Dialect/SymbolicShapes.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_RAISEATTENTIONPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

namespace {
/// The `select` that puts a constant in place of the masked scores.
struct Selection {
  Value condition;
  double fill;
  bool fillsWhereTrue;
};

/// `softmax(product * scale, masked)`, with either kind of mask or with none.
struct Weights {
  DotOp product;
  double scale = 1;
  Value addend;
  std::optional<Selection> selection;
};
} // namespace

/// The x of `x * constant`, with the constant multiplied into `scale`, or else `value` itself.
static Value absorbScale(Value value, double &scale) {
  Product product = getProduct(value);
  if (product.factors.size() != 1 || !product.divisors.empty() ||
      !std::isnormal(static_cast<float>(scale * product.coefficient)))
    return value;
  scale *= product.coefficient;
  return product.factors.front();
}

static std::optional<Weights> matchScores(Value scores) {
  Weights weights;
  weights.product = absorbScale(scores, weights.scale).getDefiningOp<DotOp>();
  return isMatrixProduct(weights.product) ? std::optional(weights) : std::nullopt;
}

static std::optional<Weights> matchMaskedScores(Value masked) {
  if (auto select = masked.getDefiningOp<SelectOp>()) {
    std::optional<double> onTrue = getSplatValue(select.getOnTrue());
    std::optional<double> fill = onTrue ? onTrue : getSplatValue(select.getOnFalse());
    std::optional<Weights> weights = matchScores(onTrue ? select.getOnFalse() : select.getOnTrue());
    if (!fill || !weights || !hasKnownRanks(select))
      return std::nullopt;
    weights->selection = Selection{select.getCondition(), *fill, onTrue.has_value()};
    return weights;
  }
  if (!masked.getDefiningOp<AddOp>())
    return matchScores(masked);
  return matchEitherOrder<AddOp>(masked, [](Value scores, Value addend) {
    std::optional<Weights> weights = matchScores(scores);
    if (weights)
      weights->addend = addend;
    return weights;
  });
}

/// The w of `select(w != w, 0, w)`.
static Value matchZeroForNan(Value value) {
  auto select = value.getDefiningOp<SelectOp>();
  if (!select || getSplatValue(select.getOnTrue()) != 0)
    return nullptr;
  Value w = select.getOnFalse();
  auto isNan = select.getCondition().getDefiningOp<NotEqualOp>();
  return isNan && isNan.getLhs() == w && isNan.getRhs() == w ? w : nullptr;
}

/// True for the scores that `selection` keeps. A condition is negated before its broadcast.
static Value buildBooleanMask(GraphBuilder &b, const Selection &selection) {
  if (!selection.fillsWhereTrue)
    return selection.condition;
  auto broadcast = selection.condition.getDefiningOp<BroadcastOp>();
  if (!broadcast || !hasKnownRanks(broadcast))
    return b.make<NotOp>(selection.condition);
  return b.broadcast(b.make<NotOp>(broadcast.getInput()), broadcast.getMixedShape(),
                     broadcast.getAxes());
}

/// The permutation that swaps `axis` and the next one.
static SmallVector<int64_t> getSwap(int64_t rank, int64_t axis) {
  SmallVector<int64_t> permutation = getAxisRange(0, rank);
  std::swap(permutation[axis], permutation[axis + 1]);
  return permutation;
}

/// If `value` is a batch of transposed matrices whose batch axes were then regrouped, gives the
/// matrices as they were, in that grouping. PyTorch's exporter transposes keys in this way.
static Value undoRegroupedTranspose(GraphBuilder &b, Value value) {
  auto reshape = value.getDefiningOp<ReshapeOp>();
  auto transpose = reshape ? reshape.getInput().getDefiningOp<TransposeOp>() : nullptr;
  if (!transpose || !hasKnownRanks(transpose) || getRank(transpose) < 2 ||
      !llvm::equal(transpose.getPermutation(), getSwap(getRank(transpose), getRank(transpose) - 2)))
    return nullptr;
  SymbolicShapes shapes;
  SymbolicShape before = shapes.getShape(transpose), after = shapes.getShape(value);
  if (ArrayRef(before).take_back(2) != ArrayRef(after).take_back(2))
    return nullptr;
  SmallVector<int64_t> swap = getSwap(after.size(), after.size() - 2);
  Value original = matchUnary<ReshapeOp>(transpose.getInput());
  if (original && getKnownRank(original) &&
      shapes.getShape(original) == applyPermutation(after, swap))
    return original;
  return b.reshape(transpose.getInput(), applyPermutation(reshape.getMixedShape(), swap));
}

/// Follows `operand` back through its transposes and, given a `scale`, its constant factors.
static Permuted traceOperand(GraphBuilder &b, Permuted operand, double *scale) {
  int64_t rank = getRank(operand.source);
  auto moveTo = [&](Value source, ArrayRef<int64_t> permutation) {
    operand = {source, applyPermutation(permutation, operand.permutation)};
  };
  // Other users of a transpose do not matter: if it is needed after all, CSE shares it again.
  while (!isShared(operand.source) || operand.source.getDefiningOp<TransposeOp>()) {
    auto transpose = operand.source.getDefiningOp<TransposeOp>();
    if (transpose && hasKnownRanks(transpose))
      moveTo(transpose.getInput(), transpose.getPermutation());
    else if (Value matrices = undoRegroupedTranspose(b, operand.source))
      moveTo(matrices, getSwap(rank, rank - 2));
    else if (Value unscaled = scale ? absorbScale(operand.source, *scale) : operand.source;
             unscaled != operand.source)
      operand.source = unscaled;
    else
      break;
  }
  return operand;
}

/// Whether `heads_inner` leaves fewer transposes around the attention that ends in `result`.
static bool prefersHeadsInner(ArrayRef<Permuted> operands, Value result) {
  int64_t rank = getRank(result);
  if (rank < 3)
    return false;
  SmallVector<int64_t> headOrder = getSwap(rank, rank - 3);
  auto user = result.hasOneUse() ? dyn_cast<TransposeOp>(*result.user_begin()) : nullptr;
  int saved = user && llvm::equal(user.getPermutation(), headOrder) ? 1 : -1;
  for (const Permuted &operand : operands)
    saved +=
        int{operand.permutation == headOrder} - int{isIdentityPermutation(operand.permutation)};
  return saved > 0;
}

static Value buildAttention(GraphBuilder &b, DotOp mix, Weights weights, bool zeroNan) {
  int64_t rank = getRank(mix);
  SmallVector<int64_t> order = getAxisRange(0, rank);
  std::array operands{
      traceOperand(b, {weights.product.getLhs(), order}, &weights.scale),
      traceOperand(b, {weights.product.getRhs(), getSwap(rank, rank - 2)}, &weights.scale),
      traceOperand(b, {mix.getRhs(), order}, /*scale=*/nullptr)};
  bool headsInner = prefersHeadsInner(operands, mix);
  if (headsInner)
    order = getSwap(rank, rank - 3);
  SmallVector<Value> built = llvm::map_to_vector(operands, [&](const Permuted &operand) {
    return b.transpose(operand.source, applyPermutation(operand.permutation, order));
  });
  Value mask = weights.selection ? buildBooleanMask(b, *weights.selection) : weights.addend;
  double fill = weights.selection ? weights.selection->fill : -HUGE_VAL;
  return b.transpose(b.make<AttentionOp>(built[0], built[1], built[2], mask, weights.scale,
                                         headsInner, zeroNan, fill),
                     order);
}

static LogicalResult raiseAttention(DotOp op, PatternRewriter &rewriter) {
  Value withNan = matchZeroForNan(op.getLhs());
  auto softmax = (withNan ? withNan : op.getLhs()).getDefiningOp<SoftmaxOp>();
  if (!softmax || !isMatrixProduct(op))
    return failure();
  std::optional<Weights> weights = matchMaskedScores(softmax.getInput());
  if (!weights)
    return failure();
  if (softmax.getAxes() != ArrayRef(getRank(op) - 1))
    return rewriter.notifyMatchFailure(op, "the softmax is not over the keys alone");

  SmallVector<Value> inputs{weights->product.getLhs(), weights->product.getRhs(), op.getRhs(),
                            weights->addend};
  if (weights->selection)
    inputs.back() = weights->selection->condition;
  return replaceFormula(rewriter, op, inputs, [&](GraphBuilder &b) {
    return buildAttention(b, op, *weights, /*zeroNan=*/withNan != nullptr);
  });
}

void ng::populateRaiseAttentionPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "raise-attention", raiseAttention);
}

namespace {
struct RaiseAttentionPass final : ng::impl::RaiseAttentionPassBase<RaiseAttentionPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateRaiseAttentionPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
