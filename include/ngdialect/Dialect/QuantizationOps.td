//===- QuantizationOps.td - Ops on quantized integers ---------------------===//

#ifndef NGDIALECT_DIALECT_QUANTIZATIONOPS_TD
#define NGDIALECT_DIALECT_QUANTIZATIONOPS_TD

include "ngdialect/Dialect/WindowOps.td"

def Ng_QuantizeOp : Ng_PureOp<"quantize", [Ng_Composite]> {
  let summary = "round(x / scale) + offset, saturated to the type of `offset`";
  let description = [{
    `scale` has the element type of `input`. It and `offset` have the shape of the input's `axes`,
    which are in ascending order.
  }];
  let arguments = (ins Ng_FloatTensor:$input, Ng_FloatTensor:$scale, Ng_IntegerTensor:$offset,
    DenseI64ArrayAttr:$axes, Ng_RoundMode:$round_mode);
  let results = (outs Ng_IntegerTensor:$result);
  let assemblyFormat = "operands `axes` $axes $round_mode" # functionTypes;
}

def Ng_DequantizeOp : Ng_PureOp<"dequantize", [Ng_Composite]> {
  let summary = "(x - offset) * scale, in the type of `scale`";
  let description = [{
    `offset` has the element type of `input`. It and `scale` have the shape of the input's `axes`,
    which are in ascending order.
  }];
  let arguments = (ins Ng_IntegerTensor:$input, Ng_FloatTensor:$scale, Ng_IntegerTensor:$offset,
    DenseI64ArrayAttr:$axes);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = "operands `axes` $axes" # functionTypes;
}

def Ng_QuantizedConvolutionOp
    : Ng_PureOp<"quantized_convolution", [Ng_Composite, AttrSizedOperandSegments]> {
  let summary = "An integer convolution, scaled back to a narrow type";
  let description = [{
    Convolves in `i32`, adds `bias`, multiplies by `scale`, adds `summand * summand_scale`, applies
    `relu` if it is given, rounds to nearest even, and saturates. `bias` is `[Co]`. A scale has one
    element, or one for each output channel. This stands for all five of nGraph's
    QuantizedConvolution ops.
  }];
  let arguments = (ins Ng_IntegerTensor:$input, Ng_IntegerTensor:$filters, TensorOf<[F32]>:$scale,
    Optional<TensorOf<[I32]>>:$bias, Optional<Ng_IntegerTensor>:$summand,
    Optional<TensorOf<[F32]>>:$summand_scale, Ng_WindowAttr:$window, TypeAttr:$element_type,
    UnitAttr:$relu);
  let results = (outs Ng_IntegerTensor:$result);
  let assemblyFormat = [{
    $input `,` $filters `,` $scale (`bias` $bias^)? (`summand` $summand^ `,` $summand_scale)?
    $window (`relu` $relu^)? attr-dict `:` `(` type(operands) `)` `->`
    custom<TypeOfElements>(type($result), $element_type)
  }];
}

def Ng_QuantizedAvgPoolOp : Ng_MeanPoolOp<"quantized_avg_pool"> {
  let summary = "`ng.avg_pool`, rounded to the nearest integer and ties to even";
  let description = "nGraph's QuantizedMaxPool needs no op of its own: it is `ng.max_pool`.";
}

#endif // NGDIALECT_DIALECT_QUANTIZATIONOPS_TD
