//===- Primitive.cpp - Evaluating one primitive op ------------------------===//

#include "Primitive.h"

#include "ngdialect/Interpreter/Interpreter.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::ng;

static const KernelTable &getKernels() {
  static const KernelTable table = [] {
    KernelTable table;
    addAccumulationKernels(table);
    addElementwiseKernels(table);
    addMovementKernels(table);
    addReductionKernels(table);
    addWindowKernels(table);
    return table;
  }();
  return table;
}

std::optional<Primitive> Primitive::find(Operation *op) {
  const Kernel *kernel = getKernels().lookup(op);
  if (!kernel || !hasRankedOperands(op))
    return std::nullopt;
  Primitive primitive(op, *kernel);
  if (failed(primitive.rules.read(op)))
    return std::nullopt;
  return primitive;
}

namespace {
/// Works out the sizes in an op's shape rules from its operands.
class SizeEvaluator {
public:
  SizeEvaluator(Operation *op, const ShapeRules &rules, ArrayRef<Datum> operands) {
    for (auto [value, axis] : rules.getSources()) {
      const Datum &operand = operands[llvm::find(op->getOperands(), value).getIndex()];
      symbols.push_back(axis ? std::get<Tensor>(operand).getShape()[*axis] : getIndex(operand));
    }
  }

  int64_t operator()(AffineExpr size) {
    if (std::optional<int64_t> constant = getStaticSize(size))
      return *constant;
    if (auto symbol = dyn_cast<AffineSymbolExpr>(size))
      return symbols[symbol.getPosition()];
    auto binary = cast<AffineBinaryOpExpr>(size);
    int64_t lhs = (*this)(binary.getLHS()), rhs = (*this)(binary.getRHS()), result = 0;
    // As in buildSize, a divisor is the size of something that may be empty.
    int64_t divisor = std::max<int64_t>(rhs, 1);
    switch (size.getKind()) {
    case AffineExprKind::Add:
      hasOverflowed |= llvm::AddOverflow(lhs, rhs, result);
      return result;
    case AffineExprKind::Mul:
      hasOverflowed |= llvm::MulOverflow(lhs, rhs, result);
      return result;
    case AffineExprKind::CeilDiv:
      return llvm::divideCeilSigned(lhs, divisor);
    case AffineExprKind::FloorDiv:
      return llvm::divideFloorSigned(lhs, divisor);
    default:
      return llvm::mod(lhs, divisor);
    }
  }

  bool hasOverflowed = false;

private:
  SmallVector<int64_t> symbols;
};
} // namespace

llvm::Expected<Data> Primitive::run(Data operands) const {
  SizeEvaluator evaluate(op, rules, operands);
  for (const SizeRequirement &requirement : rules.getRequirements()) {
    int64_t lhs = evaluate(requirement.lhs), rhs = evaluate(requirement.rhs);
    if (!evaluate.hasOverflowed && !requirement.holds(lhs, rhs))
      return llvm::createStringError(formatSizeMessage(requirement.message, lhs, rhs));
  }

  KernelCall call;
  for (const ShapeRules::Result &result : rules.getResults()) {
    auto shape =
        llvm::map_to_vector(*result.shape, [&](AffineExpr size) { return evaluate(size); });
    if (evaluate.hasOverflowed)
      return llvm::createStringError("a size does not fit in 64 bits");
    call.results.emplace_back(result.elementType, shape);
  }
  for (Datum &operand : operands) {
    if (auto *tensor = std::get_if<Tensor>(&operand))
      call.tensors.push_back(std::move(*tensor));
    else
      call.indices.push_back(getIndex(operand));
  }
  if (call.getResult().getElementCount() > 0)
    (*kernel)(op, call);
  return Data(call.results.begin(), call.results.end());
}

/// Makes a constant of `result`, which shares the blob of an operand that has the same elements.
static ElementsAttr makeResult(const Tensor &result, ArrayRef<ElementsAttr> operands) {
  for (ElementsAttr operand : operands)
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(operand);
        resource && resource.getData().data() == result.getData())
      return DenseResourceElementsAttr::get(
          RankedTensorType::get(result.getShape(), result.getElementType()),
          resource.getRawHandle());
  return result.toElements();
}

FailureOr<SmallVector<ElementsAttr>> ng::evaluateOnConstants(Operation *op,
                                                             ArrayRef<ElementsAttr> operands) {
  std::optional<Primitive> primitive = Primitive::find(op);
  auto types = llvm::map_to_vector(operands, [](ElementsAttr value) { return value.getType(); });
  if (!primitive || !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
      !areCompatibleTensors(op->getOperandTypes(), types))
    return failure();
  try {
    Data values;
    for (ElementsAttr operand : operands)
      values.push_back(Tensor::fromElements(operand));
    std::optional<Data> results = llvm::expectedToStdOptional(primitive->run(std::move(values)));
    if (!results)
      return failure();
    return llvm::map_to_vector(*results, [&](const Datum &result) {
      return makeResult(std::get<Tensor>(result), operands);
    });
  } catch (const std::bad_alloc &) {
    return failure();
  }
}
