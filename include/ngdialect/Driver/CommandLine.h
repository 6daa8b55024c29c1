//===- CommandLine.h - What the tools have in common ----------------------===//

#ifndef NGDIALECT_DRIVER_COMMANDLINE_H
#define NGDIALECT_DRIVER_COMMANDLINE_H

#include "ngdialect/Driver/Compile.h"
#include "ngdialect/Driver/Npz.h"

#include "llvm/Support/CommandLine.h"

#include <deque>

namespace ngdialect {

/// The category of every option that `--help` lists.
llvm::cl::OptionCategory &getToolCategory();

/// Registers the model's argument and `--bind`.
class SourceFlags {
public:
  SourceFlags();

  /// Reads the files to bind, whose values this object then keeps for the source.
  llvm::Expected<ModelSource> readSource();

private:
  llvm::cl::opt<std::string> path;
  llvm::cl::list<std::string> bindFiles;
  /// A tensor's view points into it, so it must not move.
  std::deque<Tensor> boundValues;
};

/// Also registers the options that say how to compile the model.
struct ModelFlags : SourceFlags {
  ModelFlags();

  CompileOptions getOptions() const;

  llvm::cl::opt<std::string> backend;
  llvm::cl::opt<std::string> math;
  llvm::cl::opt<std::string> cpuKernels;
  llvm::cl::opt<std::string> gpuArch;
  llvm::cl::opt<std::string> precision;
  llvm::cl::opt<std::string> gpuKernels;
  llvm::cl::opt<std::string> device;
  llvm::cl::list<std::string> inputShapes;
  llvm::cl::list<std::string> disabledPatterns;
  llvm::cl::opt<bool> remarks;
  llvm::cl::opt<bool> noFoldConstants;
};

/// Parses the command line, runs `tool`, and prints its error if any. Returns the exit status.
int runTool(int argc, char **argv, llvm::StringRef overview,
            llvm::function_ref<llvm::Error()> tool);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_COMMANDLINE_H
