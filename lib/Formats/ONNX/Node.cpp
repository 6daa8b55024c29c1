//===- Node.cpp - An ONNX node, as a conversion sees it -------------------===//

#include "Node.h"

#include "GraphImporter.h"

#include <onnx/defs/schema.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

int64_t Node::getVersion() const { return schema.since_version(); }

int64_t Node::getNumber() const { return importer.getNodeCount(); }
StringRef Node::getProducer() const { return importer.getProducer(); }

Value Node::getAnyInput(size_t position) const {
  if (position >= inputs.size())
    return nullptr;
  readInputs.insert(position);
  return inputs[position];
}

Value Node::getOptionalInput(size_t position) const {
  Value input = getAnyInput(position);
  require(!input || isa<TensorType>(input.getType()), "input {0} must be a tensor", position);
  return input;
}

Value Node::getInput(size_t position) const {
  Value input = getOptionalInput(position);
  require(bool(input), "input {0} is missing", position);
  return input;
}

Value Node::getInput(size_t position, int64_t minRank) const {
  Value input = getInput(position);
  require(getRank(input) >= minRank, "input {0} needs a rank of at least {1}, but has rank {2}",
          position, minRank, getRank(input));
  return input;
}

Values Node::getInputs(size_t first) const {
  return llvm::map_to_vector(llvm::seq(first, std::max(first, inputs.size())),
                             [&](size_t position) { return getInput(position); });
}

size_t Node::getOutputCount() const { return proto.output_size(); }

onnx::AttributeProto *Node::find(StringRef attribute) const {
  readAttributes.insert(attribute);
  for (onnx::AttributeProto &candidate : *proto.mutable_attribute())
    if (candidate.name() == attribute)
      return &candidate;
  return nullptr;
}

const onnx::AttributeProto &Node::getOrDefault(StringRef attribute) const {
  if (const onnx::AttributeProto *given = find(attribute))
    return *given;
  auto declared = schema.attributes().find(attribute.str());
  return declared != schema.attributes().end() ? declared->second.default_value
                                               : onnx::AttributeProto::default_instance();
}

bool Node::has(StringRef attribute) const { return find(attribute); }
int64_t Node::getInt(StringRef attribute) const { return getOrDefault(attribute).i(); }
double Node::getFloat(StringRef attribute) const { return getOrDefault(attribute).f(); }
StringRef Node::getString(StringRef attribute) const { return getOrDefault(attribute).s(); }

int64_t Node::getInt(StringRef attribute, int64_t fallback) const {
  return has(attribute) ? getInt(attribute) : fallback;
}

double Node::getFloat(StringRef attribute, double fallback) const {
  return has(attribute) ? getFloat(attribute) : fallback;
}

int64_t Node::getCount(StringRef attribute) const {
  int64_t count = getInt(attribute);
  require(count > 0 && llvm::isInt<32>(count), "{0} cannot be {1}", attribute, count);
  return count;
}

Type Node::getType(StringRef attribute, Type fallback) const {
  int64_t code = getInt(attribute);
  return code == 0 && fallback ? fallback
                               : importElementType(code, importer.getEmitter().getContext());
}

SmallVector<int64_t> Node::getInts(StringRef attribute) const {
  return llvm::to_vector_of<int64_t>(getOrDefault(attribute).ints());
}

SmallVector<double> Node::getFloats(StringRef attribute) const {
  return llvm::to_vector_of<double>(getOrDefault(attribute).floats());
}

SmallVector<StringRef> Node::getStrings(StringRef attribute) const {
  return llvm::to_vector_of<StringRef>(getOrDefault(attribute).strings());
}

int64_t Node::getAxis(int64_t rank) const { return normalizeAxis(getInt("axis"), rank); }

SmallVector<int64_t> Node::getInts(StringRef attribute, size_t inputPosition) const {
  Value input = getOptionalInput(inputPosition);
  return input ? importer.getEmitter().readInts(input, attribute) : getInts(attribute);
}

SymbolicShape Node::getSizes(StringRef attribute, size_t inputPosition) const {
  OpEmitter &b = importer.getEmitter();
  Value input = getOptionalInput(inputPosition);
  return input ? b.readSizes(input, attribute)
               : getAffineConstantExprs(getInts(attribute), b.getContext());
}

void Node::requireAllRead() const {
  for (auto [position, input] : llvm::enumerate(inputs))
    require(!input || readInputs.contains(position), "input {0} is not supported", position);
  for (const onnx::AttributeProto &attribute : proto.attribute()) {
    bool isOff =
        (attribute.has_i() || attribute.has_f()) && attribute.i() == 0 && attribute.f() == 0;
    require(isOff || readAttributes.contains(attribute.name()), "{0} is not supported",
            attribute.name());
  }
}

Values Node::inlineDefinition() {
  Values tensors = llvm::map_to_vector(llvm::seq(inputs.size()),
                                       [&](size_t position) { return getOptionalInput(position); });
  return importer.importDefinition(schema, proto, tensors);
}

ElementsAttr Node::takeTensor(StringRef attribute) {
  return importer.getTensorReader().take(*find(attribute)->mutable_t());
}

Values Node::inlineGraph(StringRef attribute, ValueRange arguments) {
  return importer.importSubgraph(find(attribute)->g(), arguments);
}

int64_t onnx_import::normalizeAxis(int64_t axis, int64_t rank) {
  require(-rank <= axis && axis < rank, "axis {0} is out of range for rank {1}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

SmallVector<int64_t> onnx_import::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  SetVector<int64_t> distinct;
  for (int64_t axis : axes)
    require(distinct.insert(normalizeAxis(axis, rank)), "axis {0} is given twice", axis);
  return distinct.takeVector();
}

SmallVector<int64_t> onnx_import::sortAxes(ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<int64_t> sorted = normalizeAxes(axes, rank);
  llvm::sort(sorted);
  return sorted;
}
