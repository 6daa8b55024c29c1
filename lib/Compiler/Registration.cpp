//===- Registration.cpp - Dialects, passes and pipelines by name ----------===//

#include "ngdialect/Compiler/DevicePipelines.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/CudaLibraryPasses.h"
#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Conversion/OpenCLPasses.h"
#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Linalg/Transforms/AllInterfaces.h"
#include "mlir/Dialect/MemRef/Transforms/AllocationOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace mlir::ng;

static void registerBufferization(DialectRegistry &registry) {
  registry.insert<bufferization::BufferizationDialect>();
  arith::registerBufferDeallocationOpInterfaceExternalModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  arith::registerBufferViewFlowOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(registry);
  cf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  linalg::registerAllDialectInterfaceImplementations(registry);
  memref::registerAllocationOpInterfaceExternalModels(registry);
  memref::registerBufferViewFlowOpInterfaceExternalModels(registry);
  scf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
}

void ng::registerDialects(DialectRegistry &registry) {
  registry.insert<NgDialect, gen::GenDialect, host::HostDialect, affine::AffineDialect,
                  arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  nvgpu::NVGPUDialect, NVVM::NVVMDialect, linalg::LinalgDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
                  vector::VectorDialect>();
  func::registerInlinerExtension(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  registerBufferization(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

namespace {
struct OptimizeOptions : PassPipelineOptions<OptimizeOptions> {
  CompileOptions get() const {
    return {.disabledPatterns = llvm::to_vector(disabledPatterns), .foldConstants = foldConstants};
  }

  ListOption<std::string> disabledPatterns{*this, "disable-patterns",
                                           llvm::cl::desc("Names of patterns to leave out")};
  Option<bool> foldConstants{*this, "fold-constants", llvm::cl::desc("Evaluate ops on constants"),
                             llvm::cl::init(true)};
};

struct CpuPipelineOptions final : OptimizeOptions {
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("The LLVM name of the processor"),
                          llvm::cl::init("native")};
  Option<std::string> math{*this, "math", llvm::cl::desc("fast or strict"), llvm::cl::init("fast")};
  Option<std::string> kernels{*this, "kernels", llvm::cl::desc("auto, generated or onednn"),
                              llvm::cl::init("auto")};
};

struct GpuPipelineOptions final : OptimizeOptions {
  Option<std::string> arch{*this, "arch", llvm::cl::desc("The GPU, as --gpu-arch takes it")};
  Option<std::string> math{*this, "math", llvm::cl::desc("fast or strict"), llvm::cl::init("fast")};
  Option<std::string> precision{*this, "precision", llvm::cl::desc("f32 or tf32"),
                                llvm::cl::init("f32")};
  Option<std::string> kernels{*this, "kernels", llvm::cl::desc("auto, generated or libraries"),
                              llvm::cl::init("auto")};
};
} // namespace

static void registerGpuPipeline(StringRef name, const DevicePipelines &pipelines) {
  auto build = [=](OpPassManager &pm, StringRef text, function_ref<LogicalResult(const Twine &)>) {
    GpuPipelineOptions flags;
    if (failed(flags.parseFromString(text)))
      return failure();
    CompileOptions options = flags.get();
    options.gpuArch = flags.arch.empty() ? pipelines.baselineArch.str() : flags.arch;
    options.math = flags.math;
    options.precision = flags.precision;
    options.gpuKernels = flags.kernels;
    buildPreparationPipeline(pm, options);
    // There is no model yet, and so no context to report bad options to.
    MLIRContext context(MLIRContext::Threading::DISABLED);
    if (failed(pipelines.buildPipeline(pm, options, UnknownLoc::get(&context))))
      return failure();
    pipelines.buildKernelPipeline(pm.nest<gpu::GPUModuleOp>(), options);
    return success();
  };
  registerPassPipeline(
      ("ng-lower-to-" + name).str(),
      ("Lowers a model to a host program and kernels, as the " + name + " back end does").str(),
      build, [](function_ref<void(const mlir::detail::PassOptions &)> show) {
        show(GpuPipelineOptions());
      });
}

void ng::registerPassesAndPipelines() {
  registerNgOpenCLPasses();
  registerGpuPipeline("cuda", kCudaPipelines);
  registerGpuPipeline("opencl", kOpenCLPipelines);
  registerNgTransformsPasses();
  registerNgConversionPasses();
  registerNgGpuPasses();
  registerNgCudaLibraryPasses();
  PassPipelineRegistration<OptimizeOptions>("ng-optimize",
                                            "Simplifies, sinks, raises, folds and fuses",
                                            [](OpPassManager &pm, const OptimizeOptions &flags) {
                                              buildOptimizePipeline(pm, flags.get());
                                            });
  PassPipelineRegistration<>("ng-lower-to-linalg", "Lowers ng to linalg on tensors",
                             buildLowerToLinalgPipeline);
  PassPipelineRegistration<>("ng-lower-to-affine", "Lowers ng to affine loops over buffers",
                             buildLowerToAffinePipeline);
  PassPipelineRegistration<CpuPipelineOptions>(
      "ng-lower-to-cpu", "Lowers a model to the LLVM dialect, as the cpu back end does",
      [](OpPassManager &pm, const CpuPipelineOptions &flags) {
        CompileOptions options = flags.get();
        options.cpu = flags.cpu;
        options.math = flags.math;
        options.cpuKernels = flags.kernels;
        buildPreparationPipeline(pm, options);
        buildCpuPipeline(pm, options);
      });
}
