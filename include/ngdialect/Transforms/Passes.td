//===- Passes.td - Passes from ng to ng -----------------------------------===//

#ifndef NGDIALECT_TRANSFORMS_PASSES_TD
#define NGDIALECT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Ng_FunctionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

// A pass that applies one family of patterns.
class Ng_PatternPass<string name> : Ng_FunctionPass<name> {
  let options = [
    ListOption<"disabledPatterns", "disable-patterns", "std::string", "Names of patterns to leave out">
  ];
}

def RefineShapesPass : Pass<"ng-refine-shapes", "::mlir::ModuleOp"> {
  let summary = "Makes types as static as the inputs allow";
  let description = [{
    Gives the entry function's inputs the shapes in `input-shapes`, and infers all types again. Size
    arithmetic on constants is folded on the way. A size that is given for one input also applies to
    the dimensions of the same name in the others. Ops of other dialects keep their operand types,
    through `tensor.cast`. A shape that breaks an op's rules is an error.
  }];
  let options = [
    ListOption<"inputShapes", "input-shapes", "std::string",
               "Shapes such as x=1x3x224x224, by the input's name or position">
  ];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

def VerifyRunnablePass : Pass<"ng-verify-runnable", "::mlir::ModuleOp"> {
  let summary = "Rejects models that no back end can run";
  let description = [{
    The entry function takes and returns tensors, all ranks are known, and ops of other dialects are
    limited to those that the dialect's description lists. Calls must have been inlined.
  }];
}

def ExposeNodesPass : Pass<"ng-expose-nodes", "::mlir::ModuleOp"> {
  let summary = "Makes the entry function return the value of every node";
  let description = [{
    The results are in the order of evaluation and are named after their nodes, so the first that
    differs between two back ends locates a fault.
  }];
}

def CheckSizesPass : Ng_FunctionPass<"ng-check-sizes"> {
  let summary = "Guards each op with the size checks that only a run can decide";
  let description = [{
    Inserts an `ng.check_size` for each requirement of an op that the symbolic shape analysis cannot
    prove, for each index of a `tensor.extract`, and for each tensor that an `scf.for` carries,
    which must keep its shape. Sizes that depend on data are also kept from overflowing. Later
    passes rely on these checks, and never check again.
  }];
}

def ResolveSizesPass : Ng_FunctionPass<"ng-resolve-sizes"> {
  let summary = "Expresses dynamic sizes in terms of the inputs' sizes";
  let description = [{
    Replaces each `tensor.dim`, so that asking for a tensor's size no longer counts as using it, and
    removes reshapes and slices that are proven to change nothing.
  }];
}

def DecomposePass : Ng_FunctionPass<"ng-decompose"> {
  let summary = "Expands composite ops into primitives";
  let description = "Ops with an operand of unknown rank are left as they are.";
  let options = [
    ListOption<"keep", "keep", "std::string", "Composites to leave, such as ng.gelu">
  ];
}

def FoldConstantsPass : Ng_FunctionPass<"ng-fold-constants"> {
  let summary = "Evaluates ops whose operands are constants or broadcasts of constants";
  let description = [{
    The interpreter does the work, so a folded value is what a run would give. An op whose result is
    much larger than what its operands store stays, as do broadcasts and random ops. An elementwise
    op is evaluated once along the axes on which all its operands repeat, and broadcast again.
    The data of an intermediate result is freed as soon as it has been used. Equal ops are merged
    first, so they share one result. The product of an LSTM's first state stays for `raise-lstm`.
  }];
  let options = [
    Option<"releaseWeights", "release-weights", "bool", "false",
           "Also free the weights that are folded away. No other module may refer to them">
  ];
}

def ShareConstantsPass : Ng_FunctionPass<"ng-share-constants"> {
  let summary = "Makes weights that have the same type and bits refer to one resource";
  let description = [{
    `cse` then merges them, as it does small constants, fusions and ops whose commutative operands
    are swapped. It never merges random ops, since they have effects.
  }];
}

def EliminateNoOpsPass : Ng_PatternPass<"ng-eliminate-no-ops"> {
  let summary = "Removes ops that compute nothing, and work on empty tensors";
  let description = [{
    Ops that leave their input as it is, such as a sum over no axes, fold by themselves.

    | Pattern | Rewrite |
    | --- | --- |
    | `placeholder` | Expands `stop_gradient`, `shape_of` and the `_like` ops. Differentiate first. |
    | `empty-result` | An empty result becomes a constant. |
    | `empty-combination` | A reduction, dot, convolution or sum pool of nothing is its identity. |
    | `empty-concat-input` | A concat loses its empty inputs. |
    | `empty-pad-input` | Padding around nothing is a broadcast. |
    | `empty-update` | Replacing an empty slice changes nothing. |
  }];
}

def SimplifyPass : Ng_PatternPass<"ng-simplify"> {
  let summary = "Applies algebraic identities";
  let description = [{
    NaN, infinities and the sign of zero are kept, so floats have fewer identities than integers.

    | Pattern | Rewrite |
    | --- | --- |
    | `neutral-operand` | Drops `* 1`, `/ 1`, `- 0`, `or 0`, `xor 0` and `+ 0`, for floats `+ -0.0`. |
    | `absorbing-zero` | `x * 0` and `x and 0` are 0, for integers. |
    | `equal-operands` | `maximum(x, x)` and the like are `x`. `x - x` and `x xor x` are 0, for integers. |
    | `repeated-op` | `-(-x)` is `x`, `relu(relu(x))` is `relu(x)`, and the like. |
    | `known-select` | A select with a uniform condition, or equal sides, is one side. |
    | `convert-round-trip` | Drops a conversion and its inverse, if the first is exact. |
    | `reduction-of-splat` | The sum of `n` copies of `c` is `c * n`, and their product `c ^ n`. |
    | `small-power` | A float to the power of 1, 2 or 3 becomes a product. |
    | `exact-reciprocal` | Division by a power of two becomes multiplication. |
  }];
}

def SimplifyMovementPass : Ng_PatternPass<"ng-simplify-movement"> {
  let summary = "Shortens chains of ops that only move elements";
  let description = [{
    Pairs of reshapes and pairs of transposes fold by themselves.

    | Pattern | Rewrite |
    | --- | --- |
    | `transpose-of-unit-axes` | A transpose that moves only axes of size 1 becomes a reshape. |
    | `broadcast-of-reshape` | A broadcast takes over a reshape that only adds axes of size 1. |
    | `slice-of-slice` | Two slices become one. |
    | `slice-of-concat` | A slice that lies within one input of a concat reads that input. |
    | `concat-of-slices` | Neighbouring slices, each perhaps reshaped, become one. |
  }];
}

def CollapseDimsPass : Ng_PatternPass<"ng-collapse-dims"> {
  let summary = "Merges neighbouring axes that play the same role";
  let description = [{
    The patterns `collapse-broadcast`, `collapse-reduction` and `collapse-dot` put an op with static
    shapes between two reshapes. The first two also drop axes of size 1. This is for back ends whose
    kernels have a limited rank. No pipeline runs it, since reshapes get in the way of fusion and
    the CPU's code generator merges loops itself.
  }];
}

def SinkTransposesPass : Ng_PatternPass<"ng-sink-transposes"> {
  let summary = "Moves transposes towards the results, so that they cancel";
  let description = [{
    Transposes of constants, and those that a broadcast absorbs, count as free. The number of the
    others never grows.

    | Pattern | Rewrite |
    | --- | --- |
    | `transpose-through-group` | Connected ops change their order of axes together: elementwise ops, pads, slices, concats, gathers, reversals, reductions, pools, softmax, `top_k`, norms, quantization, the rows of dots, and convolutions, which become `channels_last`. |
    | `transpose-of-dot` | `(a b)^T` becomes `b^T a^T`, if that saves a transpose. |
    | `transposed-channels` | Expands a batch norm, an LRN or a transposed convolution next to a transpose that moves its channels. |
  }];
}

def SinkReshapesPass : Ng_PatternPass<"ng-sink-reshapes"> {
  let summary = "Moves reshapes towards the results, so that the ops around them can be fused";
  let description = [{
    | Pattern | Rewrite |
    | --- | --- |
    | `reshape-through-elementwise` | Moves a reshape that follows a dot, a convolution or an elementwise op, or that then meets another reshape. A bias stays a broadcast of a vector. |
    | `reshape-through-axis-op` | The same for a reduction, softmax, reversal or quantization whose axes the reshape leaves whole. |
    | `reshape-through-slice`, `reshape-through-pad` | The same if the reshape leaves whole the axes whose size changes. |
    | `reshape-through-concat` | Equal reshapes of all inputs, which leave the axis whole, become one of the result. |
    | `reshape-of-broadcast` | A broadcast takes over a reshape that leaves its input's axes whole. |
  }];
}

def RaiseActivationsPass : Ng_PatternPass<"ng-raise-activations"> {
  let summary = "Recognizes activation functions that are written out";
  let description = [{
    Like all raising passes, it takes factors in any order and grouping, and leaves a formula alone
    if an intermediate value has another user. A composite may give a number where the formula
    overflows.

    | Pattern | Finds |
    | --- | --- |
    | `raise-relu` | `maximum(x, 0)`. `maximum(0, x)` passes a NaN, and is taken only for integers. |
    | `raise-relu-backprop` | `select(x > 0, d, 0)`, which is `ng.relu` if `d` is `x` |
    | `raise-clamp` | `minimum(relu(x), c)` and `minimum(maximum(x, a), b)` |
    | `raise-leaky-relu` | `maximum(x, x * a)` for `0 < a <= 1` |
    | `raise-selected-leaky-relu` | A choice between `x` and `x * a` by the sign of `x` |
    | `raise-sigmoid` | `1 / (1 + exp(-x))` |
    | `raise-sigmoid-backprop` | `d * s * (1 - s)`, and the chain rule applied to the formula above |
    | `raise-silu` | `x * sigmoid(x)` and `x / (1 + exp(-x))` |
    | `raise-hard-swish` | `x * clamp(x / 6 + 1 / 2, 0, 1)` and `x * clamp(x + 3, 0, 6) / 6` |
    | `raise-gelu` | GELU with `erf`, or with `tanh` |
  }];
}

def RaiseNormalizationsPass : Ng_PatternPass<"ng-raise-normalizations"> {
  let summary = "Recognizes softmax and the norms";
  let description = [{
    A statistic may be reshaped in any way before it is broadcast back. The axes that a norm's
    parameters have, and those that it averages over, must have static sizes.

    | Pattern | Finds |
    | --- | --- |
    | `raise-softmax` | `e / sum(e)` for `e = exp(x - max(x))` |
    | `raise-softmax-cross-entropy` | The sum of labels times a log-softmax, in one step or two |
    | `raise-norm` | Layer norm, RMS norm, and batch norm by given statistics or by its own |
    | `scale-into-norm`, `bias-into-norm` | A scale or a bias after a norm that has none |

    A variance is `mean((x - mean(x))^2)` or `mean(x^2) - mean(x)^2`. Other users of a batch norm's
    own mean and variance get them from `ng.batch_norm_training`.
  }];
}

def RaiseAttentionPass : Ng_PatternPass<"ng-raise-attention"> {
  let summary = "Recognizes attention";
  let description = [{
    `raise-attention` finds `softmax(query key^T + mask) value`. Constant factors of the query, the
    key and the scores become `scale`, and `select(w != w, 0, w)` becomes `zero_nan`. The op gets
    `heads_inner` if that leaves fewer transposes.
  }];
}

def RaiseBatchesPass : Ng_PatternPass<"ng-raise-batches"> {
  let summary = "Recognizes one op that is applied to each slice of a tensor";
  let description = [{
    `raise-batched-dot` and `raise-grouped-convolution` replace a concat of matrix products, or of
    convolutions, whose operands are all the slices of a tensor in order.
  }];
}

def RaiseLstmPass : Ng_PatternPass<"ng-raise-lstm"> {
  let summary = "Recognizes unrolled LSTMs";
  let description = [{
    `raise-lstm` replaces a cell of static shape, and all the following cells that take over its
    state and share its weights, by one `ng.lstm`. The chain ends where a step's input depends on an
    earlier step. Gates in another order than `i, f, g, o` have their weights reordered. Sigmoids must
    have been raised.

    `stack-lstm-layers` merges an `ng.lstm` with the one that alone reads its sequence.
  }];
}

def FoldScalesPass : Ng_PatternPass<"ng-fold-scales"> {
  let summary = "Moves scales and shifts into convolutions and dots";
  let description = [{
    What is left is the convolution or dot, and one `ng.add` of a broadcast vector. The op must be
    the only reader of that result, in `f32` or `f64`, and vary only from channel to channel. The
    channels of a dot are its last axis.

    | Pattern | Folds |
    | --- | --- |
    | `fold-scale` | A multiplication or a division, into the weights and the bias |
    | `fold-shift` | An addition or a subtraction, into the bias |
    | `fold-batch-norm` | `ng.batch_norm_inference`, into both |

    A scale must be a finite constant, since an infinite one would turn sums into NaN. The weights
    must be constant, or at most an eighth the size of the result. They are scaled into a copy, by an
    op that is left to constant folding.
  }];
}

def FoldPaddingPass : Ng_PatternPass<"ng-fold-padding"> {
  let summary = "Moves zero padding into the window that reads it";
  let description = [{
    The `ng.pad` may lie behind a transpose. Negative and interior padding stay, and so does any
    before `ng.max_pool`, which skips its own padding.

    | Pattern | Folds into |
    | --- | --- |
    | `pad-into-convolution` | A convolution or its filters' gradient, along spatial axes without data dilation |
    | `pad-into-pool` | `ng.sum_pool`, and an `ng.avg_pool` that counts whatever padding it has |
  }];
}

def HoistStridesPass : Ng_PatternPass<"ng-hoist-strides"> {
  let summary = "Drops elements before they are computed rather than after";
  let description = [{
    | Pattern | Effect |
    | --- | --- |
    | `hoist-stride` | If only unpadded 1x1 convolutions with equal strides read a tensor, the stride moves up through elementwise ops and batch norms into the convolutions that produce it. Other operands, such as a shortcut, are sliced. |
    | `pool-before-relu` | A ReLU moves behind a max pool, unless it can fuse with its producer or a window may hold only padding. |
  }];
}

def BatchStepsPass : Ng_PatternPass<"ng-batch-steps"> {
  let summary = "Computes the input products of a sequence's steps at once";
  let description = [{
    `batch-step-products` finds dots of equally shaped slices of one tensor, each perhaps reshaped,
    with the same weights. It stacks those slices, multiplies once, and slices the result. A bias
    that all steps share is added once too.
  }];
}

def MergeSiblingsPass : Ng_PatternPass<"ng-merge-siblings"> {
  let summary = "Joins convolutions, or dots, that read the same input";
  let description = [{
    `merge-sibling-convolutions` and `merge-sibling-dots` concatenate the weights and the biases
    along the channels, apply the activation once, and slice the result. Siblings have constant
    weights that differ only in their number of channels, equal attributes, no groups, and the same
    activation or none. Their biases are constants or arguments.
  }];
}

def CheckPatternNamesPass : Pass<"ng-check-pattern-names", "::mlir::ModuleOp"> {
  let summary = "Rejects names that no pattern of the optimizer has";
  let description = [{
    Each pass ignores the names of other passes' patterns, so a pipeline checks them here. The error
    lists the known names.
  }];
  let options = [ListOption<"names", "names", "std::string", "The names to check">];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

def ChannelsLastPass : Ng_FunctionPass<"ng-channels-last"> {
  let summary = "Puts the channels last in convolutions and between them";
  let description = [{
    Each convolution is wrapped in transposes. The one that restores its result is then moved past
    every op that can work in either layout, so that it meets, and cancels, that of the next
    convolution. Run `canonicalize` afterwards.
  }];
}

def UnfusePass : Ng_FunctionPass<"ng-unfuse"> {
  let summary = "Replaces each fusion by the ops in it";
  let description = "A back end starts with this, since it has to choose groups that it can run.";
}

def FusePass : Ng_FunctionPass<"ng-fuse"> {
  let summary = "Groups the ops into kernels";
  let description = [{
    Wraps each op that computes something in an `ng.fusion`, with the producers that can be evaluated
    where their elements are needed. Data movement is copied into each group that reads it.
    Arithmetic joins a group if that does not multiply its work, and if nothing else uses it, or the
    group can give it as one more result. Reshapes, and contiguous slices and concats, that remain are
    views and need no kernel. Any other concat becomes one `ng.replace_slice` for each input.
  }];
}

#endif // NGDIALECT_TRANSFORMS_PASSES_TD
