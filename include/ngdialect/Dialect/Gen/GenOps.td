//===- GenOps.td - What the kernel generators work on ---------------------===//

#ifndef NGDIALECT_DIALECT_GEN_GENOPS_TD
#define NGDIALECT_DIALECT_GEN_GENOPS_TD

include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "ngdialect/Dialect/NgOpBase.td"

def Gen_Dialect : Dialect {
  let name = "ng_gen";
  let cppNamespace = "::mlir::ng::gen";
  let summary = "Contractions with their weights packed, and what generated kernels are made of";
  let description = [{
    An anchor decides the loops of its kernel, and the ops that are fused with it run on its
    elements. Its `init` gives only the result's shape. Channels come last. Weights are cut into
    panels, and the last is padded with zeros. On a CPU, a panel has as many columns as a register
    tile. On a GPU, it has one.
  }];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

class Gen_Op<string mnemonic, list<Trait> traits = []> : Op<Gen_Dialect, mnemonic, traits>;

def Gen_Tensor : Non0RankedTensorOf<[F32, F64]>;
class Gen_TensorOfRank<int rank> : TensorRankOf<[F32, F64], [rank]>;

class Gen_AnchorOp<string mnemonic>
    : Gen_Op<mnemonic, [DestinationStyleOpInterface, Pure, AllTypesMatch<["init", "result"]>]> {
  let results = (outs Gen_Tensor:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
  }];
}

def Gen_ContractionOp : Gen_AnchorOp<"contraction"> {
  let summary = "A matrix product or a convolution";
  let description = [{
    `panels` is `[groups, panels, depth, width]`. Without `sizes`, the rows are along the last axis
    of `input`, and its first `batch` axes choose the group. With them, a row is the patch of one
    group's channels under a window of those sizes, with the channels innermost.

    `pair_terms`, which is `[groups, panels, blocks, 3, width]`, asks for pair sums. `panels` is then
    scaled, and its depth is padded to a multiple of three. `staged` asks to be fused into the
    `ng_gen.depthwise` that reads the result. `split` lets a GPU multiply each number in two parts,
    which tensor cores take.
  }];
  let arguments = (ins Gen_Tensor:$input, Gen_TensorOfRank<4>:$panels, Gen_Tensor:$init,
    Optional<Gen_TensorOfRank<5>>:$pair_terms, DenseI64ArrayAttr:$sizes, Ng_WindowAttr:$window,
    Ng_IntAttr:$batch, UnitAttr:$staged, UnitAttr:$split);
}

def Gen_WinogradOp : Gen_AnchorOp<"winograd"> {
  let summary = "A 3x3 convolution by Winograd's method";
  let description = [{
    `transformed` is `[panels, points, channels, width]`, with 16 or 36 points. A pixel whose squared
    norm within a panel is not above that panel's `limits` times that of its input tile is computed
    again from `panels`, as by `ng_gen.contraction`.
  }];
  let arguments = (ins Gen_TensorOfRank<4>:$input, Gen_TensorOfRank<4>:$panels, Gen_Tensor:$init,
    Gen_TensorOfRank<4>:$transformed, Gen_TensorOfRank<1>:$limits, Ng_WindowAttr:$window);
}

def Gen_DepthwiseOp : Gen_AnchorOp<"depthwise"> {
  let summary = "A convolution of each channel, or of small groups of them, by itself";
  let description = [{
    `filters` is `[height, width, group size, channels]`, and the group size divides a vector. If the
    kernel also has the `ng_gen.contraction` that `input` comes from, that is computed row by row as
    the window moves down.
  }];
  let arguments = (ins Gen_TensorOfRank<4>:$input, Gen_TensorOfRank<4>:$filters, Gen_Tensor:$init,
    Ng_WindowAttr:$window);
}

def Gen_AttentionOp : Gen_AnchorOp<"attention"> {
  let summary = "`ng.attention` in one pass, with no scores in memory";
  let description = "A mask that selects is `i8`.";
  let arguments = (ins Gen_Tensor:$query, Gen_Tensor:$key, Gen_Tensor:$value, Gen_Tensor:$init,
    Optional<RankedTensorOf<[I8, F32, F64]>>:$mask, Ng_RealAttr:$scale, Ng_RealAttr:$fill,
    UnitAttr:$heads_inner, UnitAttr:$zero_nan);
}

def Gen_LstmOp : Gen_AnchorOp<"lstm"> {
  let summary = "All steps of one layer of `ng.lstm`";
  let description = [{
    `projected` is the input's share of the gates, `[T, B, 4H]`, and `weights` are the hidden ones,
    transposed. The result is `[T + 2, B, H]`: `h` at each step, the last `h` and the last `c`.
  }];
  let arguments = (ins Gen_TensorOfRank<3>:$projected, Gen_TensorOfRank<2>:$weights,
    Gen_Tensor:$init, Gen_TensorOfRank<2>:$hidden, Gen_TensorOfRank<2>:$cell, UnitAttr:$reverse);
}

def Gen_MergeOp : Gen_Op<"merge", [NoMemoryEffect, Ng_InferShapes]> {
  let summary = "One step of a merge sort, in the order of `ng.top_k`";
  let description = [{
    Along `axis`, each `run` elements are sorted, and `positions` says where they first were. In the
    results, each `group` elements are sorted, or with 0 all of them. If `k` is not 0, only the first
    `k` of a run are read, and only the first `k` of a group are written.
  }];
  let arguments = (ins AnyRankedTensor:$positions, AnyRankedTensor:$input, Ng_IntAttr:$axis,
    Ng_IntAttr:$run, Ng_IntAttr:$group, Ng_IntAttr:$k, UnitAttr:$largest, UnitAttr:$ties_to_last);
  let results = (outs AnyRankedTensor:$indices, AnyRankedTensor:$values);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = "static ::llvm::LogicalResult inferShapes(Adaptor op, ShapeRules &rules);";
}

def Gen_GridOp : Gen_Op<"grid"> {
  let summary = "Says how a GPU kernel is launched";
  let description = "`blocks` follows from the kernel's index arguments alone.";
  let arguments = (ins Index:$blocks, I64Attr:$threads, I64Attr:$cluster, I64Attr:$shared_bytes);
  let assemblyFormat =
      "$blocks `threads` $threads `cluster` $cluster `shared` $shared_bytes attr-dict";
}

def Gen_ScratchOp : Gen_Op<"scratch", [Pure]> {
  let summary = "The running thread's scratch memory, from an offset in bytes on";
  let arguments = (ins I64Attr:$offset);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$result);
  let assemblyFormat = "$offset attr-dict `:` type($result)";
}

def Gen_StartsRangeOp : Gen_Op<"starts_range"> {
  let summary = "False if scratch memory is as the previous work item left it";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

#endif // NGDIALECT_DIALECT_GEN_GENOPS_TD
