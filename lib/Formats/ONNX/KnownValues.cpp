//===- KnownValues.cpp - What tensors hold before the model runs ----------===//

#include "KnownValues.h"

#include "ImportError.h"

#include "ngdialect/Interpreter/Interpreter.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

constexpr int64_t kMaxSmallElementCount = 32;
/// Bounds the memory that a model can make its import take.
constexpr int64_t kMaxEvaluatedElementCount = int64_t(1) << 24;

static bool hasAtMost(Value tensor, int64_t elementCount) {
  RankedTensorType type = getTensorType(tensor);
  return type.hasStaticShape() && type.getNumElements() <= elementCount;
}

bool KnownValues::isSmall(Value tensor) { return hasAtMost(tensor, kMaxSmallElementCount); }

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

static SmallVector<ElementsAttr> evaluate(Operation *op, ArrayRef<ElementsAttr> operands) {
  FailureOr<SmallVector<ElementsAttr>> results = evaluateOnConstants(op, operands);
  require(succeeded(results), "cannot evaluate '{0}' on constants", op->getName());
  return *results;
}

ElementsAttr KnownValues::getConstant(Value tensor) {
  SetVector<Operation *> needed;
  for (SmallVector<Value> pending{tensor}; !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!constants.at(value) && needed.insert(value.getDefiningOp()))
      llvm::append_range(pending, value.getDefiningOp()->getOperands());
  }

  SmallVector<Operation *> ops = needed.takeVector();
  llvm::sort(ops, [&](Operation *a, Operation *b) { return order.at(a) < order.at(b); });
  for (Operation *op : ops) {
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value value) { return constants.at(value); });
    for (auto [result, elements] : llvm::zip_equal(op->getResults(), evaluate(op, operands)))
      constants[result] = elements;
  }
  return constants.at(tensor);
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// Whether arithmetic in `type` is exact for all sizes that occur in practice.
static bool holdsSizes(Type type) {
  return type.isSignlessInteger(64) || type.isSignlessInteger(32) || type.isF32() || type.isF64();
}

static std::optional<SmallVector<int64_t>> getWholeNumbers(DenseElementsAttr elements) {
  if (elements.getElementType().isInteger(1))
    return llvm::to_vector_of<int64_t>(elements.getValues<bool>());
  if (!holdsSizes(elements.getElementType()))
    return std::nullopt;
  if (isa<IntegerType>(elements.getElementType()))
    return llvm::map_to_vector(elements.getValues<APInt>(),
                               [](const APInt &value) { return value.getSExtValue(); });
  SmallVector<int64_t> numbers;
  for (const APFloat &value : elements.getValues<APFloat>()) {
    llvm::APSInt number(64, /*isUnsigned=*/false);
    bool isExact = false;
    value.convertToInteger(number, APFloat::rmTowardZero, &isExact);
    if (!isExact)
      return std::nullopt;
    numbers.push_back(number.getExtValue());
  }
  return numbers;
}

static bool isUnknown(AffineExpr element) { return isa<AffineDimExpr>(element); }

AffineExpr KnownValues::makeUnknown(Value tensor, int64_t position) {
  unknowns.emplace_back(tensor, position);
  return getAffineDimExpr(unknowns.size() - 1, tensor.getContext());
}

std::optional<SymbolicShape> KnownValues::getElements(Value tensor) {
  if (auto known = sizeLists.find(tensor); known != sizeLists.end())
    return known->second;
  if (!isSmall(tensor))
    return std::nullopt;
  if (isConstant(tensor)) {
    auto numbers = getWholeNumbers(cast<DenseElementsAttr>(getConstant(tensor)));
    return numbers ? std::optional(getAffineConstantExprs(*numbers, tensor.getContext()))
                   : std::nullopt;
  }
  if (!getElementType(tensor).isSignlessInteger())
    return std::nullopt;
  return sizeLists[tensor] =
             llvm::map_to_vector(llvm::seq(getTensorType(tensor).getNumElements()),
                                 [&](int64_t position) { return makeUnknown(tensor, position); });
}

std::optional<SymbolicShape> KnownValues::getSizes(Value tensor) {
  std::optional<SymbolicShape> elements = getElements(tensor);
  return elements && llvm::none_of(*elements, isUnknown) ? elements : std::nullopt;
}

