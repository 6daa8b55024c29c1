//===- MovementOps.td - Ops that move elements ----------------------------===//

#ifndef NGDIALECT_DIALECT_MOVEMENTOPS_TD
#define NGDIALECT_DIALECT_MOVEMENTOPS_TD

include "ngdialect/Dialect/NgOpBase.td"

def Ng_TransposeOp : Ng_PureOp<"transpose", [Ng_Rearranges]> {
  let summary = "Reorders the axes";
  let description = [{
    Axis `i` of the result is axis `permutation[i]` of `input`, so `[2, 0, 1]` turns 2x3x4 into
    4x2x3. nGraph's Reshape is this op and then `ng.reshape`.
  }];
  let arguments = (ins Ng_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$input $permutation" # unaryTypes;
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

// An op whose result shape is a list of constants and index values.
class Ng_ShapeMakingOp<string mnemonic, list<Trait> traits> : Ng_PureOp<mnemonic, traits> {
  dag shapeArguments = (ins Variadic<Index>:$dynamic_shape, DenseI64ArrayAttr:$static_shape);
  string shapeFormat = " custom<DynamicIndexList>($dynamic_shape, $static_shape)";
  let results = (outs Ng_Tensor:$result);
  let extraDeclarations = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedShape() {
      return ::mlir::getMixedValues(getStaticShape(), getDynamicShape(), getContext());
    }
  }];
  let hasFolder = 1;
}

def Ng_ReshapeOp : Ng_ShapeMakingOp<"reshape", [Ng_Rearranges]> {
  let summary = "Gives the same elements, in row-major order, another shape";
  let description = [{
    The element counts agree.

    ```mlir
    %y = ng.reshape %x [%n, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
    ```
  }];
  let arguments = !con((ins Ng_Tensor:$input), shapeArguments);
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$shape)>];
  let assemblyFormat = "$input" # shapeFormat # unaryTypes;
}

def Ng_BroadcastOp : Ng_ShapeMakingOp<"broadcast", [Ng_Rearranges]> {
  let summary = "Repeats a tensor along new axes";
  let description = [{
    `axes` are the new axes of the result, in ascending order. Without them, the shape is that of
    `input`: an axis of size 1 is never stretched.

    ```mlir
    %rows = ng.broadcast %x [2, 3] axes [0] : tensor<3xf32> -> tensor<2x3xf32>
    ```
  }];
  let arguments = !con((ins Ng_Tensor:$input), shapeArguments, (ins DenseI64ArrayAttr:$axes));
  let builders = [
    OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$shape, "ArrayRef<int64_t>":$axes)>
  ];
  let assemblyFormat = "$input" # shapeFormat # " `axes` $axes" # unaryTypes;
  let hasCanonicalizeMethod = 1;
}

def Ng_IotaOp : Ng_ShapeMakingOp<"iota", []> {
  let summary = "Each element's position along one axis";
  let description = [{
    ```mlir
    %columns = ng.iota [2, 3] axis 1 : tensor<2x3xi64> // [[0, 1, 2], [0, 1, 2]]
    ```
  }];
  let arguments = !con(shapeArguments, (ins Ng_IntAttr:$axis, TypeAttr:$element_type));
  let builders = [
    OpBuilder<(ins "ArrayRef<OpFoldResult>":$shape, "int64_t":$axis, "Type":$elementType)>
  ];
  let assemblyFormat =
      shapeFormat # " `axis` $axis attr-dict `:` custom<TypeOfElements>(type($result), $element_type)";
}

def Ng_SliceOp : Ng_PureOp<"slice", [Ng_Rearranges, AttrSizedOperandSegments]> {
  let summary = "Takes evenly spaced elements along each axis";
  let description = [{
    Along an axis, element `i` of the result is element `offset + i * stride` of `input`, which must
    exist. Strides are positive.

    ```mlir
    %y = ng.slice %x offsets [%t, 0] sizes [1, 2] strides [1, 2] : tensor<?x4xf32> -> tensor<1x2xf32>
    ```
  }];
  let arguments = (ins Ng_Tensor:$input, Variadic<Index>:$dynamic_offsets,
    Variadic<Index>:$dynamic_sizes, DenseI64ArrayAttr:$static_offsets,
    DenseI64ArrayAttr:$static_sizes, DenseI64ArrayAttr:$strides);
  let results = (outs Ng_Tensor:$result);
  let builders = [
    OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$offsets,
      "ArrayRef<OpFoldResult>":$sizes, "ArrayRef<int64_t>":$strides)>
  ];
  let assemblyFormat = [{
    $input `offsets` custom<DynamicIndexList>($dynamic_offsets, $static_offsets)
    `sizes` custom<DynamicIndexList>($dynamic_sizes, $static_sizes) `strides` $strides
  }] # unaryTypes;
  let extraDeclarations = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedOffsets() {
      return ::mlir::getMixedValues(getStaticOffsets(), getDynamicOffsets(), getContext());
    }
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedSizes() {
      return ::mlir::getMixedValues(getStaticSizes(), getDynamicSizes(), getContext());
    }
  }];
  let hasFolder = 1;
}

def Ng_ReplaceSliceOp : Ng_PureOp<"replace_slice"> {
  let summary = "Overwrites a slice";
  let description = [{
    The result is `input`, with `update` in place of the `ng.slice` that has its shape.
  }];
  let arguments = (ins Ng_Tensor:$input, Ng_Tensor:$update, Variadic<Index>:$dynamic_offsets,
    DenseI64ArrayAttr:$static_offsets, DenseI64ArrayAttr:$strides);
  let results = (outs Ng_Tensor:$result);
  let builders = [
    OpBuilder<(ins "Value":$input, "Value":$update, "ArrayRef<OpFoldResult>":$offsets,
      "ArrayRef<int64_t>":$strides)>
  ];
  let assemblyFormat = [{
    $input `,` $update `offsets` custom<DynamicIndexList>($dynamic_offsets, $static_offsets)
    `strides` $strides attr-dict `:` `(` type($input) `,` type($update) `)` `->` type($result)
  }];
  let extraDeclarations = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedOffsets() {
      return ::mlir::getMixedValues(getStaticOffsets(), getDynamicOffsets(), getContext());
    }
  }];
  let hasFolder = 1;
}

