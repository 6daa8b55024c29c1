//===- OpenCLPasses.td - Passes that lead from the gpu dialect to SPIR-V --===//

#ifndef NGDIALECT_CONVERSION_OPENCLPASSES_TD
#define NGDIALECT_CONVERSION_OPENCLPASSES_TD

include "mlir/Pass/PassBase.td"

def EmulateF16Pass : Pass<"ng-emulate-f16", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Gives `f16` values the type `i16`, for devices without `cl_khr_fp16`";
  let description = [{
    Kernels compute in `f32`, so they only move and convert `f16`. The conversions become integer
    arithmetic that rounds to the nearest even number, and keeps subnormals, infinities and NaN.
  }];
  let options = [
    Option<"arch", "arch", "std::string", [{"opencl,f16=0"}],
           "The device. If it has `f16`, nothing changes">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def GpuToOpenCLPass : Pass<"ng-gpu-to-opencl", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers kernels to the LLVM dialect, as LLVM's SPIR-V back end takes it";
  let description = [{
    Buffers become bare pointers, and dynamic shared memory becomes one more argument. Math ops and
    the ops of the gpu dialect become calls of OpenCL's built-in functions. A kernel that shuffles
    requires subgroups as wide as its shuffles. Control flow must already be in the cf dialect.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"];
}

#endif // NGDIALECT_CONVERSION_OPENCLPASSES_TD
