//===- WindowOps.td - Convolution and pooling -----------------------------===//

#ifndef NGDIALECT_DIALECT_WINDOWOPS_TD
#define NGDIALECT_DIALECT_WINDOWOPS_TD

include "ngdialect/Dialect/NgOpBase.td"

defvar Ng_ConvolutionAttrs = (ins Ng_WindowAttr:$window, DefaultValuedAttr<Ng_IntAttr, "1">:$groups);

def Ng_ConvolutionOp : Ng_PureOp<"convolution"> {
  let summary = "A cross-correlation over one or more spatial axes";
  let description = [{
    `input` is `[N, Ci, s...]`, `filters` is `[Co, Ci / groups, f...]` and the result is
    `[N, Co, o...]`. With `channels_last`, the input and the result have their channels last instead.
    `window` covers the spatial axes. Padding and holes are zeros. Each group maps its own block of
    input channels to its own block of output channels.

    ```mlir
    %y = ng.convolution %x, %w <strides = [2, 2], pad_below = [1, 1], pad_above = [1, 1]>
        : (tensor<1x3x8x8xf32>, tensor<16x3x3x3xf32>) -> tensor<1x16x4x4xf32>
    ```
  }];
  let arguments = !con((ins Ng_NumberTensor:$input, Ng_NumberTensor:$filters), Ng_ConvolutionAttrs,
    (ins UnitAttr:$channels_last));
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$input `,` $filters $window (`groups` $groups^)?" #
      " (`channels_last` $channels_last^)?" # functionTypes;
}

class Ng_PoolOp<string mnemonic, list<Trait> traits = []>
    : Ng_PureOp<mnemonic, traits # [Ng_PoolOpInterface],
                "inferPool(op.getInput(), op.getSizes(), op.getWindow(), rules)"> {
  dag poolArguments = (ins Ng_NumberTensor:$input, DenseI64ArrayAttr:$sizes, Ng_WindowAttr:$window);
  let arguments = poolArguments;
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$input $sizes $window" # unaryTypes;
}

def Ng_MaxPoolOp : Ng_PoolOp<"max_pool"> {
  let summary = "The greatest element in each position of a window";
  let description = [{
    Like every pool, it has a size and a movement for all axes, so it suits any layout. Paddings are
    not negative, and there is no data dilation. Padding and NaN are skipped, and the result is at
    least the lowest finite value.

    ```mlir
    %y = ng.max_pool %x [1, 1, 2, 2] <strides = [1, 1, 2, 2]> : tensor<1x3x8x8xf32> -> tensor<1x3x4x4xf32>
    ```
  }];
}

def Ng_SumPoolOp : Ng_PoolOp<"sum_pool"> {
  let summary = "The sum of the elements in each position of a window";
}

//===----------------------------------------------------------------------===//
// Composites
//===----------------------------------------------------------------------===//

class Ng_MeanPoolOp<string mnemonic> : Ng_PoolOp<mnemonic, [Ng_Composite]> {
  let arguments = !con(poolArguments, (ins UnitAttr:$include_padding));
  let assemblyFormat = "$input $sizes $window (`include_padding` $include_padding^)?" # unaryTypes;
}

def Ng_AvgPoolOp : Ng_MeanPoolOp<"avg_pool"> {
  let summary = "The mean of the elements in each position of a window";
  let description = [{
    With `include_padding`, padding counts as zeros. An integer mean is rounded toward zero.
  }];
}

def Ng_ConvolutionBackpropDataOp : Ng_PureOp<"convolution_backprop_data", [Ng_Composite]> {
  let summary = "The gradient of a convolution's input: a transposed convolution";
  let description = [{
    The attributes are those of the forward convolution, and the list is the shape of its input.
    `delta` has the shape of its result. The filters have a static shape.
  }];
  let arguments = !con((ins Ng_NumberTensor:$filters, Ng_NumberTensor:$delta,
    Variadic<Index>:$dynamic_shape, DenseI64ArrayAttr:$static_shape), Ng_ConvolutionAttrs);
  let results = (outs Ng_NumberTensor:$result);
  let builders = [
    OpBuilder<(ins "Value":$filters, "Value":$delta, "ArrayRef<OpFoldResult>":$shape,
      "WindowAttr":$window, CArg<"int64_t", "1">:$groups)>
  ];
  let assemblyFormat =
      "$filters `,` $delta custom<DynamicIndexList>($dynamic_shape, $static_shape)" #
      " $window (`groups` $groups^)?" #
      " attr-dict `:` `(` type($filters) `,` type($delta) `)` `->` type($result)";
}

def Ng_ConvolutionBackpropFiltersOp : Ng_PureOp<"convolution_backprop_filters", [Ng_Composite]> {
  let summary = "The gradient of a convolution's filters";
  let description = [{
    `window` is that of the forward convolution, `filters_shape` the shape of its filters, and
    `delta` has the shape of its result.
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_NumberTensor:$delta,
    DenseI64ArrayAttr:$filters_shape, Ng_WindowAttr:$window);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$input `,` $delta $filters_shape $window" # functionTypes;
}

def Ng_MaxPoolBackpropOp : Ng_PureOp<"max_pool_backprop", [Ng_Composite]> {
  let summary = "The gradient of `ng.max_pool`";
  let description = [{
    Each element of `delta` is added at the first maximum of its window, in row-major order.
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_NumberTensor:$delta, DenseI64ArrayAttr:$sizes,
    Ng_WindowAttr:$window);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$input `,` $delta $sizes $window" # functionTypes;
}

def Ng_AvgPoolBackpropOp : Ng_PureOp<"avg_pool_backprop", [Ng_Composite]> {
  let summary = "The gradient of `ng.avg_pool`";
  let description = "`input_shape` and the other attributes are those of the forward op.";
  let arguments = (ins Ng_NumberTensor:$delta, DenseI64ArrayAttr:$input_shape,
    DenseI64ArrayAttr:$sizes, Ng_WindowAttr:$window, UnitAttr:$include_padding);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = [{
    $delta `input_shape` $input_shape $sizes $window (`include_padding` $include_padding^)?
    attr-dict `:` type($delta) `->` type($result)
  }];
}

#endif // NGDIALECT_DIALECT_WINDOWOPS_TD
