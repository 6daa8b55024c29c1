//===- ShapeRules.cpp - An op's shapes, stated once -----------------------===//

#include "ngdialect/Dialect/ShapeRules.h"

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;

std::string ng::formatSizeMessage(StringRef message, int64_t lhs, int64_t rhs) {
  std::string text = message.str();
  for (int64_t value : {lhs, rhs})
    if (size_t position = text.find("{}"); position != std::string::npos)
      text.replace(position, 2, std::to_string(value));
  return text;
}

std::optional<int64_t> ng::getStaticSize(AffineExpr size) {
  if (auto constant = dyn_cast<AffineConstantExpr>(size))
    return constant.getValue();
  return std::nullopt;
}

AffineExpr ng::getElementCount(ArrayRef<AffineExpr> shape, MLIRContext *context) {
  AffineExpr count = getAffineConstantExpr(1, context);
  for (AffineExpr size : shape)
    count = count * size;
  return count;
}

std::optional<int64_t> ng::getKnownRank(Value tensor) {
  if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
    return type.getRank();
  return std::nullopt;
}

bool ng::hasRankedOperands(Operation *op) {
  return llvm::none_of(op->getOperandTypes(), llvm::IsaPred<UnrankedTensorType>);
}

bool ng::hasKnownRanks(Operation *op) {
  return hasRankedOperands(op) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<UnrankedTensorType>);
}

bool ng::areCompatibleTensors(TypeRange lhs, TypeRange rhs) {
  return llvm::equal(lhs, rhs, [](Type a, Type b) {
    return getElementTypeOrSelf(a) == getElementTypeOrSelf(b) &&
           succeeded(verifyCompatibleShape(a, b));
  });
}

static std::string formatList(ArrayRef<int64_t> list) {
  return llvm::formatv("[{0}]", llvm::iterator_range(list));
}

//===----------------------------------------------------------------------===//
// ShapeRules
//===----------------------------------------------------------------------===//

LogicalResult ShapeRules::read(Operation *op) {
  if (failed(cast<ShapeRulesOpInterface>(op).stateShapeRules(*this)))
    return failure();
  if (results.size() != op->getNumResults())
    return fail("there must be " + Twine(results.size()) + " results");
  for (auto [result, value] : llvm::zip_equal(results, op->getResults())) {
    auto declared = dyn_cast<RankedTensorType>(value.getType());
    if (!declared || !result.shape)
      continue;
    if (declared.getRank() != int64_t(result.shape->size()))
      return fail("the result has rank " + Twine(result.shape->size()) + ", but is declared with " +
                  Twine(declared.getRank()));
    for (auto [size, constant] : llvm::zip_equal(*result.shape, declared.getShape()))
      if (ShapedType::isStatic(constant))
        size = merge(size, getSize(constant), "the result has size {}, but is declared with {}");
  }
  return success(error.empty());
}

LogicalResult ShapeRules::getResultTypes(StringRef opName, std::optional<Location> loc,
                                         SmallVectorImpl<Type> &types) const {
  if (!error.empty())
    return emitOptionalError(loc, "'", opName, "' op ", error);
  for (const Result &result : results) {
    if (!result.shape) {
      types.push_back(UnrankedTensorType::get(result.elementType));
      continue;
    }
    auto shape = llvm::map_to_vector(*result.shape, [](AffineExpr size) {
      return getStaticSize(size).value_or(ShapedType::kDynamic);
    });
    types.push_back(RankedTensorType::get(shape, result.elementType));
  }
  return success();
}

AffineExpr ShapeRules::getSymbol(Value value, std::optional<int64_t> axis) {
  const auto *found = llvm::find_if(sources, [&](const SizeSource &source) {
    return source.value == value && source.axis == axis;
  });
  unsigned position = found - sources.begin();
  if (position == sources.size())
    sources.push_back({value, axis});
  return getAffineSymbolExpr(position, context);
}

std::optional<SymbolicShape> ShapeRules::getShape(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return std::nullopt;
  SymbolicShape shape;
  for (auto [axis, size] : llvm::enumerate(type.getShape()))
    shape.push_back(ShapedType::isStatic(size) ? getSize(size) : getSymbol(tensor, axis));
  return shape;
}

