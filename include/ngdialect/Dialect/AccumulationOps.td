//===- AccumulationOps.td - Ops whose steps build on earlier ones ---------===//

#ifndef NGDIALECT_DIALECT_ACCUMULATIONOPS_TD
#define NGDIALECT_DIALECT_ACCUMULATIONOPS_TD

include "ngdialect/Dialect/NgOpBase.td"

def Ng_ScatterOp : Ng_PureOp<"scatter"> {
  let summary = "Writes or combines rows at given positions";
  let description = [{
    `input` is `[N, W]`, `indices` is `[U]` and `updates` is `[U, W]`. In order, update `u` replaces
    row `indices[u]`, or with a `combiner` is combined into it as by the reduction of that name. An
    update whose index is not from 0 to `N - 1` is skipped. `f16` and `bf16` cannot be combined.

    ```mlir
    %y = ng.scatter sum %x, %rows, %u : (tensor<9x4xf32>, tensor<2xi64>, tensor<2x4xf32>) -> tensor<9x4xf32>
    ```
  }];
  let arguments = (ins Ng_Tensor:$input, TensorOf<[I64]>:$indices, Ng_Tensor:$updates,
    OptionalAttr<Ng_Combiner>:$combiner);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "($combiner^)? $input `,` $indices `,` $updates" # functionTypes;
}

def Ng_CumulateOp : Ng_PureOp<"cumulate"> {
  let summary = "A running reduction along the middle of three axes";
  let description = [{
    Element `[i, j, k]` of the result combines the elements `[i, 0, k]` to `[i, j, k]` of `input`,
    in that order. `f16` and `bf16` cannot be combined.

    ```mlir
    %y = ng.cumulate sum %x : tensor<2x8x1xf32> -> tensor<2x8x1xf32>
    ```
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_Combiner:$combiner);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$combiner $input" # unaryTypes;
}

#endif // NGDIALECT_DIALECT_ACCUMULATIONOPS_TD
