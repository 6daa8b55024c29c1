//===- GraphImporter.h - From an ONNX model to a function -----------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H
#define NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H

#include "Node.h"
#include "Tensors.h"

#include "ngdialect/Dialect/Model.h"

#include <set>

namespace onnx {
class FunctionProto;
class GraphProto;
class ModelProto;
class ValueInfoProto;
} // namespace onnx

namespace mlir::ng::onnx_import {

class GraphImporter {
public:
  GraphImporter(StringRef path, MLIRContext *context)
      : builder(UnknownLoc::get(context), context), emitter(builder), tensors(path, context) {}

  /// Fills `module`, and takes the weights out of `model`.
  void importModel(onnx::ModelProto &model, ModuleOp module);
  /// Appends the initializers and nodes of a graph, and returns its outputs.
  Values importBody(onnx::GraphProto &graph);

  /// The same for a graph within a node, which sees the names around it, and can be imported again.
  Values importSubgraph(onnx::GraphProto graph, ValueRange arguments);

  /// Imports the function that libonnx defines an op by, in place of `call`.
  Values importDefinition(const onnx::OpSchema &schema, const onnx::NodeProto &call,
                          ArrayRef<Value> inputs);

  /// What is being imported, or was when the import failed.
  Location getLocation() const { return builder.getLoc(); }
  StringRef getOpType() const { return opType; }

  int64_t getNodeCount() const { return nodeCount; }
  StringRef getProducer() const { return producer; }

  OpEmitter &getEmitter() { return emitter; }
  TensorReader &getTensorReader() { return tensors; }

private:
  void importInput(const onnx::ValueInfoProto &input, func::FuncOp function);
  void collectUnsupportedOps(const onnx::NodeProto &node, std::set<std::string> &names,
                             SetVector<const onnx::FunctionProto *> &called) const;
  void requireSupportedOps(const onnx::GraphProto &graph) const;
  void addOpset(StringRef domain, int64_t version);
  const onnx::FunctionProto *findFunction(const onnx::NodeProto &node) const;
  /// Null for an op that libonnx does not know.
  const onnx::OpSchema *findSchema(const onnx::NodeProto &node) const;
  void importNode(onnx::NodeProto &proto);
  Values importOp(onnx::NodeProto &proto, Values inputs);
  Values importCall(onnx::FunctionProto function, const onnx::NodeProto &call,
                    ArrayRef<Value> inputs);
  void enter(StringRef name, StringRef type = "");
  Value lookUp(StringRef name) const;

  GraphBuilder builder;
  OpEmitter emitter;
  TensorReader tensors;
  std::string producer;
  /// By domain, which is empty for the standard one.
  llvm::StringMap<int64_t> opsets;
  /// By domain, name and overload.
  std::map<std::array<std::string, 3>, const onnx::FunctionProto *> functions;
  int64_t nodeCount = 0;
  size_t callDepth = 0;
  /// The names of the calls that lead to the current node, each with a slash after it.
  std::string callPath;
  /// The nodes of a standard op's definition go by the name of the model's own node.
  bool isInDefinition = false;
  std::string opType;
  /// Null for an output that its node's conversion does not provide.
  llvm::StringMap<Value> values;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H