SymbolicShape ShapeRules::getShape(Value tensor, int64_t rank, StringRef name) {
  if (std::optional<SymbolicShape> shape = getShape(tensor)) {
    if (int64_t(shape->size()) == rank)
      return *shape;
    (void)fail(name + " must have rank " + Twine(rank) + ", but has rank " + Twine(shape->size()));
  }
  return llvm::map_to_vector(llvm::seq(rank),
                             [&](int64_t axis) { return getSymbol(tensor, axis); });
}

SymbolicShape ShapeRules::getSizes(StringRef name, ArrayRef<int64_t> constants, ValueRange values) {
  if (size_t(llvm::count_if(constants, ShapedType::isDynamic)) != values.size()) {
    (void)fail(name + " must have one operand for each dynamic entry");
    return SymbolicShape(constants.size(), getSize(1));
  }
  SymbolicShape sizes;
  auto value = values.begin();
  for (int64_t constant : constants) {
    sizes.push_back(ShapedType::isStatic(constant) ? getSize(constant)
                                                   : getSymbol(*value++, std::nullopt));
    requireAtMost(getSize(0), sizes.back(), name + " must be at least {}, but one entry is {}");
  }
  return sizes;
}

Type ShapeRules::getElementType(ValueRange tensors) {
  Type type = getElementTypeOrSelf(tensors.front());
  for (Value tensor : tensors)
    if (Type other = getElementTypeOrSelf(tensor); other != type)
      (void)fail(
          llvm::formatv("operands must share one element type, but have {0} and {1}", type, other));
  return type;
}

void ShapeRules::require(AffineExpr lhs, AffineExpr rhs, bool atMost, const Twine &message) {
  if (lhs == rhs)
    return;
  SizeRequirement requirement{lhs, rhs, atMost};
  std::optional<int64_t> lhsValue = getStaticSize(lhs), rhsValue = getStaticSize(rhs);
  if (!lhsValue || !rhsValue) {
    requirement.message = message.str();
    requirements.push_back(std::move(requirement));
  } else if (!requirement.holds(*lhsValue, *rhsValue)) {
    (void)fail(formatSizeMessage(message.str(), *lhsValue, *rhsValue));
  }
}

AffineExpr ShapeRules::merge(AffineExpr lhs, AffineExpr rhs, const Twine &message) {
  require(lhs, rhs, /*atMost=*/false, message);
  return getStaticSize(rhs) ? rhs : lhs;
}

void ShapeRules::mergeInto(std::optional<SymbolicShape> &shape, Value tensor, StringRef name) {
  if (!shape) {
    shape = getShape(tensor);
    return;
  }
  SymbolicShape actual = getShape(tensor, shape->size(), name);
  for (auto [axis, size] : llvm::enumerate(*shape))
    size = merge(size, actual[axis],
                 "axis " + Twine(axis) + " of " + name + " must have size {}, but has size {}");
}

void ShapeRules::requireShape(Value tensor, ArrayRef<AffineExpr> shape, StringRef name) {
  std::optional<SymbolicShape> expected = SymbolicShape(shape);
  mergeInto(expected, tensor, name);
}

void ShapeRules::requireAtMost(AffineExpr lhs, AffineExpr rhs, const Twine &message) {
  require(lhs, rhs, /*atMost=*/true, message);
}

LogicalResult ShapeRules::checkAxes(StringRef name, ArrayRef<int64_t> axes,
                                    std::optional<int64_t> rank) {
  for (auto [position, axis] : llvm::enumerate(axes)) {
    if (axis < 0 || (rank && axis >= *rank))
      return fail(name + " " + Twine(axis) + " is out of range" +
                  (rank ? " for rank " + std::to_string(*rank) : ""));
    if (position > 0 && axis <= axes[position - 1])
      return fail("axes " + formatList(axes) + " must be distinct and ascending");
  }
  return success();
}