SymbolicShape KnownValues::readSizes(Value tensor) {
  std::optional<SymbolicShape> elements = getElements(tensor);
  auto read = [&](int64_t position) {
    if (!elements)
      return algebra.readElement(tensor, position);
    auto unknown = dyn_cast<AffineDimExpr>((*elements)[position]);
    if (!unknown)
      return (*elements)[position];
    auto [origin, originPosition] = unknowns[unknown.getPosition()];
    return algebra.readElement(origin, originPosition);
  };
  return llvm::map_to_vector(llvm::seq(getTensorType(tensor).getNumElements()), read);
}

/// Numbers the elements of `sources`, and lets the interpreter show where `op` puts each.
std::optional<SymbolicShape> KnownValues::evaluateMovement(Operation *op, ValueRange sources) {
  OpBuilder builder(op->getContext());
  Type i64 = builder.getI64Type();
  SymbolicShape elements;
  SmallVector<ElementsAttr> operands;
  for (Value source : sources) {
    std::optional<SymbolicShape> sizes = getElements(source);
    if (!sizes)
      return std::nullopt;
    SmallVector<int64_t> numbers = getAxisRange(elements.size(), elements.size() + sizes->size());
    operands.push_back(DenseElementsAttr::get(getTensorType(source).clone(i64), ArrayRef(numbers)));
    elements.append(*sizes);
  }
  for (Value operand : op->getOperands().drop_front(sources.size())) {
    if (!isConstant(operand))
      return std::nullopt;
    operands.push_back(getConstant(operand));
  }

  Block scratch;
  Operation *probe = op->clone();
  scratch.push_back(probe);
  probe->setOperands(llvm::map_to_vector(operands, [&](ElementsAttr operand) -> Value {
    return scratch.addArgument(operand.getType(), op->getLoc());
  }));
  probe->getResult(0).setType(getTensorType(op->getResult(0)).clone(i64));
  auto numbers = cast<DenseElementsAttr>(evaluate(probe, operands).front());
  return llvm::map_to_vector(numbers.getValues<int64_t>(),
                             [&](int64_t number) { return elements[number]; });
}

/// A quotient of floats is no size, but becomes one if `op` rounds it.
static DivideOp getRoundedDivision(Operation *op) {
  Value input = op->getOperand(0);
  bool truncates = isa<ConvertOp>(op) && getElementType(op->getResult(0)).isInteger(64);
  bool rounds = (truncates || isa<FloorOp, CeilingOp>(op)) && isa<FloatType>(getElementType(input));
  return rounds ? input.getDefiningOp<DivideOp>() : nullptr;
}

AffineExpr KnownValues::evaluateElement(Operation *op, ArrayRef<AffineExpr> operands) {
  AffineExpr a = operands.front(), b = operands.back(), zero = algebra.getSize(0);
  Type type = getElementType(op->getResult(0));
  bool isBoolean = type.isInteger(1);
  auto floorDivide = [&](AffineExpr dividend) {
    return b != 0 && algebra.isProvenAtMost(zero, b) ? algebra.floorDivide(dividend, b) : nullptr;
  };
  auto divide = [&]() -> AffineExpr {
    AffineExpr positivePart = isa<IntegerType>(type) ? floorDivide(algebra.max(a, zero)) : nullptr;
    return positivePart ? positivePart - floorDivide(algebra.max(-a, zero)) : nullptr;
  };
  if (!isBoolean && !holdsSizes(type))
    return nullptr;
  if (getRoundedDivision(op))
    return isa<FloorOp>(op)     ? floorDivide(a)
           : isa<CeilingOp>(op) ? floorDivide(a + b - 1)
                                : divide();
  return TypeSwitch<Operation *, AffineExpr>(op)
      .Case<FloorOp, CeilingOp, RoundOp>([&](auto) { return a; })
      .Case([&](ConvertOp) { return isBoolean ? 1 - algebra.isEqual(a, zero) : a; })
      .Case([&](NegativeOp) { return -a; })
      .Case([&](AbsOp) { return algebra.max(a, -a); })
      .Case([&](AddOp) { return a + b; })
      .Case([&](SubtractOp) { return a - b; })
      .Case([&](MultiplyOp) { return a * b; })
      .Case([&](PowerOp) { return b == 2 ? a * a : nullptr; })
      .Case([&](DivideOp) { return divide(); })
      .Case([&](FloorDivideOp) { return floorDivide(a); })
      .Case([&](MinimumOp) { return algebra.min(a, b); })
      .Case([&](MaximumOp) { return algebra.max(a, b); })
      .Case([&](EqualOp) { return algebra.isEqual(a, b); })
      .Case([&](NotEqualOp) { return 1 - algebra.isEqual(a, b); })
      .Case([&](LessOp) { return algebra.isLess(a, b); })
      .Case([&](GreaterOp) { return algebra.isLess(b, a); })
      .Case([&](LessEqOp) { return 1 - algebra.isLess(b, a); })
      .Case([&](GreaterEqOp) { return 1 - algebra.isLess(a, b); })
      .Case([&](NotOp) { return algebra.isEqual(a, zero); })
      .Case([&](AndOp) { return isBoolean ? algebra.min(a, b) : nullptr; })
      .Case([&](OrOp) { return isBoolean ? algebra.max(a, b) : nullptr; })
      .Case([&](SelectOp) { return a * operands[1] + (1 - a) * b; })
      .Default(AffineExpr());
}

