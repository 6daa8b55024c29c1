//===- GraphImporter.h - From an ONNX model to a function -----------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H
#define NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H

#include "Node.h"
#include "Tensors.h"

#include "ngdialect/Dialect/Model.h"

namespace onnx {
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

  /// What is being imported, or was when the import failed.
  Location getLocation() const { return builder.getLoc(); }
  StringRef getOpType() const { return opType; }

  OpEmitter &getEmitter() { return emitter; }
  TensorReader &getTensorReader() { return tensors; }

private:
  void importInput(const onnx::ValueInfoProto &input, func::FuncOp function);
  void importNode(onnx::NodeProto &proto);
  void enter(StringRef name, StringRef type = "");
  Value lookUp(StringRef name) const;

  GraphBuilder builder;
  OpEmitter emitter;
  TensorReader tensors;
  int64_t opset = 0;
  std::string opType;
  /// Null for an output that its node's conversion does not provide.
  llvm::StringMap<Value> values;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_GRAPHIMPORTER_H