LogicalResult ShapeRules::checkList(StringRef name, ArrayRef<int64_t> list, int64_t count,
                                    int64_t least) {
  if (int64_t(list.size()) != count)
    return fail(name + " " + formatList(list) + " must have " + Twine(count) + " entries");
  if (llvm::any_of(list, [&](int64_t entry) { return entry < least; }))
    return fail(name + " " + formatList(list) + " must be at least " + Twine(least));
  if (llvm::any_of(list, [](int64_t entry) {
        return entry > kMaxElementCount || entry < -kMaxElementCount;
      }))
    return fail(name + " " + formatList(list) + " is too large");
  return success();
}

LogicalResult ShapeRules::fail(const Twine &message) {
  if (error.empty())
    error = message.str();
  return failure();
}

LogicalResult ShapeRules::addResult(std::optional<SymbolicShape> shape, Type elementType) {
  if (!elementType.isIntOrFloat())
    return fail(llvm::formatv("{0} is not an element type", elementType));
  double count = 1;
  for (AffineExpr size : shape.value_or(SymbolicShape()))
    count *= std::max<int64_t>(1, getStaticSize(size).value_or(1));
  if (count > kMaxElementCount)
    return fail("the result has too many elements");
  results.push_back({std::move(shape), elementType});
  return success(error.empty());
}

//===----------------------------------------------------------------------===//
// Reification
//===----------------------------------------------------------------------===//

OpFoldResult ng::buildSize(OpBuilder &builder, Location loc, AffineExpr size,
                           function_ref<Value(unsigned)> getSymbol) {
  if (std::optional<int64_t> constant = getStaticSize(size))
    return builder.getIndexAttr(*constant);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size))
    return getAsOpFoldResult(getSymbol(symbol.getPosition()));

  auto buildOperand = [&](AffineExpr operand) {
    return getValueOrCreateConstantIndexOp(builder, loc,
                                           buildSize(builder, loc, operand, getSymbol));
  };
  auto binary = cast<AffineBinaryOpExpr>(size);
  Value lhs = buildOperand(binary.getLHS()), rhs = buildOperand(binary.getRHS());
  if (size.getKind() == AffineExprKind::Add)
    return getAsOpFoldResult(builder.createOrFold<arith::AddIOp>(loc, lhs, rhs));
  if (size.getKind() == AffineExprKind::Mul)
    return getAsOpFoldResult(builder.createOrFold<arith::MulIOp>(loc, lhs, rhs));

  // A divisor is the size of something that may be empty, and that must not trap.
  rhs = builder.createOrFold<arith::MaxSIOp>(loc, rhs,
                                             arith::ConstantIndexOp::create(builder, loc, 1));
  if (size.getKind() == AffineExprKind::CeilDiv)
    return getAsOpFoldResult(builder.createOrFold<arith::CeilDivSIOp>(loc, lhs, rhs));
  Value quotient = builder.createOrFold<arith::FloorDivSIOp>(loc, lhs, rhs);
  if (size.getKind() == AffineExprKind::FloorDiv)
    return getAsOpFoldResult(quotient);
  Value multiple = builder.createOrFold<arith::MulIOp>(loc, quotient, rhs);
  return getAsOpFoldResult(builder.createOrFold<arith::SubIOp>(loc, lhs, multiple));
}

LogicalResult ng::reifyByShapeRules(Operation *op, OpBuilder &builder,
                                    ReifiedRankedShapedTypeDims &shapes) {
  ShapeRules rules(op->getContext());
  if (failed(rules.read(op)))
    return failure();
  auto getSymbol = [&](unsigned position) -> Value {
    auto [value, axis] = rules.getSources()[position];
    return axis ? builder.createOrFold<tensor::DimOp>(op->getLoc(), value, *axis) : value;
  };
  for (const ShapeRules::Result &result : rules.getResults()) {
    if (!result.shape)
      return failure();
    shapes.push_back(llvm::map_to_vector(*result.shape, [&](AffineExpr size) {
      return buildSize(builder, op->getLoc(), size, getSymbol);
    }));
  }
  return success();
}
