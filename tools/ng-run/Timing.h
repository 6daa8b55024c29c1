//===- Timing.h - Timing whole calls and their steps ----------------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_TIMING_H
#define NGDIALECT_TOOLS_NG_RUN_TIMING_H

#include "Report.h"
#include "ngdialect/Driver/Model.h"
#include "ngdialect/Driver/Tensor.h"

namespace ngdialect {

/// Repeats the context's call for up to `duration` seconds, and reports how long one takes.
llvm::Error benchmark(Context &context, double duration, Report &report);

/// Repeats a call for up to `duration` seconds, and reports the steps, the slowest first.
/// The last call is also written as a trace, unless `tracePath` is empty.
llvm::Error profile(const Model &model, llvm::ArrayRef<Tensor> inputs, double duration,
                    llvm::StringRef tracePath, Report &report);

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_TIMING_H
