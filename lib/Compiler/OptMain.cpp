//===- OptMain.cpp - The ng-opt driver ------------------------------------===//

#include "ngdialect/Compiler/CAPI.h"
#include "ngdialect/Compiler/Pipelines.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

int ngOptMain(int argc, char **argv) {
  registerTransformsPasses();
  ng::registerPassesAndPipelines();
  DialectRegistry registry;
  ng::registerDialects(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "The ngdialect optimizer\n", registry));
}
