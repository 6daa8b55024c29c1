//===- SymbolicShapes.cpp - Which dynamic sizes are equal -----------------===//

#include "ngdialect/Dialect/SymbolicShapes.h"

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// The normal form
//===----------------------------------------------------------------------===//

/// An order that does not depend on addresses, so that output is deterministic.
static bool isBefore(AffineExpr a, AffineExpr b) {
  if (a == b || a.getKind() != b.getKind())
    return a.getKind() < b.getKind();
  if (auto symbol = dyn_cast<AffineSymbolExpr>(a))
    return symbol.getPosition() < cast<AffineSymbolExpr>(b).getPosition();
  if (auto dim = dyn_cast<AffineDimExpr>(a))
    return dim.getPosition() < cast<AffineDimExpr>(b).getPosition();
  if (isa<AffineConstantExpr>(a))
    return getStaticSize(a) < getStaticSize(b);
  auto x = cast<AffineBinaryOpExpr>(a), y = cast<AffineBinaryOpExpr>(b);
  return x.getLHS() == y.getLHS() ? isBefore(x.getRHS(), y.getRHS())
                                  : isBefore(x.getLHS(), y.getLHS());
}

namespace {
/// The sorted factors of a term: symbols, and divisions that are not exact.
using Factors = SmallVector<AffineExpr, 2>;

struct FactorsOrder {
  bool operator()(const Factors &a, const Factors &b) const {
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(), isBefore);
  }
};

/// The coefficient of each term, which is never zero.
using Polynomial = std::map<Factors, int64_t, FactorsOrder>;
} // namespace

static void addTerm(Polynomial &sum, const Factors &factors, int64_t coefficient) {
  if ((sum[factors] += coefficient) == 0)
    sum.erase(factors);
}

static AffineExpr toExpr(const Polynomial &polynomial, MLIRContext *context) {
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const auto &[factors, coefficient] : polynomial)
    sum = sum + getElementCount(factors, context) * coefficient;
  return sum;
}

/// The quotient by a single term that divides each term of `dividend`.
static std::optional<Polynomial> divideExactly(const Polynomial &dividend,
                                               const Polynomial &divisor) {
  if (divisor.size() != 1)
    return std::nullopt;
  const auto &[common, scale] = *divisor.begin();
  Polynomial quotient;
  for (const auto &[factors, coefficient] : dividend) {
    Factors rest;
    std::set_difference(factors.begin(), factors.end(), common.begin(), common.end(),
                        std::back_inserter(rest), isBefore);
    if (rest.size() + common.size() != factors.size() || coefficient % scale != 0)
      return std::nullopt;
    addTerm(quotient, rest, coefficient / scale);
  }
  return quotient;
}

static Polynomial toPolynomial(AffineExpr size) {
  Polynomial result;
  auto binary = dyn_cast<AffineBinaryOpExpr>(size);
  if (!binary) {
    std::optional<int64_t> constant = getStaticSize(size);
    addTerm(result, constant ? Factors() : Factors{size}, constant.value_or(1));
    return result;
  }

  Polynomial lhs = toPolynomial(binary.getLHS()), rhs = toPolynomial(binary.getRHS());
  if (size.getKind() == AffineExprKind::Add) {
    for (const auto &[factors, coefficient] : rhs)
      addTerm(lhs, factors, coefficient);
    return lhs;
  }
  if (size.getKind() == AffineExprKind::Mul) {
    for (const auto &[a, x] : lhs) {
      for (const auto &[b, y] : rhs) {
        Factors factors;
        std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(factors), isBefore);
        addTerm(result, factors, x * y);
      }
    }
    return result;
  }
  if (std::optional<Polynomial> quotient = divideExactly(lhs, rhs))
    return size.getKind() == AffineExprKind::Mod ? result : *quotient;

  MLIRContext *context = size.getContext();
  AffineExpr division =
      getAffineBinaryOpExpr(size.getKind(), toExpr(lhs, context), toExpr(rhs, context));
  // The constructor may have simplified it to something other than a division.
  if (division.getKind() != size.getKind())
    return toPolynomial(division);
  addTerm(result, {division}, 1);
  return result;
}

