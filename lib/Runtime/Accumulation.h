//===- Accumulation.h - Scatters and running reductions -------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_ACCUMULATION_H
#define NGDIALECT_LIB_RUNTIME_ACCUMULATION_H

#include "ngdialect/Runtime/ABI.h"

#include <string_view>

namespace ngdialect {

using AccumulationKernel = void (*)(const NgWord *arguments, NgThreads &threads);

/// The kernel of `ng.scatter` or `ng.cumulate`. Throws if there is none. The arguments are:
///
///   scatter:  input, indices, updates, result, rows, width, update count
///   cumulate: input, result, and the three sizes
///
/// The result may be the input. An empty `combiner` replaces.
AccumulationKernel findAccumulationKernel(std::string_view op, std::string_view type,
                                          std::string_view combiner);

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_ACCUMULATION_H