def Ng_ConcatOp : Ng_PureOp<"concat"> {
  let summary = "Joins tensors along an axis";
  let description = "There is at least one input, and all agree on the other axes.";
  let arguments = (ins Variadic<Ng_Tensor>:$inputs, Ng_IntAttr:$axis);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$inputs `axis` $axis" # functionTypes;
  let hasFolder = 1;
}

def Ng_PadOp : Ng_PureOp<"pad"> {
  let summary = "Puts a scalar between and around the elements";
  let description = [{
    Along an axis, element `i` lands at `below + i * (interior + 1)`, and `above` copies of `value`
    follow the last. A negative `below` or `above` crops. `[1, 2, 3]` with a `below` and an
    `interior` of 1 gives `[v, 1, v, 2, v, 3]`.
  }];
  let arguments = (ins Ng_Tensor:$input, Ng_Tensor:$value, DenseI64ArrayAttr:$below,
    DenseI64ArrayAttr:$above, DenseI64ArrayAttr:$interior);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat =
      "$input `,` $value `below` $below `above` $above `interior` $interior" # functionTypes;
  let hasFolder = 1;
}

def Ng_ReverseOp : Ng_PureOp<"reverse", [Ng_Rearranges]> {
  let summary = "Flips some axes";
  let arguments = (ins Ng_Tensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat =
      "$input `axes` $axes attr-dict `:` custom<SharedType>(type($input), type($result))";
  let hasFolder = 1;
}

class Ng_GatherBaseOp<string mnemonic> : Ng_PureOp<mnemonic> {
  let arguments = (ins Ng_Tensor:$input, Ng_IndexTensor:$indices, Ng_IntAttr:$axis);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$input `,` $indices `axis` $axis" # functionTypes;
}

def Ng_GatherOp : Ng_GatherBaseOp<"gather"> {
  let summary = "Takes slices by index, like NumPy's `take`";
  let description = [{
    The shape of `indices` takes the place of `axis`. A negative index counts from the end, and one
    that is still out of range is clamped. The axis is not empty, unless `indices` is.
  }];
}

def Ng_GatherElementsOp : Ng_GatherBaseOp<"gather_elements"> {
  let summary = "Takes elements by index, like NumPy's `take_along_axis`";
  let description = [{
    The result has the shape of `indices`, which has the rank of `input` and is no larger on the
    other axes. Indices mean what they do in `ng.gather`.
  }];
}

//===----------------------------------------------------------------------===//
// Composites
//===----------------------------------------------------------------------===//

def Ng_BorderPadOp : Ng_PureOp<"border_pad", [Ng_Composite]> {
  let summary = "Pads a tensor with its own elements";
  let description = [{
    Two elements before `[1, 2, 3]` are `[1, 1]` in mode `edge`, `[3, 2]` in `reflect` and `[2, 1]`
    in `symmetric`. Longer paddings go on reflecting, and negative ones crop.
  }];
  let arguments = (ins Ng_Tensor:$input, Ng_BorderMode:$mode, DenseI64ArrayAttr:$below,
    DenseI64ArrayAttr:$above);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$input $mode `below` $below `above` $above" # unaryTypes;
}

def Ng_BroadcastLikeOp : Ng_PureOp<"broadcast_like", [Ng_Composite]> {
  let summary = "Broadcasts to the shape of another tensor";
  let description = "With no `axes`, the new axes are those past the rank of `input`.";
  let arguments = (ins Ng_Tensor:$input, Ng_Tensor:$like, DenseI64ArrayAttr:$axes);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$input `,` $like `axes` $axes" # functionTypes;
}

def Ng_ReverseSequenceOp : Ng_PureOp<"reverse_sequence", [Ng_Composite]> {
  let summary = "Flips the start of each sequence in a batch";
  let description = [{
    For batch entry `b`, the first `lengths[b]` positions of `sequence_axis` are reversed, or all of
    them if there are fewer.
  }];
  let arguments = (ins Ng_Tensor:$input, Ng_NumberTensor:$lengths, Ng_IntAttr:$batch_axis,
    Ng_IntAttr:$sequence_axis);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = [{
    $input `,` $lengths `batch_axis` $batch_axis `sequence_axis` $sequence_axis
  }] # functionTypes;
}

def Ng_OneHotOp : Ng_PureOp<"one_hot", [Ng_Composite]> {
  let summary = "Expands each element to a row with a 1 at that position";
  let description = [{
    The result has a new `axis` of size `depth`, and the element type of `input`. An element that is
    no position on that axis gives a row of zeros.
  }];
  let arguments = (ins Ng_NumberTensor:$input, Ng_IntAttr:$axis, Ng_IntAttr:$depth);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat = "$input `axis` $axis `depth` $depth" # unaryTypes;
}

def Ng_EmbeddingLookupOp : Ng_PureOp<"embedding_lookup", [Ng_Composite]> {
  let summary = "Gathers rows of a matrix";
  let description = "Indices of any numeric type are converted to `i64`.";
  let arguments = (ins Ng_NumberTensor:$indices, Ng_Tensor:$weights);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = "$indices `,` $weights" # functionTypes;
}

#endif // NGDIALECT_DIALECT_MOVEMENTOPS_TD
