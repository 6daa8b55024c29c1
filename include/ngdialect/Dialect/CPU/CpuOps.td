//===- CpuOps.td - Kernels that the CPU's generator builds ----------------===//

#ifndef NGDIALECT_DIALECT_CPU_CPUOPS_TD
#define NGDIALECT_DIALECT_CPU_CPUOPS_TD

include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "ngdialect/Dialect/NgAttrs.td"

def Cpu_Dialect : Dialect {
  let name = "ng_cpu";
  let cppNamespace = "::mlir::ng::cpu";
  let summary = "Contractions with their weights packed for the CPU";
  let description = [{
    An anchor decides the loops of its kernel, and the ops that are fused with it run on its
    vectors. Its `init` gives only the result's shape. Channels come last. Weights are cut into
    panels of as many columns as a register tile has, and the last panel is padded with zeros.
  }];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

class Cpu_Op<string mnemonic, list<Trait> traits = []> : Op<Cpu_Dialect, mnemonic, traits>;

def Cpu_Tensor : Non0RankedTensorOf<[F32, F64]>;
class Cpu_TensorOfRank<int rank> : TensorRankOf<[F32, F64], [rank]>;

class Cpu_AnchorOp<string mnemonic>
    : Cpu_Op<mnemonic, [DestinationStyleOpInterface, Pure, AllTypesMatch<["init", "result"]>]> {
  let results = (outs Cpu_Tensor:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
  }];
}

def Cpu_ContractionOp : Cpu_AnchorOp<"contraction"> {
  let summary = "A matrix product or a convolution";
  let description = [{
    `panels` is `[groups, panels, depth, width]`. Without `sizes`, the rows are along the last axis
    of `input`, and its first `batch` axes choose the group. With them, a row is the patch of one
    group's channels under a window of those sizes, with the channels innermost.

    `pair_terms`, which is `[groups, panels, blocks, 3, width]`, asks for pair sums. `panels` is then
    scaled, and its depth is padded to a multiple of three. `staged` asks to be fused into the
    `ng_cpu.depthwise` that reads the result.
  }];
  let arguments = (ins Cpu_Tensor:$input, Cpu_TensorOfRank<4>:$panels, Cpu_Tensor:$init,
    Optional<Cpu_TensorOfRank<5>>:$pair_terms, DenseI64ArrayAttr:$sizes, Ng_WindowAttr:$window,
    Ng_IntAttr:$batch, UnitAttr:$staged);
}

def Cpu_WinogradOp : Cpu_AnchorOp<"winograd"> {
  let summary = "A 3x3 convolution by Winograd's method";
  let description = [{
    `transformed` is `[panels, points, channels, width]`, with 16 or 36 points. A pixel whose squared
    norm within a panel is not above that panel's `limits` times that of its input tile is computed
    again from `panels`, as by `ng_cpu.contraction`.
  }];
  let arguments = (ins Cpu_TensorOfRank<4>:$input, Cpu_TensorOfRank<4>:$panels, Cpu_Tensor:$init,
    Cpu_TensorOfRank<4>:$transformed, Cpu_TensorOfRank<1>:$limits, Ng_WindowAttr:$window);
}

def Cpu_DepthwiseOp : Cpu_AnchorOp<"depthwise"> {
  let summary = "A convolution of each channel, or of small groups of them, by itself";
  let description = [{
    `filters` is `[height, width, group size, channels]`, and the group size divides a vector. If the
    kernel also has the `ng_cpu.contraction` that `input` comes from, that is computed row by row as
    the window moves down.
  }];
  let arguments = (ins Cpu_TensorOfRank<4>:$input, Cpu_TensorOfRank<4>:$filters, Cpu_Tensor:$init,
    Ng_WindowAttr:$window);
}

def Cpu_AttentionOp : Cpu_AnchorOp<"attention"> {
  let summary = "`ng.attention` in one pass, with no scores in memory";
  let description = "A mask that selects is `i8`.";
  let arguments = (ins Cpu_Tensor:$query, Cpu_Tensor:$key, Cpu_Tensor:$value, Cpu_Tensor:$init,
    Optional<RankedTensorOf<[I8, F32, F64]>>:$mask, Ng_RealAttr:$scale, Ng_RealAttr:$fill,
    UnitAttr:$heads_inner, UnitAttr:$zero_nan);
}

def Cpu_ScratchOp : Cpu_Op<"scratch", [Pure]> {
  let summary = "The running thread's scratch memory, from an offset in bytes on";
  let arguments = (ins I64Attr:$offset);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$result);
  let assemblyFormat = "$offset attr-dict `:` type($result)";
}

def Cpu_StartsRangeOp : Cpu_Op<"starts_range"> {
  let summary = "False if scratch memory is as the previous work item left it";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

#endif // NGDIALECT_DIALECT_CPU_CPUOPS_TD
