//===- CommandLine.h - What ng-run and ng-compile have in common ----------===//

#ifndef NGDIALECT_DRIVER_COMMANDLINE_H
#define NGDIALECT_DRIVER_COMMANDLINE_H

#include "ngdialect/Driver/Compile.h"

#include "llvm/Support/CommandLine.h"

namespace ngdialect {

/// The category of every option that `--help` lists.
llvm::cl::OptionCategory &getToolCategory();

/// Registers the model's argument and the options that say how to compile it.
struct ModelFlags {
  ModelFlags();

  ModelSource getSource() const { return {path}; }
  CompileOptions getOptions() const;

  llvm::cl::opt<std::string> path;
  llvm::cl::opt<std::string> backend;
  llvm::cl::list<std::string> inputShapes;
  llvm::cl::opt<bool> noFoldConstants;
};

/// Parses the command line, runs `tool`, and prints its error if any. Returns the exit status.
int runTool(int argc, char **argv, llvm::StringRef overview,
            llvm::function_ref<llvm::Error()> tool);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_COMMANDLINE_H
