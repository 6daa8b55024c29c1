//===- Outputs.h - Saving and summarizing results -------------------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_OUTPUTS_H
#define NGDIALECT_TOOLS_NG_RUN_OUTPUTS_H

#include "Report.h"
#include "ngdialect/Driver/Model.h"

namespace ngdialect {

/// Gives `directory/output_0.npy`.
std::string getOutputPath(llvm::StringRef directory, size_t output);

/// Makes the folder if need be.
llvm::Error saveOutputs(const Context &context, llvm::StringRef directory);

/// Reports each result's type, range and first elements.
void summarizeOutputs(const Context &context, Report &report);

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_OUTPUTS_H
