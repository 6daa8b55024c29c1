//===- Node.cpp - One nGraph node as it is read ---------------------------===//

#include "Node.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

int64_t Node::getInputRank(unsigned position) const {
  if (std::optional<int64_t> rank = getKnownRank(inputs[position]))
    return *rank;
  refuse("input " + Twine(position) + " must have a known rank");
}

Integers Node::getConstantInput(unsigned position) const {
  constexpr int64_t kMaxCount = 32;
  DenseIntElementsAttr elements;
  if (!matchPattern(inputs[position], m_Constant(&elements)) || elements.size() > kMaxCount)
    refuse("input " + Twine(position) + " must be a Constant of at most " + Twine(kMaxCount) +
           " integers");
  bool isUnsigned = elements.getElementType().isUnsignedInteger();
  return llvm::map_to_vector(elements, [&](const APInt &value) -> int64_t {
    return isUnsigned ? value.getLimitedValue(INT64_MAX) : value.getSExtValue();
  });
}

int64_t Node::getIntegerOrInput(StringRef key, unsigned position) const {
  if (position >= inputs.size())
    return getInteger(key);
  Integers values = getConstantInput(position);
  if (values.size() != 1)
    refuse("input " + Twine(position) + " must have one element, but has " + Twine(values.size()));
  return values.front();
}

Integers Node::getAxes(StringRef key, unsigned position) const {
  Integers axes;
  if (position >= inputs.size())
    axes = getIntegers(key);
  else
    for (int64_t axis : getConstantInput(position))
      axes.push_back(normalizeAxis(axis));
  llvm::sort(axes);
  axes.erase(llvm::unique(axes), axes.end());
  return axes;
}

int64_t Node::normalizeAxis(int64_t axis) const {
  return axis < 0 && axis >= -getInputRank(0) ? axis + getInputRank(0) : axis;
}

func::FuncOp Node::getFunction(StringRef key) const {
  auto found = file.functions.find(getString(key));
  if (found == file.functions.end())
    refuse("no earlier function is named '" + getString(key) + "'");
  return *found->second;
}

Value Node::broadcastTo(Value tensor, ArrayRef<OpFoldResult> shape, int64_t firstAxis) {
  Integers keptAxes;
  Sizes keptSizes;
  for (auto [index, size] : llvm::enumerate(ng::getTensorType(tensor).getShape())) {
    size_t axis = firstAxis + index;
    if (size == 1 && (axis >= shape.size() || !isOneInteger(shape[axis])))
      continue;
    if (axis >= shape.size())
      refuse("cannot broadcast from axis " + Twine(firstAxis) + " to rank " + Twine(shape.size()));
    keptAxes.push_back(axis);
    keptSizes.push_back(builder.getSize(tensor, index));
  }
  if (int64_t(keptAxes.size()) != getRank(tensor))
    tensor = builder.reshape(tensor, keptSizes);
  if (keptAxes.size() == shape.size())
    return tensor;
  auto [constants, values] = decomposeMixedValues(shape);
  return make<BroadcastOp>(tensor, values, constants, getOtherAxes(shape.size(), keptAxes));
}

Value Node::broadcastScalar(Value scalar, Value like) {
  scalar = getKnownRank(scalar) == 0 ? scalar : make<ReshapeOp>(scalar, ValueRange(), Integers());
  return make<BroadcastLikeOp>(scalar, like, Integers());
}

TensorType ngraph::getDeclaredType(const Fields &node, MLIRContext *context) {
  bool isWrapped = !node.has("element_type") && node.has("value_type");
  Fields type = isWrapped ? node.getObject("value_type") : node;
  return type.getTensorType("shape", type.getElementType("element_type", context));
}

Operation *ngraph::getScalarOp(const Node &node, StringRef key) {
  Block &body = node.getFunction(key).front();
  Operation *op = &body.front();
  if (body.getNumArguments() != 2 || body.getOperations().size() != 2 ||
      !llvm::equal(body.back().getOperands(), op->getResults()) ||
      !std::is_permutation(op->operand_begin(), op->operand_end(), body.args_begin(),
                           body.args_end()))
    refuse("the function '" + node.getString(key) + "' must be one op on two parameters");
  return op;
}
