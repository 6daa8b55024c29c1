//===- Matchers.cpp - What the raising patterns look through --------------===//

#include "Matchers.h"

#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

bool raising::isMatrixProduct(DotOp dot) {
  return dot && hasKnownRanks(dot) && dot.getContract() == 1 &&
         getRank(dot.getLhs()) == dot.getBatch() + 2 && getRank(dot.getRhs()) == dot.getBatch() + 2;
}

//===----------------------------------------------------------------------===//
// Sharing
//===----------------------------------------------------------------------===//

static auto getReaders(Value tensor) {
  return llvm::make_filter_range(tensor.getUsers(),
                                 [](Operation *user) { return !isa<tensor::DimOp>(user); });
}

bool raising::isShared(Value tensor) { return llvm::hasNItemsOrMore(getReaders(tensor), 2); }

static bool isRearrangementOf(Value tensor, ArrayRef<Value> inputs) {
  while (!llvm::is_contained(inputs, tensor)) {
    Operation *op = tensor.getDefiningOp();
    if (!op || !op->hasTrait<Rearranges>())
      return false;
    tensor = op->getOperand(0);
  }
  return true;
}

bool raising::hasSharedIntermediate(ArrayRef<Value> outputs, ArrayRef<Value> inputs) {
  SetVector<Operation *> formula;
  for (Value output : outputs)
    formula.insert(output.getDefiningOp());
  for (size_t next = 0; next < formula.size(); ++next)
    for (Value operand : formula[next]->getOperands())
      if (isa<TensorType>(operand.getType()) && operand.getDefiningOp() &&
          !getSplatValue(operand) && !isRearrangementOf(operand, inputs))
        formula.insert(operand.getDefiningOp());
  return llvm::any_of(llvm::drop_begin(formula, outputs.size()), [&](Operation *op) {
    return llvm::any_of(getReaders(op->getResult(0)),
                        [&](Operation *reader) { return !formula.contains(reader); });
  });
}

