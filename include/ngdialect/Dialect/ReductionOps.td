//===- ReductionOps.td - Ops that combine or rank elements ----------------===//

#ifndef NGDIALECT_DIALECT_REDUCTIONOPS_TD
#define NGDIALECT_DIALECT_REDUCTIONOPS_TD

include "ngdialect/Dialect/NgOpBase.td"

class Ng_ReductionOp<string mnemonic, string combiner, Type type, string meaning>
    : Ng_PureOp<mnemonic, [Ng_ReductionOpInterface],
                "inferReduction(op.getInput(), op.getAxes(), rules)"> {
  let summary = meaning;
  let description = [{
    `axes` are in ascending order, and are removed. With none, this is the identity. Elements may be
    combined in any order.
  }];
  let arguments = (ins type:$input, DenseI64ArrayAttr:$axes);
  let results = (outs type:$result);
  let assemblyFormat = "$input `axes` $axes" # unaryTypes;
  let extraDeclarations = "Combiner getCombiner() { return Combiner::" # combiner # "; }";
  let extraClassDefinition = [{
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) {
      return getAxes().empty() && getInput().getType() == getType() ? getInput() : nullptr;
    }
  }];
  let hasFolder = 1;
}

def Ng_SumOp : Ng_ReductionOp<"sum", "Sum", Ng_NumberTensor, "The sum, or 0">;
def Ng_ProductOp : Ng_ReductionOp<"product", "Product", Ng_NumberTensor, "The product, or 1">;
def Ng_MaxOp : Ng_ReductionOp<"max", "Max", Ng_NumberTensor,
  "The greatest element that is not NaN, or minus infinity or the lowest integer">;
def Ng_MinOp : Ng_ReductionOp<"min", "Min", Ng_NumberTensor,
  "The least element that is not NaN, or infinity or the highest integer">;
def Ng_AllOp : Ng_ReductionOp<"all", "Min", Ng_BoolTensor, "Whether no element is false">;
def Ng_AnyOp : Ng_ReductionOp<"any", "Max", Ng_BoolTensor, "Whether some element is true">;

class Ng_ArgReductionOp<string mnemonic, string meaning>
    : Ng_PureOp<mnemonic, [],
                "inferArgReduction(op.getInput(), op.getAxis(), op.getIndexType(), rules)"> {
  let summary = meaning;
  let description = [{
    `axis` is removed. A later element takes over only if it compares strictly better, so a NaN wins
    only at position 0. An empty axis gives 0.
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_IntAttr:$axis, TypeAttr:$index_type);
  let results = (outs Ng_IndexTensor:$result);
  let assemblyFormat = [{
    $input `axis` $axis attr-dict `:` type($input) `->`
    custom<TypeOfElements>(type($result), $index_type)
  }];
}

def Ng_ArgMaxOp : Ng_ArgReductionOp<"arg_max", "The position of the first greatest element">;
def Ng_ArgMinOp : Ng_ArgReductionOp<"arg_min", "The position of the first least element">;

def Ng_TopKOp : Ng_PureOp<"top_k"> {
  let summary = "The positions and values of the k least or greatest elements along an axis";
  let description = [{
    The results are sorted, ascending or with `largest` descending. NaN is greater than everything.
    Of equal elements the earlier comes first, or with `ties_to_last` the later. A `k` of 0 means the
    whole axis.
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_IntAttr:$axis, Ng_IntAttr:$k,
    TypeAttr:$index_type, UnitAttr:$largest, UnitAttr:$ties_to_last);
  let results = (outs Ng_IndexTensor:$indices, Ng_NumberTensor:$values);
  let assemblyFormat = [{
    $input `axis` $axis `k` $k (`largest` $largest^)? (`ties_to_last` $ties_to_last^)? attr-dict
    `:` type($input) `->` custom<TypeOfElements>(type($indices), $index_type) `,` type($values)
  }];
}

def Ng_DotOp : Ng_PureOp<"dot"> {
  let summary = "A batched tensor product";
  let description = [{
    Shapes `B ++ I ++ J` and `B ++ J ++ K` give `B ++ I ++ K`, where `B` has `batch` axes, and `J`,
    which is summed over, has `contract` axes. Without `batch` this is NumPy's `tensordot`.

    ```mlir
    %c = ng.dot %a, %b contract 1 batch 1 : (tensor<8x2x3xf32>, tensor<8x3x4xf32>) -> tensor<8x2x4xf32>
    ```
  }];
  let arguments = (ins Ng_NumberTensor:$lhs, Ng_NumberTensor:$rhs,
    DefaultValuedAttr<Ng_IntAttr, "1">:$contract, DefaultValuedAttr<Ng_IntAttr, "0">:$batch);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs oilist(`contract` $contract | `batch` $batch)
  }] # functionTypes;
}

#endif // NGDIALECT_DIALECT_REDUCTIONOPS_TD
