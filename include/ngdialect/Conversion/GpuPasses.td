//===- GpuPasses.td - Passes that lead to GPU kernels ---------------------===//

#ifndef NGDIALECT_CONVERSION_GPUPASSES_TD
#define NGDIALECT_CONVERSION_GPUPASSES_TD

include "mlir/Pass/PassBase.td"

defvar Ng_ArchOption = Option<"arch", "arch", "std::string", [{"opencl"}],
                              "The GPU to generate code for, as `--gpu-arch` takes it">;

defvar Ng_GpuKernelDialects = [
  "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
  "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
  "::mlir::ng::gen::GenDialect", "::mlir::nvgpu::NVGPUDialect", "::mlir::NVVM::NVVMDialect",
  "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
];

def GpuSelectLstmPass : Pass<"ng-gpu-select-lstm", "::mlir::func::FuncOp"> {
  let summary = "Hands recurrent layers to the GPU's generator";
  let description = [{
    It takes `f32` layers whose hidden weights fit in the registers of one cluster of blocks. All
    steps are then one kernel.
  }];
  let options = [Ng_ArchOption];
  let dependentDialects = ["::mlir::ng::gen::GenDialect", "::mlir::tensor::TensorDialect"];
}

def GpuSelectKernelsPass : Pass<"ng-gpu-select-kernels", "::mlir::func::FuncOp"> {
  let summary = "Hands products and convolutions to the GPU's generator";
  let description = [{
    Both operands get their summed axis last. A convolution's channels are padded to a multiple of
    four, for wide loads.
  }];
  let dependentDialects = ["::mlir::ng::gen::GenDialect", "::mlir::tensor::TensorDialect"];
}

def GpuSplitProductsPass : Pass<"ng-gpu-split-products", "::mlir::func::FuncOp"> {
  let summary = "Lets contractions run on tensor cores, with the accuracy of `f32`";
  let description = [{
    It needs constant `f32` weights that are finite, and mostly neither zeros nor whole numbers.
  }];
}

def GpuSplitReductionsPass : Pass<"ng-gpu-split-reductions", "::mlir::func::FuncOp"> {
  let summary = "Gives long reductions forms that many threads can share";
  let description = [{
    One with few results becomes two kernels, of which the first reduces parts. The position of an
    extreme becomes the least position that holds it. Scatters, running reductions and top-k become
    kernels of their own, and a top-k along a long axis becomes a merge sort.
  }];
  let dependentDialects = ["::mlir::ng::gen::GenDialect"];
}

def GpuToHostPass : Pass<"ng-gpu-to-host", "::mlir::ModuleOp"> {
  let summary = "Splits a fused model into a host program and its kernels";
  let description = "It is `ng-cpu-to-host` for a device that has no libraries.";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::ng::host::HostDialect"];
}

def GpuDescribeArgumentsPass : Pass<"ng-gpu-describe-arguments", "::mlir::ModuleOp"> {
  let summary = "Tells each kernel what holds in all of its launches";
  let description = [{
    That is which of its buffers are weights, and which power of two divides each address and index.
  }];
}

def GpuEmitAccumulationsPass : Pass<"ng-gpu-emit-accumulations", "::mlir::func::FuncOp"> {
  let summary = "Builds the kernel of a scatter, a running reduction or a top-k";
  let description = "Their results do not depend on the order in which threads run.";
  let options = [Ng_ArchOption];
  let dependentDialects = Ng_GpuKernelDialects;
}

def GpuEmitLoopsPass : Pass<"ng-gpu-emit-loops", "::mlir::func::FuncOp"> {
  let summary = "Turns a kernel's linalg ops into one loop nest, or builds its anchor";
  let description = [{
    The loops and arguments are those of `ng-cpu-emit-loops`. A kernel with an anchor comes out as
    the code of one thread.
  }];
  let options = [
    Ng_ArchOption,
    Option<"fastMath", "fast-math", "bool", "true", "Split attention's products for tensor cores">,
    Option<"allowsTf32", "tf32", "bool", "false", "Round the factors of `f32` products to TF32">
  ];
  let dependentDialects = Ng_GpuKernelDialects;
}

def GpuDistributePass : Pass<"ng-gpu-distribute", "::mlir::func::FuncOp"> {
  let summary = "Turns a loop nest into the code of one thread";
  let description = [{
    The loops around the outermost reduction become the grid. A team of threads shares each of their
    iterations, and combines its partial results with shuffles. A thread takes four neighbouring
    elements where it can. Reads across the rows of a buffer go through a tile of shared memory.
  }];
  let options = [Ng_ArchOption];
  let dependentDialects = Ng_GpuKernelDialects;
}

def GpuWidenAccessesPass : Pass<"ng-gpu-widen-accesses", "::mlir::func::FuncOp"> {
  let summary = "Merges accesses to neighbouring elements, where they are known to be aligned";
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def GpuOutlinePass : Pass<"ng-gpu-outline", "::mlir::ModuleOp"> {
  let summary = "Moves the kernels into a `gpu.module`";
  let description = [{
    A launch becomes a call of the library `device`, whose first argument is the number of blocks.
  }];
  let options = [Ng_ArchOption];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect"];
}

def GpuToNVVMPass : Pass<"ng-gpu-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers kernels to the LLVM and NVVM dialects";
  let description = "A math op that has no instruction becomes a call of the C function.";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect"
  ];
}

#endif // NGDIALECT_CONVERSION_GPUPASSES_TD
