//===- Outline.cpp - Moves kernels into a gpu.module ----------------------===//

#include "ThreadBlock.h"

#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Conversion/ToHost.h"
#include "ngdialect/Runtime/DeviceABI.h"

#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUOUTLINEPASS
#define GEN_PASS_DEF_GPUTOHOSTPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

/// Only a buffer of static size is passed as a bare pointer. Nothing reads the size.
constexpr int64_t kBufferSize = INT32_MAX;

static gen::GridOp getGrid(func::FuncOp kernel) { return *kernel.getOps<gen::GridOp>().begin(); }

/// Builds a kernel's `value` in the host program, given the values of its arguments.
static Value computeOnHost(OpBuilder &b, Value value, IRMapping &mapping) {
  if (!mapping.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      computeOnHost(b, operand, mapping);
    b.clone(*value.getDefiningOp(), mapping);
  }
  return mapping.lookup(value);
}

static void callDevice(host::LaunchOp launch, func::FuncOp kernel, const GpuTarget &target) {
  GraphBuilder b(launch.getLoc(), launch);
  gen::GridOp grid = getGrid(kernel);
  IRMapping mapping;
  mapping.map(kernel.getArguments(), launch.getWords());
  SmallVector<Value> words{computeOnHost(b, grid.getBlocks(), mapping)};
  llvm::append_range(words, launch.getWords());
  std::string letters;
  for (Type type : kernel.getArgumentTypes())
    letters += type.isIndex() ? 'i' : 'b';
  llvm::json::Value description = llvm::json::Object{{"kernel", kernel.getName()},
                                                     {"threads", grid.getThreads()},
                                                     {"sharedBytes", grid.getSharedBytes()},
                                                     {"cluster", grid.getCluster()},
                                                     {"arguments", letters},
                                                     {"overlaps", target.overlapsKernels()}};
  host::LibraryCallOp::create(b, NG_DEVICE_STEP_LIBRARY, words,
                              llvm::formatv("{0}", description).str(), launch.getNode(),
                              launch.getKind(), launch.getWorkAttr());
  launch.erase();
}

static void outline(func::FuncOp kernel, gpu::GPUModuleOp module) {
  GraphBuilder b(kernel.getLoc(), &kernel.front().front());
  for (BlockArgument argument : kernel.getArguments()) {
    if (auto type = dyn_cast<MemRefType>(argument.getType())) {
      argument.setType(
          MemRefType::get(kBufferSize, type.getElementType(), MemRefLayoutAttrInterface(),
                          b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Global)));
      continue;
    }
    argument.setType(b.getI64Type());
    Value index = b.make<arith::IndexCastOp>(b.getIndexType(), argument);
    argument.replaceAllUsesExcept(index, index.getDefiningOp());
  }
  b.setInsertionPoint(kernel.front().getTerminator());
  gpu::ReturnOp::create(b);
  kernel.front().back().erase();

  b.setInsertionPointToEnd(module.getBody());
  auto function = gpu::GPUFuncOp::create(b, kernel.getName(),
                                         b.getFunctionType(kernel.front().getArgumentTypes(), {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  if (Attribute mark = kernel->getAttr(kNarrowIndicesAttr))
    function->setAttr(kNarrowIndicesAttr, mark);
  gen::GridOp grid = getGrid(kernel);
  function.setKnownBlockSize(ArrayRef<int32_t>{int32_t(grid.getThreads()), 1, 1});
  if (int64_t blocks = getConstantIntValue(grid.getBlocks()).value_or(0);
      blocks > 0 && blocks <= INT32_MAX)
    function.setKnownGridSize(ArrayRef<int32_t>{int32_t(blocks), 1, 1});
  grid.erase();
  function.getBody().takeBody(kernel.getBody());
}

static LogicalResult checkSupport(func::FuncOp kernel, const GpuTarget &target) {
  if (kernel.getOps<gen::GridOp>().empty())
    return kernel.emitOpError("has not been distributed over threads");
  if (int64_t bytes = getGrid(kernel).getSharedBytes(); bytes > target.maxSharedBytes)
    return emitError(kernel.getLoc())
           << "its kernel needs " << bytes << " bytes of shared memory, but the device has "
           << target.maxSharedBytes;
  auto findF64 = [](Operation *op) {
    return WalkResult(success(llvm::none_of(
        op->getResultTypes(), [](Type type) { return getElementTypeOrSelf(type).isF64(); })));
  };
  if (!target.hasF64 && kernel.walk(findF64).wasInterrupted())
    return emitError(kernel.getLoc(), "it computes in f64, which the device cannot");
  return success();
}

namespace {
struct GpuOutlinePass final : ng::impl::GpuOutlinePassBase<GpuOutlinePass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::optional<GpuTarget> target = GpuTarget::parse(arch, module.getLoc());
    if (!target)
      return signalPassFailure();
    auto kernels = module.lookupSymbol<ModuleOp>(host::HostDialect::kKernelModule);
    if (!kernels)
      return;
    for (auto kernel : kernels.getOps<func::FuncOp>())
      if (failed(checkSupport(kernel, *target)))
        return signalPassFailure();

    SymbolTableCollection symbols;
    module.walk([&](host::LaunchOp launch) {
      callDevice(launch, symbols.lookupSymbolIn<func::FuncOp>(module, launch.getKernel()), *target);
    });
    OpBuilder b(kernels);
    auto outlined = gpu::GPUModuleOp::create(b, kernels.getLoc(), host::HostDialect::kKernelModule);
    for (auto kernel : kernels.getOps<func::FuncOp>())
      outline(kernel, outlined);
    kernels.erase();
  }
};

struct GpuToHostPass final : ng::impl::GpuToHostPassBase<GpuToHostPass> {
  void runOnOperation() override {
    if (failed(convertToHostProgram(getOperation(), /*libraries=*/{})))
      signalPassFailure();
  }
};
} // namespace
