//===- Scalars.cpp - Ops on scalars, and between scalars and tensors ------===//

#include "Scalars.h"

#include "Numbers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;
using llvm::createStringError;
using llvm::Expected;

static Expected<Data> evaluateConstant(Operation *op, ArrayRef<Datum>) {
  Attribute value;
  matchPattern(op, m_Constant(&value));
  if (auto elements = dyn_cast<ElementsAttr>(value))
    return Data{Tensor::fromElements(elements)};
  return Data{value};
}

static Expected<Data> evaluateCheckSize(Operation *op, ArrayRef<Datum> operands) {
  auto check = cast<CheckSizeOp>(op);
  int64_t lhs = getIndex(operands[0]), rhs = getIndex(operands[1]);
  if (!SizeRequirement{.atMost = check.getAtMost()}.holds(lhs, rhs))
    return createStringError(formatSizeMessage(check.getMessage(), lhs, rhs));
  return Data();
}

static Expected<Data> evaluateDim(Operation *op, ArrayRef<Datum> operands) {
  const auto &tensor = std::get<Tensor>(operands[0]);
  int64_t axis = getIndex(operands[1]);
  if (axis < 0 || axis >= tensor.getRank())
    return createStringError("axis " + Twine(axis) + " is out of range for rank " +
                             Twine(tensor.getRank()));
  return Data{Builder(op->getContext()).getIndexAttr(tensor.getShape()[axis])};
}

static Expected<Data> evaluateEmpty(Operation *op, ArrayRef<Datum> operands) {
  RankedTensorType type = cast<tensor::EmptyOp>(op).getType();
  SmallVector<int64_t> shape =
      resolveList(type.getShape(), llvm::map_to_vector(operands, getIndex));
  for (int64_t size : shape)
    if (size < 0)
      return createStringError("a tensor cannot have size " + Twine(size));
  // Zeros, so that even a model that reads them gives the same answer each time.
  Tensor result(type.getElementType(), shape);
  std::fill_n(result.getData(), result.getBytes().size(), 0);
  return Data{result};
}

static Expected<Data> evaluateCast(Operation *op, ArrayRef<Datum> operands) {
  ArrayRef<int64_t> shape = std::get<Tensor>(operands[0]).getShape();
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  for (const auto &[axis, declared, size] : llvm::enumerate(type.getShape(), shape))
    if (ShapedType::isStatic(declared) && declared != size)
      return createStringError("axis " + Twine(axis) + " must have size " + Twine(declared) +
                               ", but has size " + Twine(size));
  return Data(operands);
}

static Expected<Data> evaluateExtract(Operation *, ArrayRef<Datum> operands) {
  const auto &tensor = std::get<Tensor>(operands[0]);
  int64_t position = 0;
  for (auto [size, operand] : llvm::zip_equal(tensor.getShape(), operands.drop_front())) {
    int64_t index = getIndex(operand);
    if (index < 0 || index >= size)
      return createStringError("index " + Twine(index) + " is out of range for an axis of size " +
                               Twine(size));
    position = position * size + index;
  }
  Type type = tensor.getElementType();
  if (isa<FloatType>(type))
    return Data{FloatAttr::get(type, Chunk<double>(tensor, position, 1).front())};
  APInt bits(64, Chunk<uint64_t>(tensor, position, 1).front());
  return Data{IntegerAttr::get(type, bits.trunc(type.getIntOrFloatBitWidth()))};
}

static Expected<Data> evaluateFromElements(Operation *op, ArrayRef<Datum> operands) {
  RankedTensorType type = cast<tensor::FromElementsOp>(op).getType();
  Tensor result(type.getElementType(), type.getShape());
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (auto real = dyn_cast<FloatAttr>(std::get<Attribute>(operand)))
      store<double>(result, position, real.getValueAsDouble());
    else
      store<int64_t>(result, position, getIndex(operand));
  }
  return Data{result};
}

static Expected<Data> evaluateChoice(Operation *, ArrayRef<Datum> operands) {
  return Data{operands[getIndex(operands[0]) ? 1 : 2]};
}

/// Upstream folds a truncation only if it is exact.
static Expected<Data> evaluateTruncF(Operation *op, ArrayRef<Datum> operands) {
  double value = cast<FloatAttr>(std::get<Attribute>(operands[0])).getValueAsDouble();
  return Data{FloatAttr::get(op->getResult(0).getType(), value)};
}

static Expected<Data> evaluateByFolding(Operation *op, ArrayRef<Datum> operands) {
  // A folder may change its op or look at the producers, so it gets a copy that stands alone.
  Block scratch;
  for (Type type : op->getOperandTypes())
    scratch.addArgument(type, op->getLoc());
  scratch.push_back(Operation::create(op->getLoc(), op->getName(), op->getResultTypes(),
                                      scratch.getArguments(), op->getRawDictionaryAttrs(),
                                      op->getPropertiesStorage(), /*successors=*/{},
                                      /*numRegions=*/0));
  auto values =
      llvm::map_to_vector(operands, [](Datum datum) { return std::get<Attribute>(datum); });
  SmallVector<OpFoldResult> folded;
  (void)scratch.front().fold(values, folded);

  Data results;
  for (OpFoldResult result : folded) {
    auto operand = dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(result));
    Attribute value = operand ? values[operand.getArgNumber()] : dyn_cast<Attribute>(result);
    if (isa_and_present<IntegerAttr, FloatAttr>(value))
      results.push_back(value);
  }
  if (results.size() != op->getNumResults())
    return createStringError(llvm::formatv("{0} has no value for the operands {1}", op->getName(),
                                           llvm::iterator_range(values)));
  return results;
}

Evaluator ng::findScalarEvaluator(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  bool isOnScalars = op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
                     llvm::all_of(op->getOperandTypes(), isScalar) &&
                     llvm::all_of(op->getResultTypes(), isScalar);
  return TypeSwitch<Operation *, Evaluator>(op)
      .Case<ConstantOp, arith::ConstantOp>([](auto) { return evaluateConstant; })
      .Case([](CheckSizeOp) { return evaluateCheckSize; })
      .Case([](tensor::DimOp) { return evaluateDim; })
      .Case([](tensor::EmptyOp) { return evaluateEmpty; })
      .Case([](tensor::CastOp) { return evaluateCast; })
      .Case([](tensor::ExtractOp) { return evaluateExtract; })
      .Case([](tensor::FromElementsOp) { return evaluateFromElements; })
      .Case([](arith::SelectOp op) {
        return op.getCondition().getType().isInteger(1) ? evaluateChoice : nullptr;
      })
      .Case([&](arith::TruncFOp) { return isOnScalars ? evaluateTruncF : nullptr; })
      .Default(isOnScalars ? evaluateByFolding : nullptr);
}
