//===- Inputs.h - The values that ng-run feeds to a model -----------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_INPUTS_H
#define NGDIALECT_TOOLS_NG_RUN_INPUTS_H

#include "Report.h"
#include "ngdialect/Driver/Model.h"
#include "ngdialect/Driver/Tensor.h"

namespace ngdialect {

struct InputFile {
  /// Empty if the file goes to the first input that has no other.
  std::string input;
  Tensor tensor;
};

/// Reads the files of `[NAME=]FILE.npy` arguments.
llvm::Expected<std::vector<InputFile>> readInputFiles(llvm::ArrayRef<std::string> arguments);

/// Gives the files' shapes in the form of CompileOptions::inputShapes.
std::vector<std::string> getInputShapes(llvm::ArrayRef<InputFile> files);

/// Puts the files' tensors in the order of the model's inputs, which must each have just one.
llvm::Expected<std::vector<Tensor>> arrangeInputs(const Model &model, std::vector<InputFile> files);

/// Makes the same values on every run. Dynamic dimensions take their sizes from `inputShapes`.
llvm::Expected<std::vector<Tensor>>
makeRandomInputs(const Model &model, llvm::ArrayRef<std::string> inputShapes, Report &report);

/// Makes a context and calls the model once. The inputs stay bound.
llvm::Expected<Context> runOnInputs(const Model &model, llvm::ArrayRef<Tensor> inputs,
                                    const NgContextOptions &options = {});

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_INPUTS_H
