//===- Writer.h - The nodes of an nGraph function as they are written -----===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_WRITER_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_WRITER_H

#include "Fields.h"

#include "ngdialect/Dialect/NgDialect.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <nlohmann/json.hpp>

namespace mlir::ng::ngraph {

/// The node that an op is written as.
struct NodeForm {
  StringRef op;
  Json attributes = Json::object();
  /// The inputs, if they are not the op's operands.
  std::optional<SmallVector<Value>> inputs;
  /// One more input, or null.
  ElementsAttr constantInput;
};

/// The node for any op but a constant, or nothing if no single node means the same.
std::optional<NodeForm> getNodeForm(Operation *op);

/// Whether a window passes through the first two axes unchanged, as those of nGraph's pools do.
bool isSpatialPool(ArrayRef<int64_t> sizes, WindowAttr window);

/// A partial shape.
Json getShapeJson(TensorType type);

/// Rewrites the body of `function` until each op is a constant or has a NodeForm. Otherwise reports
/// an error and throws FormatError.
void legalize(func::FuncOp function);

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_WRITER_H
