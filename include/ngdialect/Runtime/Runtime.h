//===- Runtime.h - Loading and running compiled models --------------------===//
//
// The C API of libngdialect-runtime.so, which needs neither LLVM nor the compiler. A model is
// immutable, so any number of threads may share it. A context holds what one call needs and serves
// one thread at a time.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_RUNTIME_RUNTIME_H
#define NGDIALECT_RUNTIME_RUNTIME_H

#include "ngdialect/Runtime/DeviceABI.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum NgStatus {
  NG_OK,
  NG_INVALID_ARGUMENT,
  /// The file is damaged, is no artifact, or is for another version of the runtime.
  NG_INVALID_ARTIFACT,
  /// This machine lacks a file, a module or a CPU feature.
  NG_UNAVAILABLE,
  NG_OUT_OF_MEMORY,
  /// The model refused its inputs' values, or one of its steps failed.
  NG_RUN_FAILED,
} NgStatus;

/// Says why this thread's latest failed call failed, without naming the artifact's file. Valid
/// until its next failure.
NG_API const char *ngGetLastError(void);

/// The folder that holds the runtime, where it looks for modules.
NG_API const char *ngGetModuleDirectory(void);

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

/// Lists the devices of a back end such as `cuda` or `opencl`. The list lasts for good.
NG_API NgStatus ngListDevices(const char *backend, const NgDeviceInfo **devices, size_t *count);

/// Finds the one that `choice` names by its position in that list or by a part of its name. Null or
/// empty text means the first GPU, or else the first device.
NG_API NgStatus ngFindDevice(const char *backend, const char *choice, const NgDeviceInfo **device);

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

/// A bool is one byte that holds 0 or 1.
typedef enum NgElementType {
  NG_BOOL,
  NG_I8,
  NG_I16,
  NG_I32,
  NG_I64,
  NG_U8,
  NG_U16,
  NG_U32,
  NG_U64,
  NG_F16,
  NG_BF16,
  NG_F32,
  NG_F64,
} NgElementType;

/// A view of dense, row-major elements, which are aligned to their size.
typedef struct NgTensor {
  NgElementType type;
  size_t rank;
  const int64_t *shape;
  const void *data;
  /// Whether `data` is memory of the model's device rather than the host's.
  bool isOnDevice;
} NgTensor;

/// The size of a dimension that each call decides.
#define NG_DYNAMIC (-1)

/// What a model declares about an input or an output.
typedef struct NgTensorInfo {
  const char *name;
  NgElementType type;
  size_t rank;
  const int64_t *shape;
  /// Null for each dimension but the named dynamic ones. Those of one name have one size.
  const char *const *dimensionNames;
  /// For an input that is used as an index, one more than its largest valid value. Otherwise 0.
  int64_t bound;
} NgTensorInfo;

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

typedef struct NgModel NgModel;

/// A kernel or a library call.
typedef struct NgStepInfo {
  /// The model's own name for the node.
  const char *name;
  const char *kind;
  /// The floating-point operations of one run by the direct method, and the bytes of its operands
  /// and results. They are 0 if a size is dynamic.
  uint64_t flops, bytes;
} NgStepInfo;

typedef struct NgProperty {
  const char *key;
  const char *value;
} NgProperty;

typedef struct NgModelInfo {
  const char *backend;
  size_t threadCount;
  const NgTensorInfo *inputs;
  size_t inputCount;
  const NgTensorInfo *outputs;
  size_t outputCount;
  const NgStepInfo *steps;
  size_t stepCount;
  /// The files other than the model's own that were read to compile it.
  const char *const *sources;
  size_t sourceCount;
  /// The inputs that take an output of the context's previous call. Neither is listed above.
  const NgTensorInfo *states;
  size_t stateCount;
  /// What the model says about itself, such as its `producer_name`, in the order of the keys.
  const NgProperty *metadata;
  size_t metadataCount;
  /// Null unless the model runs on a device, which has that position among its back end's.
  const NgDeviceInfo *device;
  size_t devicePosition;
} NgModelInfo;

#define NG_MAX_THREADS 1024

/// Loads an artifact. It holds native code, so trust it as you would a shared library. Its weights
/// are mapped: while the model lives, the file may be removed or replaced, but not written to.
///
/// A `threadCount` of 0 means as many threads as the affinity mask and the cgroup quota allow.
/// Models with the same count share one pool.
NG_API NgStatus ngModelLoad(const char *path, size_t threadCount, NgModel **model);

