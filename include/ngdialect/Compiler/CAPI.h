//===- CAPI.h - The entry points of the compiler library ------------------===//
//
// libngdialect-compiler.so holds its own MLIR and LLVM and exports only these functions, so it can
// be opened on demand beside any other copy of them.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_COMPILER_CAPI_H
#define NGDIALECT_COMPILER_CAPI_H

#include "ngdialect/Runtime/ABI.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct NgCompileRequest {
  /// The file to read or, if `modelData` is not null, just the model's name in messages.
  const char *modelPath;
  const void *modelData;
  size_t modelSize;
  /// Replaced whole, or left as it was.
  const char *outputPath;
  const char *backend;
  /// An LLVM processor name such as `x86-64-v3`, or `native`.
  const char *cpu;
  /// Each is `NAME=1x3x224x224`. NAME may be an input's position, and a dimension may be `?`.
  const char *const *inputShapes;
  size_t inputShapeCount;
  bool foldConstants;
  /// Makes each node's value a result, in the order of evaluation and named after the node, in
  /// place of the model's own results. All back ends give the same list.
  bool exposeNodes;
} NgCompileRequest;

/// Compiles a model to an artifact. On failure, reports one message that names the file, the node
/// and the cause. Several threads may call this at once.
NG_API bool ngCompile(const NgCompileRequest *request, NgErrorSink *errors);

/// The `main` functions of ng-opt and ng-translate.
NG_API int ngOptMain(int argc, char **argv);
NG_API int ngTranslateMain(int argc, char **argv);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // NGDIALECT_COMPILER_CAPI_H
