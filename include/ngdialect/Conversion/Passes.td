//===- Passes.td - Passes that lead out of ng -----------------------------===//

#ifndef NGDIALECT_CONVERSION_PASSES_TD
#define NGDIALECT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertToLinalgPass : Pass<"ng-convert-to-linalg"> {
  let summary = "Lowers primitives to linalg on tensors";
  let description = [{
    Leaves only upstream dialects. Integers become signless, and booleans become `i8`, in function
    signatures too. Composites must have been decomposed, and all ranks must be known.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def LinalgToAffinePass : Pass<"ng-linalg-to-affine"> {
  let summary = "Turns linalg ops on buffers into affine loops";
  let description = [{
    Unlike upstream's pass, it gives `scf` loops to an op of dynamic shape within control flow,
    whose sizes are no valid bounds for affine ones.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

//===----------------------------------------------------------------------===//
// The host program, which all compiling back ends share
//===----------------------------------------------------------------------===//

def PlanMemoryPass : Pass<"ng-plan-memory", "::mlir::func::FuncOp"> {
  let summary = "Places a host program's buffers in one arena";
  let description = [{
    Replaces each `ng_host.alloc` by a view of the arena. Buffers that are never live together share
    memory. Those of static size come first, at constant offsets. The others follow in slots, each
    as large as its largest tenant, which the program works out from its inputs' sizes when it
    starts. A buffer whose size depends on data or on control flow cannot be placed by then, and
    becomes an `ng_host.reserve` of a block, which is shared in the same way.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def HostToLLVMPass : Pass<"ng-host-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers the host program to calls on the runtime";
  let description = [{
    Needs planned memory and unstructured control flow. The entry function becomes the
    `NgHostProgram` of Runtime/ABI.h, and the kernels move up beside it. The layout of the weights
    and the list of steps are left in the module's attributes. `arith`, `cf` and `func` ops remain.
  }];
  let options = [
    Option<"onDevice", "on-device", "bool", "false",
           "Buffers are a device's, so the runtime does the copies, loads and stores">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

//===----------------------------------------------------------------------===//
// What the kernel generators share
//===----------------------------------------------------------------------===//

def PrepareContractionsPass : Pass<"ng-prepare-contractions", "::mlir::func::FuncOp"> {
  let summary = "Gives products and convolutions the forms that run fast";
  let description = [{
    Narrow floats are widened to `f32`. A transposed convolution becomes one for each phase of its
    stride, or one with the phases as channels, so that no zeros are multiplied.
    Other data dilation, and cropping, become an `ng.pad`.
  }];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

defvar Ng_GeneratorDialects = ["::mlir::ng::gen::GenDialect", "::mlir::tensor::TensorDialect"];

def SelectAttentionPass : Pass<"ng-select-attention", "::mlir::func::FuncOp"> {
  let summary = "Hands attention to the kernel generator";
  let description = "It takes `f32` and `f64` heads of a static size. The rest are expanded later.";
  let options = [
    Option<"maxHeadBytes", "max-head-bytes", "int64_t", "4096", "The size of the largest head">
  ];
  let dependentDialects = Ng_GeneratorDialects;
}

def FuseAnchorsPass : Pass<"ng-fuse-anchors", "::mlir::func::FuncOp"> {
  let summary = "Groups ops around the generator's contractions";
  let description = [{
    A group has any elementwise ops that follow, up to a part of a concat, and the slices,
    transposes and cheap arithmetic that it can read through. A `staged` contraction also takes the
    depthwise convolution that reads it.
  }];
  let dependentDialects = Ng_GeneratorDialects;
}

def CoalesceLoopsPass : Pass<"ng-coalesce-loops", "::mlir::func::FuncOp"> {
  let summary = "Merges nested loops that walk memory as one would";
  let description = [{
    Unlike general coalescing this never adds a division, so accesses stay contiguous, and short
    inner axes still fill whole vectors.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def BlockSumsPass : Pass<"ng-block-sums", "::mlir::func::FuncOp"> {
  let summary = "Adds up long sums of floats in blocks";
  let description = [{
    One `f32` accumulator loses digits in proportion to its number of terms, and stops growing at
    2^24 of them. Partial sums of short blocks keep the error near that of a single block.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandMathPass : Pass<"ng-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Replaces common f32 functions by polynomials";
  let description = "The rest stay, and become calls to a math library.";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def Bf16AsBitsPass : Pass<"ng-bf16-as-bits", "::mlir::func::FuncOp"> {
  let summary = "Gives `bf16` values the type `i16`";
  let description = [{
    After `arith-expand` has spelled out its conversions, a kernel only moves them. LLVM would still
    do some of that through `f32`, by calling a routine that many systems lack.
  }];
}

//===----------------------------------------------------------------------===//
// The CPU
//===----------------------------------------------------------------------===//

defvar Ng_CpuOption = Option<"cpu", "cpu", "std::string", [{"native"}],
                             "The LLVM name of the processor to generate code for">;

def CpuSplitTapsPass : Pass<"ng-cpu-split-taps", "::mlir::func::FuncOp"> {
  let summary = "Takes a convolution's sum along one axis outside it, or into its channels";
  let description = [{
    It does so where many taps meet only padding, where the result has too few channels to fill a
    vector, and where a volume's planes can then use Winograd's method. It needs constant `f32`
    weights and static spatial sizes.
  }];
  let options = [
    Ng_CpuOption,
    Option<"fastMath", "fast-math", "bool", "true", "Prepare for the guarded algorithms">
  ];
  let dependentDialects = Ng_GeneratorDialects;
}

def CpuSelectKernelsPass : Pass<"ng-cpu-select-kernels", "::mlir::func::FuncOp"> {
  let summary = "Hands products and convolutions to the kernel generator";
  let description = [{
    Chooses each one's register tile, and cuts its weights into panels of that width, with ops that
    fold if the weights are constant.
  }];
  let options = [
    Ng_CpuOption,
    Option<"takesAll", "all", "bool", "false", "Also take what oneDNN is expected to run faster">,
    Option<"fastMath", "fast-math", "bool", "true", "Choose tiles that suit the guarded algorithms">
  ];
  let dependentDialects = Ng_GeneratorDialects;
}

def CpuFastAlgorithmsPass : Pass<"ng-cpu-fast-algorithms", "::mlir::func::FuncOp"> {
  let summary = "Switches contractions to Winograd's convolution or to pair sums";
  let description = [{
    It needs constant `f32` weights that are finite, and mostly neither zeros nor whole numbers.
  }];
  let options = [Ng_CpuOption];
  let dependentDialects = Ng_GeneratorDialects;
}

def CpuFuseLibraryCallsPass : Pass<"ng-cpu-fuse-library-calls", "::mlir::func::FuncOp"> {
  let summary = "Groups what oneDNN and the runtime have kernels for";
  let description = [{
    oneDNN takes `f32` matrix products and channels-last convolutions, with transposes of their
    operands and a chain of bias, residual and activation. The runtime takes `ng.top_k`.
  }];
  let options = [Option<"usesOneDnn", "onednn", "bool", "true", "Let oneDNN take what it can">];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

def CpuToHostPass : Pass<"ng-cpu-to-host", "::mlir::ModuleOp"> {
  let summary = "Splits a fused model into a host program and its kernels";
  let description = [{
    Tensors become buffers, and fusions become launches or library calls. Each distinct kernel is a
    function of `ng` ops in the nested module `@kernels`. Reshapes and contiguous slices are views,
    the inputs of a contiguous concat are computed in its buffer, and results in the caller's.
    Elementwise and row kernels, residual sums and `ng.replace_slice` work in place on a buffer that
    nothing reads later, which is never an input or a constant.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::ng::host::HostDialect"];
}

def CpuEmitLoopsPass : Pass<"ng-cpu-emit-loops", "::mlir::func::FuncOp"> {
  let summary = "Turns a kernel's linalg ops into one loop nest";
  let description = [{
    Each element is computed where it is used, so there are no intermediate buffers. It is placed in
    the outermost loop that its indices allow, so a row's statistic is computed once for the row.

    A tensor argument becomes a flat buffer followed by its dynamic sizes, and the results become
    the last buffers. That of a `tensor.insert_slice` already holds the destination. Loops count
    from zero in steps of one. One without results is parallel, and one with results is a reduction.

    A kernel with an `ng_gen` anchor is built by the generator instead. It comes out as vector code
    in work items, and is marked so that the passes which make those leave it alone.
  }];
  let options = [Ng_CpuOption];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def CpuTilePass : Pass<"ng-cpu-tile", "::mlir::func::FuncOp"> {
  let summary = "Cuts a kernel into work items";
  let description = [{
    Puts the kernel in an `scf.forall` over tiles of its outer parallel loops. A tile is a whole
    number of vectors, and is sized by its estimated cost, never by a thread count.
  }];
  let options = [Ng_CpuOption];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"
  ];
}

def CpuVectorizePass : Pass<"ng-cpu-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Runs iterations of a kernel's loops in vector lanes";
  let description = [{
    Picks the cheapest loop of each nest, which need not be the innermost: a pool or a column sum
    runs across its results, with their accumulators in registers. Tails and conditions are masks,
    so no access leaves its buffer.
  }];
  let options = [Ng_CpuOption];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::vector::VectorDialect"];
}

def CpuKernelAbiPass : Pass<"ng-cpu-kernel-abi", "::mlir::func::FuncOp"> {
  let summary = "Gives a tiled kernel the signature of an NgKernel";
  let description = [{
    Arguments are loaded from an array of words, the `scf.forall` becomes a loop over a range of
    work items, and their total is returned.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

#endif // NGDIALECT_CONVERSION_PASSES_TD
