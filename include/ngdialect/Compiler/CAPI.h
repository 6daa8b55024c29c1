//===- CAPI.h - The entry points of the compiler library ------------------===//
//
// libngdialect-compiler.so holds its own MLIR and LLVM and exports only these functions, so it can
// be opened on demand beside any other copy of them.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_COMPILER_CAPI_H
#define NGDIALECT_COMPILER_CAPI_H

#include "ngdialect/Runtime/ABI.h"
#include "ngdialect/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An input that becomes a constant.
typedef struct NgBoundInput {
  /// The input's name, or its position as `0` or `arr_0`.
  const char *name;
  NgTensor value;
} NgBoundInput;

typedef struct NgModelSource {
  /// The file to read or, if `data` is not null, just the model's name in messages.
  const char *path;
  const void *data;
  size_t size;
  /// They leave the model as it is read, so all other positions count the inputs that remain.
  const NgBoundInput *boundInputs;
  size_t boundInputCount;
} NgModelSource;

typedef struct NgCompileRequest {
  NgModelSource source;
  /// Replaced whole, or left as it was.
  const char *outputPath;
  const char *backend;
  /// An LLVM processor name such as `x86-64-v3`, or `native`.
  const char *cpu;
  /// `fast` or `strict`.
  const char *math;
  /// `auto`, `generated` or `onednn`.
  const char *cpuKernels;
  /// `NAME[,KEY=NUMBER]...`, such as `sm_90`. Empty means the back end's baseline.
  const char *gpuArch;
  /// `f32` or `tf32`.
  const char *precision;
  /// `auto`, `generated` or `libraries`.
  const char *gpuKernels;
  /// Each is `NAME=1x3x224x224`. NAME may be an input's position, and a dimension may be `?`.
  const char *const *inputShapes;
  size_t inputShapeCount;
  /// Each is `INPUT=OUTPUT`: an input that takes that output of the context's previous call.
  const char *const *states;
  size_t stateCount;
  /// Names of the graph optimizer's patterns to leave out.
  const char *const *disabledPatterns;
  size_t disabledPatternCount;
  /// Says on the standard error stream what was rewritten and fused, and why a candidate was not.
  bool printRemarks;
  bool foldConstants;
  /// Makes each node's value a result, in the order of evaluation and named after the node, in
  /// place of the model's own results. All back ends give the same list.
  bool exposeNodes;
} NgCompileRequest;

/// Compiles a model to an artifact. On failure, reports one message that names the file, the node
/// and the cause. Several threads may call this at once.
NG_API bool ngCompile(const NgCompileRequest *request, NgErrorSink *errors);

/// Writes a model in the format that the extension of `outputPath` names. As a path, `-` is the
/// standard input, or the standard output, which gets MLIR. Reports failure as ngCompile does.
NG_API bool ngTranslate(const NgModelSource *source, const char *outputPath, NgErrorSink *errors);

/// The `main` function of ng-opt.
NG_API int ngOptMain(int argc, char **argv);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // NGDIALECT_COMPILER_CAPI_H
