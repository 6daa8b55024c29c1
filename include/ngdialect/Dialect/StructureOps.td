//===- StructureOps.td - Constants, regions and effects -------------------===//

#ifndef NGDIALECT_DIALECT_STRUCTUREOPS_TD
#define NGDIALECT_DIALECT_STRUCTUREOPS_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "ngdialect/Dialect/NgOpBase.td"

def Ng_ConstantOp : Ng_Op<"constant", [ConstantLike, Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor that is known at compile time";
  let description = [{
    The value is `dense`, or for weights a `dense_resource`, which holds one byte for each boolean.
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs StaticShapeTensorOf<[Ng_Element]>:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Ng_ScalarConstantLikeOp : Ng_PureOp<"scalar_constant_like", [Ng_Composite]> {
  let summary = "A scalar with the element type of another tensor";
  let arguments = (ins Ng_Tensor:$input, Ng_RealAttr:$value);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$input `,` $value" # unaryTypes;
}

def Ng_ShapeOfOp : Ng_PureOp<"shape_of", [Ng_Composite]> {
  let summary = "The dimensions of a tensor";
  let arguments = (ins Ng_Tensor:$input);
  let results = (outs TensorOf<[UI64]>:$result);
  let assemblyFormat = "$input" # unaryTypes;
}

def Ng_AllReduceOp : Ng_TensorOp<"all_reduce", [Ng_Composite, MemoryEffects<[MemRead, MemWrite]>],
                                 "inferElementwise(op.getOperands(), rules)"> {
  let summary = "The sum over all processes";
  let description = "A model runs as one process, in which this is the identity.";
  let arguments = (ins Ng_FloatTensor:$input);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = "$input attr-dict `:` custom<SharedType>(type($input), type($result))";
}

def Ng_CallIndexOp : Ng_Op<"call_index", [MemoryEffects<[MemRead]>]> {
  let summary = "How many times the context has run the model before";
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

def Ng_GenerateMaskOp : Ng_TensorOp<"generate_mask",
                                    [Ng_Composite, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "A random mask for dropout";
  let description = [{
    If the scalar `training` is zero, every element is 1. Otherwise each is 1 with the given
    probability, and else 0. An element depends only on the seed, its position and `ng.call_index`,
    so each call draws a new mask, and all back ends draw the same one.
  }];
  let arguments = (ins Ng_Tensor:$training, DenseI64ArrayAttr:$shape, TypeAttr:$element_type,
    Ng_IntAttr:$seed, Ng_RealAttr:$probability);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = [{
    $training $shape `seed` $seed `probability` $probability attr-dict `:` type($training) `->`
    custom<TypeOfElements>(type($result), $element_type)
  }];
}

def Ng_CheckSizeOp : Ng_Op<"check_size", [MemoryEffects<[MemWrite]>]> {
  let summary = "Stops the model unless two sizes are equal or in order";
  let description = [{
    Requires `lhs == rhs`, or with `at_most`, `lhs <= rhs`. The message has a `{}` for each value.
  }];
  let arguments = (ins Index:$lhs, Index:$rhs, StrAttr:$message, UnitAttr:$at_most);
  let assemblyFormat = "$lhs `,` (`at_most` $at_most^)? $rhs `,` $message attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Ng_FusionOp : Ng_Op<"fusion", [IsolatedFromAbove, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "A group of ops that becomes one kernel";
  let description = [{
    The body's arguments are the operands, and it yields the results. `library` names the library
    that runs the group; without it, the kernel is generated.

    ```mlir
    %y = ng.fusion(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%lhs: tensor<4xf32>, %rhs: tensor<4xf32>):
      %sum = ng.add %lhs, %rhs : tensor<4xf32>
      %positive = ng.relu %sum : tensor<4xf32>
      ng.yield %positive : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Ng_Tensor, Index]>>:$inputs,
    OptionalAttr<StrAttr>:$library);
  let results = (outs Variadic<Ng_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `(` $inputs `)` (`library` $library^)? attr-dict `:` functional-type($inputs, $results) $region
  }];
  let extraClassDeclaration = [{
    /// The values in the body that become the results.
    ::mlir::OperandRange getYieldedValues() { return getBody()->getTerminator()->getOperands(); }
    /// Replaces the fusion by the ops in it.
    void dissolve(::mlir::RewriterBase &rewriter);
  }];
  let hasRegionVerifier = 1;
}

def Ng_YieldOp : Ng_Op<"yield", [Pure, Terminator, HasParent<"FusionOp">]> {
  let summary = "Gives the results of a fusion";
  let arguments = (ins Variadic<Ng_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // NGDIALECT_DIALECT_STRUCTUREOPS_TD
