//===- Plugin.cpp - ng for upstream's mlir-opt ----------------------------===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Dialect/Host/HostDialect.h"
#include "ngdialect/Dialect/NgDialect.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ng", NG_VERSION, [](DialectRegistry *registry) {
            registry->insert<ng::NgDialect, ng::host::HostDialect>();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ng", NG_VERSION, ng::registerPassesAndPipelines};
}
