//===- Compile.cpp - From a module to an artifact -------------------------===//

#include "ngdialect/Compiler/Compile.h"

#include "Signature.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Transforms/TieStates.h"

using namespace mlir;
using namespace mlir::ng;

FailureOr<Artifact> ng::compile(ModuleOp module, const CompileOptions &options) {
  const Backend *backend = findBackend(options.backend, module.getLoc());
  if (!backend)
    return failure();
  if (!llvm::is_contained({"fast", "strict"}, options.math))
    return emitError(module.getLoc()) << "math is fast or strict, not '" << options.math << "'";
  if (!llvm::is_contained({"auto", "generated", "onednn"}, options.cpuKernels))
    return emitError(module.getLoc())
           << "the CPU's kernels are auto, generated or onednn, not '" << options.cpuKernels << "'";
  if (!llvm::is_contained({"f32", "tf32"}, options.precision))
    return emitError(module.getLoc())
           << "the precision is f32 or tf32, not '" << options.precision << "'";
  if (!llvm::is_contained({"auto", "generated", "libraries"}, options.gpuKernels))
    return emitError(module.getLoc()) << "the GPU's kernels are auto, generated or libraries, not '"
                                      << options.gpuKernels << "'";
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  // Private functions go away once they are inlined.
  for (auto function : module.getOps<func::FuncOp>())
    function.setVisibility(function == *entry ? SymbolTable::Visibility::Public
                                              : SymbolTable::Visibility::Private);

  PassManager pm(module.getContext());
  buildPreparationPipeline(pm, options);
  if (failed(pm.run(module)) || failed(tieStates(*entry, options.states)))
    return failure();

  Artifact artifact;
  artifact.metadata["backend"] = options.backend;
  llvm::json::Array sources;
  if (auto paths = module->getAttrOfType<ArrayAttr>(kSourcesAttr))
    for (Attribute path : paths)
      if (auto text = dyn_cast<StringAttr>(path))
        sources.push_back(text.str());
  artifact.metadata["sources"] = std::move(sources);
  describeSignature(*entry, artifact.metadata);
  if (failed(backend->compile(module, options, artifact)))
    return failure();
  return artifact;
}