LogicalResult raising::replaceFormula(PatternRewriter &rewriter, Operation *op,
                                      ArrayRef<Value> inputs,
                                      function_ref<Value(GraphBuilder &)> build) {
  if (hasSharedIntermediate(op->getResult(0), inputs))
    return rewriter.notifyMatchFailure(op, "an intermediate value has another user");
  GraphBuilder b(op->getLoc(), rewriter);
  return replaceWithCast(rewriter, op, build(b));
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

bool raising::isNear(double found, double expected, Value like) {
  // Constants are written as `f32`, whatever the model's type, but `f64` must keep its digits.
  double tolerance = getElementType(like).isF64() ? 1e-15 : 2e-7;
  return std::isfinite(expected) && std::abs(found - expected) <= tolerance * std::abs(expected);
}

Product raising::getProduct(Value value, function_ref<bool(Value)> isAtom) {
  constexpr int kMaxOps = 12;
  int opCount = 0;
  Product product;
  SmallVector<std::pair<Value, bool>> pending{{value, false}};
  while (!pending.empty()) {
    auto [term, divides] = pending.pop_back_val();
    Operation *op = term.getDefiningOp();
    if (std::optional<double> constant = getSplatValue(term)) {
      product.coefficient *= divides ? 1 / *constant : *constant;
    } else if (!isa_and_present<MultiplyOp, DivideOp, NegativeOp>(op) || !isFloat(term) ||
               !hasKnownRanks(op) || (term != value && isAtom(term)) || ++opCount > kMaxOps) {
      (divides ? product.divisors : product.factors).push_back(term);
    } else {
      if (isa<NegativeOp>(op))
        product.coefficient = -product.coefficient;
      else
        pending.emplace_back(op->getOperand(1), divides != isa<DivideOp>(op));
      pending.emplace_back(op->getOperand(0), divides);
    }
  }
  return product;
}

bool raising::isProduct(Value value, double coefficient, ArrayRef<Value> factors) {
  if (factors == ArrayRef(value))
    return isNear(1, coefficient, value);
  Product product =
      getProduct(value, [&](Value term) { return llvm::is_contained(factors, term); });
  return product.divisors.empty() && isNear(product.coefficient, coefficient, value) &&
         std::ranges::is_permutation(product.factors, factors);
}

SpreadProduct raising::getSpreadProduct(Value value) {
  Product outer = getProduct(value);
  SpreadProduct product{outer.coefficient, {}, {}};
  for (Value factor : outer.factors) {
    Spread spread(factor);
    // Only what was broadcast is opened: a reshaped tensor of the full size is a term of its own.
    if (!factor.getDefiningOp<BroadcastOp>() || isShared(factor) || isShared(spread.getSource())) {
      product.factors.push_back(spread);
      continue;
    }
    Product inner = getProduct(spread.getSource());
    product.coefficient *= inner.coefficient;
    for (Value term : inner.factors)
      product.factors.push_back(spread.follow(term));
    for (Value term : inner.divisors)
      product.divisors.push_back(spread.follow(term));
  }
  for (Value divisor : outer.divisors)
    product.divisors.emplace_back(divisor);
  return product;
}

//===----------------------------------------------------------------------===//
// Spread
//===----------------------------------------------------------------------===//

Spread::Spread(Value full)
    : full(full), source(full), fullType(dyn_cast<RankedTensorType>(full.getType())) {
  if (!fullType)
    return;
  axes = getAxisRange(0, fullType.getRank());
  lookThrough();
}

Spread Spread::follow(Value operand) const {
  Spread next = *this;
  next.full = nullptr;
  next.source = operand;
  if (fullType)
    next.lookThrough();
  return next;
}

void Spread::lookThrough() {
  while (Operation *op = source.getDefiningOp()) {
    if (auto broadcast = dyn_cast<BroadcastOp>(op); broadcast && !isReshaped)
      axes = llvm::map_to_vector(getOtherAxes(axes.size(), broadcast.getAxes()),
                                 [&](int64_t kept) { return axes[kept]; });
    else if (isa<ReshapeOp>(op))
      isReshaped = true;
    else
      return;
    source = op->getOperand(0);
  }
}

bool Spread::runsAlong(ArrayRef<int64_t> expected) const {
  if (!fullType || (!expected.empty() && expected.back() >= fullType.getRank()))
    return false;
  auto dropUnitAxes = [&](ArrayRef<int64_t> list) {
    return llvm::filter_to_vector(list,
                                  [&](int64_t axis) { return fullType.getDimSize(axis) != 1; });
  };
  return dropUnitAxes(axes) == dropUnitAxes(expected);
}

bool Spread::isParameter(ArrayRef<int64_t> expected) const {
  return fullType &&
         llvm::none_of(expected, [&](int64_t axis) { return fullType.isDynamicDim(axis); }) &&
         (getSplatValue(source) ||
          (runsAlong(expected) && cast<ShapedType>(source.getType()).hasStaticShape()));
}

Value Spread::buildParameter(GraphBuilder &b, ArrayRef<int64_t> expected) const {
  Sizes sizes = b.getSizes(
      llvm::map_to_vector(expected, [&](int64_t axis) { return fullType.getDimSize(axis); }));
  if (std::optional<double> constant = getSplatValue(source))
    return b.splat(sizes, fullType.getElementType(), *constant);
  return b.reshape(source, sizes);
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

std::optional<Tiling> raising::matchTiling(ArrayRef<Value> pieces) {
  Value source = matchUnary<SliceOp>(pieces.front());
  if (!source || !cast<ShapedType>(source.getType()).hasStaticShape())
    return std::nullopt;
  ArrayRef<int64_t> shape = getTensorType(source).getShape();
  ArrayRef<int64_t> sizes = pieces.front().getDefiningOp<SliceOp>().getStaticSizes();
  int64_t axis = std::ranges::mismatch(shape, sizes).in1 - shape.begin();
  if (axis == std::ssize(shape) || ShapedType::isDynamic(sizes[axis]) ||
      sizes[axis] * std::ssize(pieces) != shape[axis] ||
      sizes.drop_front(axis + 1) != shape.drop_front(axis + 1))
    return std::nullopt;
  SmallVector<int64_t> offsets(shape.size()), strides(shape.size(), 1);
  for (Value piece : pieces) {
    auto slice = matchUnary<SliceOp>(piece) == source ? piece.getDefiningOp<SliceOp>() : nullptr;
    if (!slice || slice.getStaticSizes() != sizes || slice.getStrides() != ArrayRef(strides) ||
        slice.getStaticOffsets() != ArrayRef(offsets))
      return std::nullopt;
    offsets[axis] += sizes[axis];
  }
  return Tiling{source, axis};
}

std::optional<Permuted> raising::matchStack(ArrayRef<Value> matrices) {
  auto isTransposed = [](Value matrix) {
    auto transpose = matrix.getDefiningOp<TransposeOp>();
    return transpose && transpose.getPermutation().front() == 1;
  };
  bool areTransposed = llvm::all_of(matrices, isTransposed);
  SmallVector<Value> slices;
  for (Value matrix : matrices) {
    if (matrix.getType() != matrices.front().getType())
      return std::nullopt;
    slices.push_back(
        matchUnary<ReshapeOp>(areTransposed ? matchUnary<TransposeOp>(matrix) : matrix));
  }
  std::optional<Tiling> tiling = matchTiling(slices);
  if (!tiling || getRank(tiling->source) != 3)
    return std::nullopt;
  SmallVector<int64_t> axes = getOtherAxes(3, tiling->axis);
  if (areTransposed)
    std::swap(axes[0], axes[1]);
  ArrayRef<int64_t> shape = getTensorType(tiling->source).getShape();
  if (shape[tiling->axis] != std::ssize(matrices) ||
      !llvm::equal(getTensorType(matrices.front()).getShape(),
                   std::array{shape[axes[0]], shape[axes[1]]}))
    return std::nullopt;
  return Permuted{tiling->source, {tiling->axis, axes[0], axes[1]}};
}
