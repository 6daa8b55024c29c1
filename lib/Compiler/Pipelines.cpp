//===- Pipelines.cpp - Pass pipelines and registration --------------------===//

#include "ngdialect/Compiler/Pipelines.h"

#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

void ng::buildPreparationPipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createRefineShapesPass({options.inputShapes}));
  pm.addPass(createCanonicalizerPass());
  // Canonicalization moves static shapes through loops, which ops after them can use in turn.
  pm.addPass(createRefineShapesPass());
  pm.addPass(createVerifyRunnablePass());
  if (options.exposeNodes)
    pm.addPass(createExposeNodesPass());
  pm.addNestedPass<func::FuncOp>(createCheckSizesPass());
}

void ng::registerDialects(DialectRegistry &registry) {
  registry.insert<NgDialect, func::FuncDialect, arith::ArithDialect, scf::SCFDialect,
                  tensor::TensorDialect>();
  func::registerInlinerExtension(registry);
}

void ng::registerPassesAndPipelines() { registerNgTransformsPasses(); }
