//===- CommandLine.cpp - What ng-run and ng-compile have in common --------===//

#include "ngdialect/Driver/CommandLine.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace ngdialect;

cl::OptionCategory &ngdialect::getToolCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

ModelFlags::ModelFlags()
    : path(cl::Positional, cl::Required, cl::desc("MODEL"), cl::cat(getToolCategory())),
      backend("backend", cl::desc("Where to run: cpu (the default) or interpreter"),
              cl::value_desc("name"), cl::init(CompileOptions().backend),
              cl::cat(getToolCategory())),
      inputShapes("input-shape", cl::desc("Fix the shape of an input; ? leaves a size dynamic"),
                  cl::value_desc("NAME=1x3x224x224"), cl::cat(getToolCategory())),
      noFoldConstants("no-fold-constants", cl::desc("Compute even constant nodes in each call"),
                      cl::cat(getToolCategory())) {}

CompileOptions ModelFlags::getOptions() const {
  return {.backend = backend,
          .inputShapes = {inputShapes.begin(), inputShapes.end()},
          .foldConstants = !noFoldConstants};
}

int ngdialect::runTool(int argc, char **argv, StringRef overview, function_ref<Error()> tool) {
  cl::HideUnrelatedOptions(getToolCategory());
  cl::SetVersionPrinter([](raw_ostream &os) { os << "ngdialect " NG_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, overview);
  Error error = tool();
  if (!error)
    return EXIT_SUCCESS;
  outs().flush();
  WithColor::error(errs(), sys::path::filename(argv[0])) << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}
