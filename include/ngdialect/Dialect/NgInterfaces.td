//===- NgInterfaces.td - How passes see ng ops ----------------------------===//

#ifndef NGDIALECT_DIALECT_NGINTERFACES_TD
#define NGDIALECT_DIALECT_NGINTERFACES_TD

include "mlir/IR/OpBase.td"

let cppNamespace = "::mlir::ng" in {

def Ng_ShapeRulesOpInterface : OpInterface<"ShapeRulesOpInterface"> {
  let description = [{
    An op that states its result shapes, and what it requires of its operands, in terms of symbolic
    sizes. Type inference, verification, shape reification, the symbolic shape analysis and the
    checks at run time all come from that one statement.
  }];
  let methods = [
    InterfaceMethod<"Adds one result to `rules` for each of the op's, or fails with an error in it.",
      "::llvm::LogicalResult", "stateShapeRules", (ins "::mlir::ng::ShapeRules &":$rules)>
  ];
}

def Ng_DecomposableOpInterface : OpInterface<"DecomposableOpInterface"> {
  let description = [{
    A composite op, which is defined by its expansion into simpler ones.
  }];
  let methods = [
    InterfaceMethod<[{
      Builds the values of the results, and leaves the op alone. All operands are ranked. The new
      ops may be composite too. Call `ng::decompose` instead, which handles narrow floats.
    }], "::llvm::SmallVector<::mlir::Value>", "expand", (ins "::mlir::ng::GraphBuilder &":$builder)>
  ];
}

def Ng_ReductionOpInterface : OpInterface<"ReductionOpInterface"> {
  let description = [{
    An op that combines the elements of its only operand along some axes, and removes those axes.
  }];
  let methods = [
    InterfaceMethod<"The axes that are removed.", "::llvm::ArrayRef<int64_t>", "getAxes">,
    InterfaceMethod<"How elements are combined.", "::mlir::ng::Combiner", "getCombiner">
  ];
}

def Ng_PoolOpInterface : OpInterface<"PoolOpInterface"> {
  let description = [{
    An op that reduces each position of a window over all axes of its only operand to one element.
  }];
  let methods = [
    InterfaceMethod<"The window's size along each axis.", "::llvm::ArrayRef<int64_t>", "getSizes">,
    InterfaceMethod<"How the window moves.", "::mlir::ng::WindowAttr", "getWindow">
  ];
}

} // cppNamespace

#endif // NGDIALECT_DIALECT_NGINTERFACES_TD