AffineExpr SymbolicShapes::normalize(AffineExpr size) {
  return isa<AffineBinaryOpExpr>(size) ? toExpr(toPolynomial(size), size.getContext()) : size;
}

//===----------------------------------------------------------------------===//
// The analysis
//===----------------------------------------------------------------------===//

/// Whether `value` is an index or a ranked tensor whose type does not say all.
static bool needsAnalysis(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? !type.hasStaticShape() : value.getType().isIndex();
}

/// The values that flow into `value` across a region's boundary or a cast. An `scf.for` keeps the
/// shapes of the tensors that it carries, and an `scf.while` need not.
static SmallVector<Value, 2> getForwardedValues(Value value) {
  using Values = SmallVector<Value, 2>;
  bool isTensor = isa<TensorType>(value.getType());
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Operation *parent = argument.getOwner()->getParentOp();
    unsigned position = argument.getArgNumber();
    if (isa_and_present<FusionOp>(parent))
      return {parent->getOperand(position)};
    if (auto loop = dyn_cast_if_present<scf::ForOp>(parent); loop && isTensor)
      return {loop.getTiedLoopInit(argument)->get()};
    return {};
  }
  if (!isTensor)
    return {};
  unsigned position = cast<OpResult>(value).getResultNumber();
  return TypeSwitch<Operation *, Values>(value.getDefiningOp())
      .Case([&](FusionOp op) { return Values{op.getYieldedValues()[position]}; })
      .Case([&](scf::ForOp op) { return Values{op.getInitArgs()[position]}; })
      .Case([&](arith::SelectOp op) { return Values{op.getTrueValue(), op.getFalseValue()}; })
      .Case([&](scf::IfOp op) {
        return Values{op.thenYield().getOperand(position), op.elseYield().getOperand(position)};
      })
      .Case([&](tensor::CastOp op) { return Values{op.getSource()}; })
      .Case([&](DestinationStyleOpInterface op) { return Values{op.getDpsInits()[position]}; })
      .Default(Values());
}

void SymbolicShapes::resolve(Value root) {
  // Graphs are too deep to recurse over.
  SmallVector<Value> pending{root};
  while (!pending.empty()) {
    Value value = pending.back();
    size_t count = pending.size();
    if (needsAnalysis(value) && !known.contains(value)) {
      SmallVector<Value, 2> inputs = getForwardedValues(value);
      if (Operation *op = value.getDefiningOp(); op && inputs.empty())
        llvm::append_range(inputs, op->getOperands());
      for (Value input : inputs)
        if (needsAnalysis(input) && !known.contains(input))
          pending.push_back(input);
      if (pending.size() > count)
        continue;
      SymbolicShape sizes = compute(value);
      known[value] = std::move(sizes);
    }
    pending.pop_back();
  }
}

AffineExpr SymbolicShapes::getSymbol(Value value, std::optional<int64_t> axis) {
  AffineExpr symbol = getAffineSymbolExpr(sources.size(), value.getContext());
  auto argument = dyn_cast<BlockArgument>(value);
  auto function = argument
                      ? dyn_cast_if_present<FunctionOpInterface>(argument.getOwner()->getParentOp())
                      : nullptr;
  if (function && axis) {
    auto names =
        function.getArgAttrOfType<ArrayAttr>(argument.getArgNumber(), NgDialect::kDimsAttr);
    if (names && !cast<StringAttr>(names[*axis]).empty()) {
      auto [entry, isNew] = namedSizes.try_emplace({argument.getOwner(), names[*axis]}, symbol);
      if (!isNew)
        return entry->second;
    }
  }
  sources.push_back({value, axis});
  return symbol;
}

