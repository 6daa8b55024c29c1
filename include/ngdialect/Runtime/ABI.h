//===- ABI.h - What compiled code and modules see of the runtime ----------===//
//
// The contract between the runtime and everything that it loads: a model's host program and
// kernels, the engines that run other kinds of code, and the libraries that kernels come from.
// DeviceABI.h adds the modules that drive devices. Applications use Runtime.h instead.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_RUNTIME_ABI_H
#define NGDIALECT_RUNTIME_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NG_API __attribute__((visibility("default")))

/// Changes whenever anything in this file, or the description of a library step, does.
#define NG_ABI_VERSION 3

/// The alignment in bytes of the arena, and of each buffer in it and in the weights.
#define NG_ALIGNMENT 64

//===----------------------------------------------------------------------===//
// Host programs and kernels
//===----------------------------------------------------------------------===//

/// One argument of a kernel or a library step: a buffer's address, or an integer.
typedef int64_t NgWord;

/// The size of a kernel's scratch memory.
#define NG_SCRATCH_BYTES (4 << 20)

/// Computes the work items `[begin, end)` and returns how many there are in all, so an empty range
/// only asks for the count. Items are independent, and each takes roughly a microsecond or more.
/// `scratch` is aligned, and the kernel has it to itself. To the `int64_t` that it starts with, the
/// kernel adds how many elements a guard has made it compute again. The rest is as the item before
/// left it, if this thread has run all items from `start` on, and else undefined.
typedef int64_t (*NgKernel)(const NgWord *arguments, int64_t begin, int64_t end, void *scratch,
                            int64_t start);

/// A dense, row-major tensor whose type, rank and static dimensions the runtime has checked.
typedef struct NgInput {
  const void *data;
  const int64_t *shape;
} NgInput;

/// One call of a model. Every member is eight bytes wide. A function here that returns null or
/// false has recorded why, and the host program then returns at once. `step` indexes the `steps` of
/// the artifact's metadata.
typedef struct NgCall NgCall;
struct NgCall {
  const NgInput *inputs;
  const char *weights;
  /// How many calls this context has made before.
  uint64_t index;
  /// Returns scratch memory with undefined contents. Called at most once in a call.
  void *(*getArena)(NgCall *call, int64_t byteCount);
  /// Returns the buffer of a result, never null for an empty one. Called once for each result.
  void *(*getOutput)(NgCall *call, int64_t output, const int64_t *shape);
  /// Returns when all of the kernel's work items are done.
  void (*launch)(NgCall *call, int64_t step, NgKernel kernel, const NgWord *arguments);
  bool (*callLibrary)(NgCall *call, int64_t step, const NgWord *arguments);
  /// Marks the call as failed. In `message`, the first two `{}` stand for the two values.
  void (*fail)(NgCall *call, const char *message, int64_t first, int64_t second);
  /// Returns one of the context's numbered blocks of scratch memory, grown to at least `byteCount`.
  /// It may have moved, and only its first `keptCount` bytes are as they were.
  void *(*reserve)(NgCall *call, int64_t block, int64_t byteCount, int64_t keptCount);
  /// If the artifact is for a device, every buffer is that device's memory, and the host program
  /// touches it only through these three. They act in order with its steps. A scalar is the first
  /// `byteCount` bytes of a word.
  bool (*copy)(NgCall *call, void *target, const void *source, int64_t byteCount);
  bool (*readScalar)(NgCall *call, NgWord *value, const void *source, int64_t byteCount);
  bool (*writeScalar)(NgCall *call, void *target, const NgWord *value, int64_t byteCount);
};

/// The one symbol that native code exports.
typedef void (*NgHostProgram)(NgCall *call);
#define NG_HOST_PROGRAM_SYMBOL "ng_main"

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// Where a module says why it returned null or false. The message is copied.
typedef struct NgErrorSink NgErrorSink;
struct NgErrorSink {
  void (*report)(NgErrorSink *sink, const char *message);
};

/// The pool that generated kernels and libraries share.
typedef struct NgThreads NgThreads;
struct NgThreads {
  /// The most threads that work at once, the caller included.
  int64_t count;
  /// Splits `[0, itemCount)` into at most `count` even ranges, and returns when `body` has run on
  /// each. The ranges may run one after another, so none may wait for another. A range goes to the
  /// same thread each time when it can, which keeps its data in that core's cache.
  void (*parallelFor)(NgThreads *threads, int64_t itemCount,
                      void (*body)(void *closure, int64_t begin, int64_t end), void *closure);
};

/// A library of kernels. The library `x` is the symbol `ngLibrary` of `libngdialect-x.so`, which
/// stands beside the runtime; the library `builtin` is part of the runtime.
typedef struct NgLibrary {
  uint32_t abiVersion;
  /// Prepares all of a model's steps for this library, from a JSON array of their `description`s.
  /// Each also has `weightOffsets`, with an offset in `weights`, or null, for each of its
  /// arguments. `weights` is part of a mapped file. It and `threads` outlive the plan, which
  /// contexts share.
  void *(*createPlan)(const char *descriptions, const char *weights, NgThreads *threads,
                      NgErrorSink *errors);
  void (*destroyPlan)(void *plan);
  /// Makes what one context needs for itself, such as scratch memory.
  void *(*createState)(void *plan, NgErrorSink *errors);
  void (*destroyState)(void *state);
  /// Runs the step at `position` in the plan's descriptions.
  bool (*run)(void *state, int64_t position, const NgWord *arguments, NgErrorSink *errors);
} NgLibrary;
#define NG_LIBRARY_SYMBOL "ngLibrary"

/// Runs code that is not native. The engine `x` is the symbol `ngEngine` of `libngdialect-x.so`.
typedef struct NgEngine {
  uint32_t abiVersion;
  /// `code` is page-aligned and outlives the program.
  void *(*load)(const void *code, size_t byteCount, NgErrorSink *errors);
  void (*unload)(void *program);
  /// Acts as a host program. Several threads may run one program at once.
  void (*run)(void *program, NgCall *call);
} NgEngine;
#define NG_ENGINE_SYMBOL "ngEngine"

#ifdef __cplusplus
} // extern "C"
#endif

#endif // NGDIALECT_RUNTIME_ABI_H
