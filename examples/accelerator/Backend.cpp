//===- Backend.cpp - Compiling for a simulated accelerator ----------------===//
//
// The accelerator has one instruction for each of an f32 product, a ReLU, and the two together.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Compiler/DeviceProgram.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
/// Describes each step to Device.cpp: what to do, and the buffers and sizes to do it with.
struct Instructions final : KernelLibrary {
  StringRef getName() const override { return "sim"; }

  std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                      function_ref<bool(Value)>) const override {
    auto dot = dyn_cast<DotOp>(group.front());
    bool hasRelu = isa<ReluOp>(group.back());
    if (group.size() != size_t(bool(dot) + hasRelu))
      return std::nullopt;
    Value input = group.front()->getOperand(0), result = group.back()->getResult(0);
    if (!getElementType(result).isF32())
      return std::nullopt;

    LibraryCall call{llvm::json::Object{{"dot", bool(dot)}, {"relu", hasRelu}},
                     {{result}, {input}}};
    int64_t rank = getRank(input);
    if (!dot) {
      call.words.push_back({input, getAxisRange(0, rank)});
      return call;
    }
    int64_t batch = dot.getBatch(), contract = dot.getContract();
    call.words.append({{dot.getRhs()},
                       {input, getAxisRange(0, batch)},
                       {input, getAxisRange(batch, rank - contract)},
                       {input, getAxisRange(rank - contract, rank)},
                       {dot.getRhs(), getAxisRange(batch + contract, getRank(dot.getRhs()))}});
    return call;
  }
};

struct SimBackend final : Backend {
  bool supports(Operation *op, const CompileOptions &) const override {
    return instructions.canRun(op);
  }

  LogicalResult compile(ModuleOp module, const CompileOptions &options,
                        Artifact &artifact) const override {
    return compileForLibrary(module, instructions, options, artifact);
  }

  Instructions instructions;
};
} // namespace

[[gnu::constructor]] static void registerSim() {
  registerBackend("sim", std::make_unique<SimBackend>());
}
