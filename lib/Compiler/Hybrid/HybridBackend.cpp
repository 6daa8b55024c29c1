//===- HybridBackend.cpp - Artifacts for several back ends ----------------===//
//
// Each stage is compiled as a model of its own, so a back end needs to know nothing of the others.
//
//===----------------------------------------------------------------------===//

#include "../Backends.h"
#include "Placement.h"

#include "ngdialect/Compiler/Compile.h"
#include "ngdialect/Compiler/Passes.h"
#include "ngdialect/Dialect/Model.h"

using namespace mlir;
using namespace mlir::ng;
namespace json = llvm::json;

static FailureOr<Artifact> compileStage(func::FuncOp stage, CompileOptions options,
                                        bool takesDevice) {
  options.backend = cast<StringAttr>(stage->removeAttr(kBackendAttr)).str();
  if (!takesDevice)
    options.gpuArch.clear();
  // These have been applied to the whole, and stages may share weights.
  options.inputShapes.clear();
  options.states.clear();
  options.exposeNodes = options.ownsWeights = false;
  OwningOpRef<ModuleOp> module = ModuleOp::create(stage.getLoc());
  stage->moveBefore(module->getBody(), module->end());
  stage.setPublic();
  return compile(*module, options);
}

namespace {
struct HybridBackend final : Backend {
  LogicalResult compile(ModuleOp module, const CompileOptions &options,
                        Artifact &artifact) const override {
    SmallVector<std::string> backends(llvm::split(options.backend, ','));
    PassManager pm(module.getContext());
    pm.addPass(createPlacePass({backends, options.gpuArch}));
    pm.addPass(createPartitionPass());
    if (failed(pm.run(module)))
      return failure();

    Block &body = getEntryFunction(module)->front();
    DenseMap<Value, int64_t> numbers;
    auto define = [&](ValueRange values) {
      for (Value value : values)
        numbers.try_emplace(value, numbers.size());
    };
    auto getNumbers = [&](ValueRange values) {
      return json::Array(llvm::map_range(values, [&](Value value) { return numbers.at(value); }));
    };
    define(body.getArguments());
    json::Array stages;
    for (auto call : body.getOps<func::CallOp>()) {
      auto stage = module.lookupSymbol<func::FuncOp>(call.getCallee());
      bool takesDevice =
          stage->getAttrOfType<StringAttr>(kBackendAttr) == findFirstWithDevice(backends);
      FailureOr<Artifact> compiled = compileStage(stage, options, takesDevice);
      if (failed(compiled))
        return failure();
      artifact.stages.push_back(std::move(*compiled));
      stages.push_back(
          json::Object{{"inputs", getNumbers(call.getOperands())}, {"takesDevice", takesDevice}});
      define(call.getResults());
    }
    artifact.metadata["stages"] = std::move(stages);
    artifact.metadata["results"] = getNumbers(body.getTerminator()->getOperands());
    return success();
  }
};
} // namespace

std::unique_ptr<Backend> ng::createHybridBackend() { return std::make_unique<HybridBackend>(); }
