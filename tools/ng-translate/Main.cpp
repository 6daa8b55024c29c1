//===- Main.cpp - ng-translate: converts between formats ------------------===//

#include "ngdialect/Driver/CommandLine.h"

using namespace llvm;
using namespace ngdialect;

int main(int argc, char **argv) {
  SourceFlags flags;
  cl::opt<std::string> output(
      "o", cl::init("-"), cl::value_desc("OUT"), cl::cat(getToolCategory()),
      cl::desc("The .mlir, .mlirbc, .json or .cpio file to write, in place of printing MLIR"));

  return runTool(argc, argv, "Converts a model to another format\n", [&]() -> Error {
    Expected<ModelSource> source = flags.readSource();
    return source ? translateToFile(*source, output) : source.takeError();
  });
}