/// The same, with a choice of device as for ngFindDevice. The CPU's back ends ignore it.
NG_API NgStatus ngModelLoadOnDevice(const char *path, size_t threadCount, const char *device,
                                    NgModel **model);

/// The model's contexts must be gone. Accepts null.
NG_API void ngModelDestroy(NgModel *model);

/// The result lives as long as the model.
NG_API const NgModelInfo *ngModelGetInfo(const NgModel *model);

//===----------------------------------------------------------------------===//
// Contexts
//===----------------------------------------------------------------------===//

typedef struct NgContext NgContext;

/// All zeros is the default.
typedef struct NgContextOptions {
  /// If set, supplies each result's memory in place of the context, on the thread that runs the
  /// call. The memory is aligned to NG_ALIGNMENT, overlaps no input, and stays the caller's even if
  /// the call fails. `byteCount` is never 0. Returning null fails the call.
  void *(*allocateOutput)(void *allocator, size_t output, size_t byteCount);
  void *allocator;
  /// Times each step.
  bool profile;
  /// Fills scratch memory and results with NaNs first, so that reading unwritten memory shows.
  bool poison;
} NgContextOptions;

/// One run of a step.
typedef struct NgStepRun {
  size_t step;
  /// In nanoseconds, on a steady clock.
  uint64_t start, end;
  /// How many elements a guard has had computed again by the direct method.
  uint64_t redoneCount;
} NgStepRun;

/// `options` may be null.
NG_API NgStatus ngContextCreate(const NgModel *model, const NgContextOptions *options,
                                NgContext **context);

/// Accepts null.
NG_API void ngContextDestroy(NgContext *context);

/// Binds an input for all later calls. The shape is copied and the data is not: keep it alive and
/// unchanged during each call. On failure the earlier binding stays.
NG_API NgStatus ngContextBindInput(NgContext *context, size_t index, const NgTensor *tensor);

/// Calls the model. It allocates nothing once the context's buffers have grown to fit. After a
/// failure the results are undefined, and the context remains usable. The results are on the host,
/// and inputs on a device must be ready.
NG_API NgStatus ngContextRun(NgContext *context);

/// Returns one tensor for each output of the latest call, valid until the next call. Their data
/// may be bound as an input, and then stays intact for as long as it is bound.
NG_API const NgTensor *ngContextGetOutputs(const NgContext *context);

/// Makes all states zeros, as in a new context. An axis that calls append to is empty. Any other
/// dynamic size is that of the same name in the next call's inputs, or else 1.
NG_API NgStatus ngContextResetStates(NgContext *context);

/// Copies `value` into a state. A call that fails leaves the states as they were.
NG_API NgStatus ngContextSetState(NgContext *context, size_t index, const NgTensor *value);

/// Gives a copy of a state, which is valid until that state is asked for again.
NG_API NgStatus ngContextGetState(NgContext *context, size_t index, NgTensor *value);

/// Returns the runs of the last call in their order. There are none unless the context profiles.
NG_API const NgStepRun *ngContextGetProfile(const NgContext *context, size_t *count);

//===----------------------------------------------------------------------===//
// Calls that stay on a device
//===----------------------------------------------------------------------===//

/// Like ngContextRun, but leaves the results on the model's device and need not wait for them. The
/// work goes to `stream`, a CUstream, or with null to the context's own. It follows the context's
/// earlier work, so a stream must last until the context has used another or is gone. Inputs on the
/// host are free to change on return, and those on the device in the stream's order.
NG_API NgStatus ngContextEnqueue(NgContext *context, void *stream);

/// Returns when the context's work is done.
NG_API NgStatus ngContextWait(NgContext *context);

/// The device memory of a result. It may outlive its context and its model, but not the stream that
/// it was computed on, nor those that it is shared with.
typedef struct NgResult NgResult;

/// Keeps an output of the latest ngContextEnqueue from being reused. Null if it is already taken.
NG_API NgResult *ngContextTakeResult(NgContext *context, size_t output);

/// Makes later work on `stream` wait until the result is computed.
NG_API NgStatus ngResultShare(NgResult *result, void *stream);

/// Waits for the result, and copies its first `byteCount` bytes to the host.
NG_API NgStatus ngResultRead(NgResult *result, void *target, size_t byteCount);

/// Lets later calls reuse the memory, after the work that its streams have been given so far. Any
/// thread may call this. Accepts null.
NG_API void ngResultRelease(NgResult *result);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // NGDIALECT_RUNTIME_RUNTIME_H
