//===- Node.h - An ONNX node, as a conversion sees it ---------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_NODE_H
#define NGDIALECT_LIB_FORMATS_ONNX_NODE_H

#include "OpEmitter.h"

#include "llvm/ADT/StringSet.h"

namespace onnx {
class AttributeProto;
class NodeProto;
class OpSchema;
} // namespace onnx

namespace mlir::ng::onnx_import {

class GraphImporter;

using Values = SmallVector<Value>;

/// A node that agrees with its op's schema: it has the inputs and attributes that are required, and
/// no unknown ones. An absent attribute reads as the default of the model's opset, or if that has
/// none, as zero or empty. An op that libonnx does not know has an empty schema, and is unchecked.
class Node {
public:
  Node(onnx::NodeProto &proto, const onnx::OpSchema &schema, Values inputs, GraphImporter &importer)
      : proto(proto), schema(schema), inputs(std::move(inputs)), importer(importer) {}

  /// The opset in which the op got the meaning that it has in this model.
  int64_t getVersion() const;
  /// Differs from that of every other node, even of the same one in another call of its function.
  int64_t getNumber() const;
  /// The name of the program that wrote the model.
  StringRef getProducer() const;

  Value getInput(size_t position) const;
  /// An input that has at least `minRank` axes.
  Value getInput(size_t position, int64_t minRank) const;
  /// Null if the input is omitted.
  Value getOptionalInput(size_t position) const;
  /// The same, but it may be a sequence.
  Value getAnyInput(size_t position) const;
  /// The inputs from `first` on, none of which is optional.
  Values getInputs(size_t first = 0) const;
  size_t getOutputCount() const;

  bool has(StringRef attribute) const;
  int64_t getInt(StringRef attribute) const;
  double getFloat(StringRef attribute) const;
  int64_t getInt(StringRef attribute, int64_t fallback) const;
  double getFloat(StringRef attribute, double fallback) const;
  /// An integer that must be positive.
  int64_t getCount(StringRef attribute) const;
  /// An element type, or `fallback` if the attribute names none.
  Type getType(StringRef attribute, Type fallback = nullptr) const;
  StringRef getString(StringRef attribute) const;
  SmallVector<int64_t> getInts(StringRef attribute) const;
  SmallVector<double> getFloats(StringRef attribute) const;
  SmallVector<StringRef> getStrings(StringRef attribute) const;
  /// The attribute `axis`, counted from the front.
  int64_t getAxis(int64_t rank) const;
  /// A list that early opsets have as an attribute, and later ones as a constant input.
  SmallVector<int64_t> getInts(StringRef attribute, size_t inputPosition) const;
  /// The same for sizes, which as an input need not be constant.
  SymbolicShape getSizes(StringRef attribute, size_t inputPosition = -1) const;

  /// Says that an attribute has no bearing on the result.
  void ignore(StringRef attribute) const { readAttributes.insert(attribute); }
  /// Refuses the inputs that nothing has asked for, and such attributes unless they are 0.
  void requireAllRead() const;

  /// Moves the tensor out of an attribute.
  ElementsAttr takeTensor(StringRef attribute);
  /// Imports the graph in an attribute at the insertion point, and returns its outputs.
  Values inlineGraph(StringRef attribute, ValueRange arguments = {});
  /// The same for the function that defines the op.
  Values inlineDefinition();

private:
  onnx::AttributeProto *find(StringRef attribute) const;
  const onnx::AttributeProto &getOrDefault(StringRef attribute) const;

  onnx::NodeProto &proto;
  const onnx::OpSchema &schema;
  Values inputs;
  GraphImporter &importer;
  mutable llvm::StringSet<> readAttributes;
  mutable llvm::SmallDenseSet<int> readInputs;
};

/// Counts an axis from the front.
int64_t normalizeAxis(int64_t axis, int64_t rank);
/// Counts distinct axes from the front, and keeps their order.
SmallVector<int64_t> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank);
/// The same in ascending order.
SmallVector<int64_t> sortAxes(ArrayRef<int64_t> axes, int64_t rank);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_NODE_H