AffineExpr SymbolicShapes::computeIndex(Value index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return getAffineConstantExpr(*constant, index.getContext());
  if (SmallVector<Value, 2> forwarded = getForwardedValues(index); !forwarded.empty())
    return getSize(forwarded.front());
  if (!index.getDefiningOp())
    return nullptr;

  auto lhs = [&](auto op) { return getSize(op.getLhs()); };
  auto rhs = [&](auto op) { return getSize(op.getRhs()); };
  // Affine division is defined only for positive divisors, which a constant must show.
  auto divide = [&](auto op, AffineExprKind kind) {
    return getStaticSize(rhs(op)) > 0 ? getAffineBinaryOpExpr(kind, lhs(op), rhs(op)) : nullptr;
  };
  return TypeSwitch<Operation *, AffineExpr>(index.getDefiningOp())
      .Case([&](arith::AddIOp op) { return lhs(op) + rhs(op); })
      .Case([&](arith::SubIOp op) { return lhs(op) - rhs(op); })
      .Case([&](arith::MulIOp op) { return lhs(op) * rhs(op); })
      .Case([&](arith::FloorDivSIOp op) { return divide(op, AffineExprKind::FloorDiv); })
      .Case([&](arith::CeilDivSIOp op) { return divide(op, AffineExprKind::CeilDiv); })
      .Case([&](tensor::DimOp op) -> AffineExpr {
        std::optional<int64_t> axis = op.getConstantIndex(), rank = getKnownRank(op.getSource());
        return axis && axis >= 0 && axis < rank ? getShape(op.getSource())[*axis] : nullptr;
      })
      .Default(AffineExpr());
}

SymbolicShape SymbolicShapes::computeTensor(Value tensor) {
  SymbolicShape shape(*getKnownRank(tensor));
  SmallVector<Value, 2> forwarded = getForwardedValues(tensor);
  if (!forwarded.empty()) {
    if (!llvm::all_of(forwarded, [](Value value) { return getKnownRank(value).has_value(); }))
      return shape;
    shape = getShape(forwarded.front());
    for (auto [size, other] : llvm::zip_equal(shape, getShape(forwarded.back())))
      if (size != other)
        size = nullptr;
    return shape;
  }
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return llvm::map_to_vector(empty.getMixedSizes(),
                               [&](OpFoldResult size) { return getSize(size); });

  ShapeRules rules(tensor.getContext());
  auto op = tensor.getDefiningOp<ShapeRulesOpInterface>();
  if (!op || failed(rules.read(op)) || !hasRankedOperands(op))
    return shape;
  const ShapeRules::Result &result = rules.getResults()[cast<OpResult>(tensor).getResultNumber()];
  return llvm::map_to_vector(*result.shape,
                             [&](AffineExpr size) { return translate(size, rules); });
}

SymbolicShape SymbolicShapes::compute(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type) {
    AffineExpr size = computeIndex(value);
    return {size ? normalize(size) : getSymbol(value, std::nullopt)};
  }
  SymbolicShape shape = computeTensor(value);
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (!type.isDynamicDim(axis))
      size = getAffineConstantExpr(type.getDimSize(axis), value.getContext());
    else if (!size)
      size = getSymbol(value, axis);
  }
  return shape;
}

SymbolicShape SymbolicShapes::getShape(Value tensor) {
  if (!needsAnalysis(tensor))
    return getAffineConstantExprs(cast<RankedTensorType>(tensor.getType()).getShape(),
                                  tensor.getContext());
  resolve(tensor);
  return known.at(tensor);
}

AffineExpr SymbolicShapes::getSize(OpFoldResult index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return getAffineConstantExpr(*constant, index.getContext());
  resolve(cast<Value>(index));
  return known.at(cast<Value>(index)).front();
}

AffineExpr SymbolicShapes::translate(AffineExpr size, const ShapeRules &rules) {
  auto replacements = llvm::map_to_vector(rules.getSources(), [&](const SizeSource &source) {
    return source.axis ? getShape(source.value)[*source.axis] : getSize(source.value);
  });
  return normalize(size.replaceSymbols(replacements));
}

OpFoldResult SymbolicShapes::materialize(OpBuilder &builder, Location loc, AffineExpr size) const {
  return buildSize(builder, loc, size, [&](unsigned position) -> Value {
    auto [value, axis] = sources[position];
    return axis ? tensor::DimOp::create(builder, loc, value, *axis) : value;
  });
}
