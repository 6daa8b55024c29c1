//===- Builtin.h - The library that is part of the runtime ----------------===//

#ifndef NGDIALECT_LIB_RUNTIME_BUILTIN_H
#define NGDIALECT_LIB_RUNTIME_BUILTIN_H

#include "ngdialect/Runtime/ABI.h"

namespace ngdialect {

/// Runs the steps that make poor generated kernels. There is one kind so far:
///
///   description  {"op": "top_k", "type": T, "indexType": "i32" | "i64", "largest": bool,
///                 "tiesToLast": bool}
///   arguments    input, indices, values, outer, axisSize, inner, k
extern const NgLibrary kBuiltinLibrary;

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_BUILTIN_H
