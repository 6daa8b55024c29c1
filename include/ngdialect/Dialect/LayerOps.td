//===- LayerOps.td - Attention, normalizations and recurrent layers -------===//

#ifndef NGDIALECT_DIALECT_LAYEROPS_TD
#define NGDIALECT_DIALECT_LAYEROPS_TD

include "ngdialect/Dialect/NgOpBase.td"

class Ng_LayerOp<string mnemonic> : Ng_PureOp<mnemonic, [Ng_Composite]>;

def Ng_SoftmaxOp : Ng_LayerOp<"softmax"> {
  let summary = "exp(x - max(x)) / sum(exp(x - max(x)))";
  let description = [{
    The maximum and the sum run jointly over `axes`, which are in ascending order. No axes means all.
  }];
  let arguments = (ins Ng_FloatTensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat =
      "$input `axes` $axes attr-dict `:` custom<SharedType>(type($input), type($result))";
}

def Ng_SoftmaxCrossEntropyOp : Ng_LayerOp<"softmax_cross_entropy"> {
  let summary = "-sum(labels * log(softmax(logits)))";
  let description = [{
    The softmax and the sum run over `axes`, which are in ascending order, and are removed. The
    logarithm is taken without forming the softmax, so a tiny probability does not become infinite.
  }];
  let arguments = (ins Ng_FloatTensor:$logits, Ng_FloatTensor:$labels, DenseI64ArrayAttr:$axes);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = "$logits `,` $labels `axes` $axes" # functionTypes;
}

def Ng_AttentionOp : Ng_LayerOp<"attention"> {
  let summary = "softmax(query key^T * scale + mask) value";
  let description = [{
    `query` is `[B..., S, D]`, `key` is `[B..., T, D]`, `value` is `[B..., T, E]`, `mask` is
    `[B..., S, T]`, and the result is `[B..., S, E]`. With `heads_inner`, the last batch axis and the
    sequence axis change places in all of them but `mask`, as in `[B, S, H, D]`.

    A boolean mask is not added: it keeps the scores where it is true, and puts `fill`, by default
    minus infinity, in place of the rest. A row whose scores are all minus infinity gives NaN. With
    `zero_nan`, a weight that is NaN counts as 0, as in PyTorch's exports.
  }];
  let arguments = (ins Ng_FloatTensor:$query, Ng_FloatTensor:$key, Ng_FloatTensor:$value,
    Optional<TensorOf<[I1, Ng_Float]>>:$mask, Ng_RealAttr:$scale, UnitAttr:$heads_inner,
    UnitAttr:$zero_nan, DefaultValuedAttr<Ng_RealAttr, "-HUGE_VAL">:$fill);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = [{
    $query `,` $key `,` $value (`mask` $mask^)? (`fill` $fill^)? `scale` $scale
    (`heads_inner` $heads_inner^)? (`zero_nan` $zero_nan^)?
  }] # functionTypes;
}

def Ng_RmsNormOp : Ng_LayerOp<"rms_norm"> {
  let summary = "x / sqrt(mean(x^2) + epsilon) * scale";
  let description = "The mean is over the axes from `axis` on, whose shape `scale` has.";
  let arguments = (ins Ng_FloatTensor:$input, Ng_FloatTensor:$scale, Ng_IntAttr:$axis,
    Ng_RealAttr:$epsilon);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = "$input `,` $scale `axis` $axis `epsilon` $epsilon" # functionTypes;
}

def Ng_LayerNormOp : Ng_LayerOp<"layer_norm"> {
  let summary = "Normalizes over the last axes";
  let description = [{
    `(x - mean) / sqrt(variance + epsilon) * scale + bias`, with the biased variance, over the axes
    from `axis` on. `scale` and `bias` have the shape of those axes.
  }];
  let arguments = (ins Ng_FloatTensor:$input, Ng_FloatTensor:$scale, Ng_FloatTensor:$bias,
    Ng_IntAttr:$axis, Ng_RealAttr:$epsilon);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = "$input `,` $scale `,` $bias `axis` $axis `epsilon` $epsilon" # functionTypes;
}

class Ng_BatchNormOp<string mnemonic, dag moreOperands> : Ng_LayerOp<mnemonic> {
  let arguments = !con((ins Ng_FloatTensor:$input, Ng_FloatTensor:$gamma, Ng_FloatTensor:$beta),
    moreOperands, (ins Ng_RealAttr:$epsilon));
  let assemblyFormat = "operands `epsilon` $epsilon" # functionTypes;
}

def Ng_BatchNormInferenceOp : Ng_BatchNormOp<"batch_norm_inference",
    (ins Ng_FloatTensor:$mean, Ng_FloatTensor:$variance)> {
  let summary = "gamma * (x - mean) / sqrt(variance + epsilon) + beta";
  let description = "Channels are axis 1 of `input`, and the other operands have one element for each.";
  let results = (outs Ng_FloatTensor:$result);
}

def Ng_BatchNormTrainingOp : Ng_BatchNormOp<"batch_norm_training", (ins)> {
  let summary = "Batch normalization by the input's own statistics";
  let description = "The mean and the biased variance are taken over all axes but 1, and returned.";
  let results = (outs Ng_FloatTensor:$output, Ng_FloatTensor:$mean, Ng_FloatTensor:$variance);
}

def Ng_BatchNormTrainingBackpropOp : Ng_BatchNormOp<"batch_norm_training_backprop",
    (ins Ng_FloatTensor:$mean, Ng_FloatTensor:$variance, Ng_FloatTensor:$delta)> {
  let summary = "The gradients of `ng.batch_norm_training`";
  let description = "`mean` and `variance` are its results, and `delta` is the adjoint of its output.";
  let results = (outs Ng_FloatTensor:$input_gradient, Ng_FloatTensor:$gamma_gradient,
    Ng_FloatTensor:$beta_gradient);
}

def Ng_LrnOp : Ng_LayerOp<"lrn"> {
  let summary = "Local response normalization across axis 1";
  let description = [{
    `x / (bias + alpha / size * sum(x^2)) ^ beta`. For channel `c`, the sum covers those channels
    from `c - floor((size - 1) / 2)` to `c + ceil((size - 1) / 2)` that exist.
  }];
  let arguments = (ins Ng_FloatTensor:$input, Ng_IntAttr:$size, Ng_RealAttr:$alpha,
    Ng_RealAttr:$beta, Ng_RealAttr:$bias);
  let results = (outs Ng_FloatTensor:$result);
  let assemblyFormat = [{
    $input `size` $size `alpha` $alpha `beta` $beta `bias` $bias attr-dict `:`
    custom<SharedType>(type($input), type($result))
  }];
}

def Ng_LstmOp : Ng_LayerOp<"lstm"> {
  let summary = "A stack of LSTM layers over a sequence";
  let description = [{
    `input` is `[T, B, I]`. Five operands follow for each layer: its first `h` and `c`, `[B, H]`, its
    input weights `Wx`, `[I, 4H]`, its hidden weights `Wh`, `[H, 4H]`, and its bias, `[4H]`.

    A step splits `x Wx + h Wh + bias` into the blocks `i, f, g, o`. Then
    `c = sigmoid(f) * c + sigmoid(i) * tanh(g)` and `h = sigmoid(o) * tanh(c)`. With `reverse`, the
    steps run from the last position to the first. Each layer's `h` is the next one's `x`.

    The results are the top layer's `h` at each step, `[T, B, H]`, and each layer's last `h` and `c`.
  }];
  let arguments = (ins Ng_FloatTensor:$input, Variadic<Ng_FloatTensor>:$layers, UnitAttr:$reverse);
  let results = (outs Ng_FloatTensor:$sequence, Variadic<Ng_FloatTensor>:$states);
  let assemblyFormat = "operands (`reverse` $reverse^)?" # functionTypes;
  let extraDeclarations = [{
    struct Layer {
      ::mlir::Value hidden, cell, inputWeights, hiddenWeights, bias;
    };
    static constexpr size_t kOperandsPerLayer = 5;
    static ::llvm::SmallVector<Layer> splitLayers(::mlir::ValueRange layers);
  }];
}

#endif // NGDIALECT_DIALECT_LAYEROPS_TD
