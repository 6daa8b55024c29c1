//===- ExposeNodes.cpp - Returns every node's value -----------------------===//

#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ng {
#define GEN_PASS_DEF_EXPOSENODESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct ExposeNodesPass final : ng::impl::ExposeNodesPassBase<ExposeNodesPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> function = getEntryFunction(getOperation());
    if (failed(function))
      return signalPassFailure();

    Builder builder(&getContext());
    SmallVector<Value> values;
    SmallVector<DictionaryAttr> attributes;
    for (Operation &op : function->front()) {
      if (isa<ConstantOp, tensor::EmptyOp>(op))
        continue;
      for (Value result : op.getResults()) {
        if (!isa<TensorType>(result.getType()))
          continue;
        values.push_back(result);
        attributes.push_back(builder.getDictionaryAttr(
            NamedAttribute(NgDialect::kNameAttr, builder.getStringAttr(getNodeLabel(&op)))));
      }
    }
    function->front().getTerminator()->setOperands(values);
    function->setFunctionType(
        builder.getFunctionType(function->getArgumentTypes(), ValueRange(values).getTypes()));
    function->setAllResultAttrs(attributes);
  }
};
} // namespace
