//===- LayerOps.td - Normalizations and recurrent layers ------------------===//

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
  let summary = "One LSTM layer over a sequence";
  let description = [{
    `input` is `[T, B, I]`, `hidden` and `cell` are `[B, H]`, `input_weights` is `[I, 4H]`,
    `hidden_weights` is `[H, 4H]` and `bias` is `[4H]`. A step splits `x Wx + h Wh + bias` into the
    blocks `i, f, g, o`. Then `c = sigmoid(f) * c + sigmoid(i) * tanh(g)` and
    `h = sigmoid(o) * tanh(c)`. The results are each step's `h`, `[T, B, H]`, and the last `h` and
    `c`. With `reverse`, the steps run from the last position to the first.
  }];
  let arguments = (ins Ng_FloatTensor:$input, Ng_FloatTensor:$hidden, Ng_FloatTensor:$cell,
    Ng_FloatTensor:$input_weights, Ng_FloatTensor:$hidden_weights, Ng_FloatTensor:$bias,
    UnitAttr:$reverse);
  let results = (outs Ng_FloatTensor:$sequence, Ng_FloatTensor:$last_hidden,
    Ng_FloatTensor:$last_cell);
  let assemblyFormat = "operands (`reverse` $reverse^)?" # functionTypes;
}

#endif // NGDIALECT_DIALECT_LAYEROPS_TD
