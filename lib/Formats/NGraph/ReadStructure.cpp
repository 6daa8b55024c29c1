//===- ReadStructure.cpp - Reads constants, calls and the ops with effects -===//

#include "Literals.h"
#include "Node.h"

#include "ngdialect/Dialect/Elements.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

#include <nlohmann/json.hpp>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

/// The bytes of a constant's `value`, which may be those of one element that stands for all.
static std::vector<char> parseValue(const Node &node, RankedTensorType type) {
  ArrayRef<Json> literals = node.getArray("value");
  if (literals.size() != 1 && int64_t(literals.size()) != type.getNumElements())
    refuse(llvm::formatv("a {0} has {1} elements, but 'value' has {2}", type, type.getNumElements(),
                         literals.size()));
  int64_t size = getElementByteCount(type.getElementType());
  std::vector<char> bytes(literals.size() * size);
  for (auto [position, literal] : llvm::enumerate(literals)) {
    if (!literal.is_string() && !literal.is_number())
      refuse("each of 'value' must be a string that holds a number");
    parseElement(literal.is_string() ? literal.get<std::string>() : literal.dump(),
                 type.getElementType(), &bytes[position * size]);
  }
  return bytes;
}

/// The bytes of a constant's record in the archive.
static std::vector<char> readRecord(const Node &node, RankedTensorType type) {
  auto record = node.file.records.find(node.getString("name"));
  if (record == node.file.records.end())
    refuse("the Constant has no 'value', and no cpio record holds its data");
  std::vector<char> bytes(record->second.begin(), record->second.end());
  if (int64_t(bytes.size()) != getByteCount(type))
    refuse(llvm::formatv("a {0} takes {1} bytes, but the cpio record holds {2}", type,
                         getByteCount(type), bytes.size()));
  int64_t size = getElementByteCount(type.getElementType());
  if (node.file.byteOrder != llvm::endianness::native)
    for (auto element = bytes.begin(); element != bytes.end(); element += size)
      std::reverse(element, element + size);
  if (type.getElementType().isInteger(1))
    llvm::transform(bytes, bytes.begin(), [](char byte) { return byte != 0; });
  return bytes;
}

static Outputs readConstant(Node &node) {
  auto type = dyn_cast<RankedTensorType>(getDeclaredType(node, node.builder.getContext()));
  if (!type || !type.hasStaticShape())
    refuse("a Constant must have a static shape");
  std::vector<char> storage = node.has("value") ? parseValue(node, type) : readRecord(node, type);
  ArrayRef<char> bytes = type.getNumElements() > 0 ? ArrayRef(storage) : ArrayRef<char>();
  int64_t size = getElementByteCount(type.getElementType());
  if (bytes.empty() || bytes.drop_front(size) != bytes.drop_back(size))
    return node.builder.make<ConstantOp>(makeElements(type, bytes));
  auto scalar =
      cast<DenseElementsAttr>(makeElements(type.clone(Integers()), bytes.take_front(size)));
  return node.builder.make<ConstantOp>(scalar.resizeSplat(type));
}

static Outputs readScalarConstantLike(Node &node) {
  return node.make<ScalarConstantLikeOp>(node.inputs[0], node.getReal("value"));
}

/// The inputs that later releases add only repeat the keys.
static Outputs readGenerateMask(Node &node) {
  return node.make<GenerateMaskOp>(node.inputs[0], node.getIntegers("output_shape"),
                                   node.getType("type"), int64_t(node.getBits("seed")),
                                   node.getReal("probability"));
}

/// Result and GetOutputElement, whose reference to an output has been resolved already.
static Outputs readIdentity(Node &node) { return node.inputs[0]; }

static Outputs readFunctionCall(Node &node) {
  func::FuncOp callee = node.getFunction("function");
  if (!areCompatibleTensors(callee.getArgumentTypes(), ValueRange(node.inputs).getTypes()))
    refuse(llvm::formatv("the inputs do not fit the function '{0}', which is a {1}",
                         node.getString("function"), callee.getFunctionType()));
  IRMapping values;
  for (auto [argument, input] : llvm::zip_equal(callee.getArguments(), node.inputs))
    values.map(Value(argument), node.builder.castTo(input, argument.getType()));
  for (Operation &op : callee.front().without_terminator())
    node.builder.clone(op, values);
  Outputs outputs;
  for (Value result : callee.front().back().getOperands())
    outputs.push_back(values.lookup(result));
  return outputs;
}

ArrayRef<OpReader> ngraph::getStructureReaders() {
  static constexpr OpReader kReaders[] = {
      {"AllReduce", 1, readUnary<AllReduceOp>},
      {"Constant", 0, readConstant},
      {"FunctionCall", {0, kAnyCount}, readFunctionCall},
      {"GenerateMask", {1, 5}, readGenerateMask},
      {"GetOutputElement", {1, kAnyCount}, readIdentity},
      {"Result", 1, readIdentity},
      {"ScalarConstantLike", 1, readScalarConstantLike},
      {"ShapeOf", 1, readUnary<ShapeOfOp>},
      {"StopGradient", 1, readUnary<StopGradientOp>},
  };
  return kReaders;
}
