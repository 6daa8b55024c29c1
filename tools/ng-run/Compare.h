//===- Compare.h - Comparing results with a reference ---------------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_COMPARE_H
#define NGDIALECT_TOOLS_NG_RUN_COMPARE_H

#include "Report.h"
#include "ngdialect/Driver/Compile.h"
#include "ngdialect/Driver/Tensor.h"

namespace ngdialect {

/// Floats match if `|actual - expected| <= absolute + relative * |expected|`, or both are NaN. What
/// is unset depends on the element type. Integers must be equal.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
};

/// Fails unless the context's results match the files in `directory`.
llvm::Error compareWithFiles(const Context &context, llvm::StringRef directory, Tolerance tolerance,
                             Report &report);

/// Fails, naming the first node that differs, unless the context's results match the interpreter's.
/// The other arguments are what the context's model was compiled from and run on.
llvm::Error compareWithInterpreter(const Context &context, const ModelSource &source,
                                   const CompileOptions &options, llvm::ArrayRef<Tensor> inputs,
                                   Tolerance tolerance, Report &report);

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_COMPARE_H