std::optional<SymbolicShape> KnownValues::evaluateElementwise(Operation *op) {
  // Such a constant stands for "no limit", and arithmetic on it would overflow.
  auto isHuge = [](AffineExpr size) {
    return std::abs(double(getStaticSize(size).value_or(0))) > kMaxElementCount;
  };
  SmallVector<SymbolicShape> lists;
  DivideOp division = getRoundedDivision(op);
  Operation *arithmetic = division ? division : op;
  for (Value operand : arithmetic->getOperands()) {
    std::optional<SymbolicShape> sizes = getElements(operand);
    if (!sizes || (!isa<ConvertOp>(arithmetic) && llvm::any_of(*sizes, isHuge)))
      return std::nullopt;
    lists.push_back(*sizes);
  }
  Type type = getElementType(op->getResult(0));
  SymbolicShape result;
  for (size_t position : llvm::seq(lists.front().size())) {
    auto operands =
        llvm::map_to_vector(lists, [&](const SymbolicShape &list) { return list[position]; });
    AffineExpr size;
    if (llvm::none_of(operands, isUnknown))
      size = evaluateElement(op, operands);
    else if (isa<ConvertOp>(op) && !division && type.isSignlessInteger(64))
      size = operands.front();
    else if (isa<SelectOp>(op) && getStaticSize(operands.front()))
      size = operands[operands.front() != 0 ? 1 : 2];
    if (!size && !type.isSignlessInteger())
      return std::nullopt;
    result.push_back(size ? SymbolicShapes::normalize(size)
                          : makeUnknown(op->getResult(0), position));
  }
  return result;
}

void KnownValues::visit(Operation *op) {
  Value result = op->getResult(0);
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    constants[result] = constant.getValue();
    return;
  }
  if (isa<ShapeRulesOpInterface>(op) && !isa<DecomposableOpInterface>(op) &&
      hasAtMost(result, kMaxEvaluatedElementCount) &&
      llvm::all_of(op->getOperands(), [&](Value operand) { return isConstant(operand); })) {
    for (Value value : op->getResults())
      constants[value] = nullptr;
    order.try_emplace(op, order.size());
    return;
  }
  if (!isSmall(result))
    return;

  std::optional<SymbolicShape> sizes;
  if (op->hasTrait<Elementwise>()) {
    sizes = evaluateElementwise(op);
  } else if (isa<ConcatOp>(op)) {
    sizes = evaluateMovement(op, op->getOperands());
  } else if (op->hasTrait<Rearranges>() || isa<GatherOp>(op)) {
    sizes = evaluateMovement(op, op->getOperands().take_front());
  } else if (isa<ProductOp>(op) && getRank(result) == 0) {
    if (std::optional<SymbolicShape> factors = getSizes(op->getOperand(0)))
      sizes = {{SymbolicShapes::normalize(getElementCount(*factors, op->getContext()))}};
  }
  if (sizes)
    setSizes(result, *sizes);
}
