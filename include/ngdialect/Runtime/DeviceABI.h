//===- DeviceABI.h - Modules that drive devices, and their libraries ------===//
//
// The contract between the runtime and the modules that give it memory and queues on a GPU or
// another device. A function that returns null or false has reported why.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_RUNTIME_DEVICEABI_H
#define NGDIALECT_RUNTIME_DEVICEABI_H

#include "ngdialect/Runtime/ABI.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The library that a generated kernel's launch names. Its first argument is the number of blocks.
#define NG_DEVICE_STEP_LIBRARY "device"

typedef struct NgDeviceInfo {
  const char *name;
  /// `gpu`, `cpu` or `accelerator`.
  const char *kind;
  /// What to compile for, as `--gpu-arch` takes it.
  const char *gpuArch;
} NgDeviceInfo;

/// A model's kernels come in parts, numbered from 0. Each part has one image or more, in different
/// formats, of which a module needs to load only one. They are in the order of preference.
typedef struct NgDeviceImage {
  int64_t part;
  /// `cubin`, `ptx` or `spirv`.
  const char *format;
  /// Aligned to NG_ALIGNMENT, and followed by a zero byte that `byteCount` leaves out.
  const void *data;
  size_t byteCount;
} NgDeviceImage;

/// How a step launches its kernel. Several steps may name one kernel.
typedef struct NgDeviceLaunch {
  const char *kernel;
  int64_t part;
  /// A letter for each argument: `b` for a buffer, `i` for a 64-bit integer.
  const char *arguments;
  /// For each block.
  int64_t threads, sharedBytes;
  /// How many blocks form a cluster.
  int64_t cluster;
  /// Whether the kernel itself waits for the one before it, and so may start early.
  bool overlaps;
} NgDeviceLaunch;

typedef struct NgDeviceCode {
  const NgDeviceImage *images;
  size_t imageCount, partCount;
  const NgDeviceLaunch *launches;
  size_t launchCount;
} NgDeviceCode;

/// The driver of the devices `x` is the symbol `ngDevice` of `libngdialect-x.so`. Threads share a
/// device and a program, and a queue serves one thread at a time. No count of bytes is 0.
typedef struct NgDevice {
  uint32_t abiVersion;

  /// Called until it has succeeded once. The list, which may be empty, lasts for good.
  bool (*list)(const NgDeviceInfo **devices, size_t *count, NgErrorSink *errors);
  /// Called at most once with success for each position in that list. A device stays open.
  void *(*open)(size_t position, NgErrorSink *errors);
  /// Optional. On each thread, every use of what follows, and of an NgDeviceLibrary, lies between
  /// these two. They may nest.
  bool (*enter)(void *device, NgErrorSink *errors);
  void (*leave)(void *device);

  /// Returns an address that is aligned to NG_ALIGNMENT, and that offsets may be added to.
  void *(*allocate)(void *device, size_t byteCount, NgErrorSink *errors);
  /// No queue has unfinished work that uses the memory.
  void (*release)(void *device, void *memory);
  /// Optional. The same for host memory that copies are faster with.
  void *(*allocateStaging)(void *device, size_t byteCount, NgErrorSink *errors);
  void (*releaseStaging)(void *device, void *memory);

  /// All that `code` points to outlives the program. It may have no parts.
  void *(*loadProgram)(void *device, const NgDeviceCode *code, NgErrorSink *errors);
  void (*unloadProgram)(void *program);

  /// A queue does its work in order. `program` is null for one that launches nothing.
  void *(*createQueue)(void *device, void *program, bool isTimed, NgErrorSink *errors);
  /// The queue has been waited for.
  void (*destroyQueue)(void *queue);
  /// These five add work, and need not wait. Host memory stays as it is until the next `wait`.
  bool (*copyToDevice)(void *queue, void *target, const void *source, size_t byteCount,
                       NgErrorSink *errors);
  bool (*copyToHost)(void *queue, void *target, const void *source, size_t byteCount,
                     NgErrorSink *errors);
  bool (*copyOnDevice)(void *queue, void *target, const void *source, size_t byteCount,
                       NgErrorSink *errors);
  /// Writes the first `size` bytes of `value`, `count` times. `size` is 1, 2, 4 or 8, and if it is
  /// not 1, then `count` is.
  bool (*fill)(void *queue, void *target, NgWord value, size_t size, size_t count,
               NgErrorSink *errors);
  /// Runs the code's launch at `position` on a positive number of blocks.
  bool (*launch)(void *queue, int64_t position, int64_t blockCount, const NgWord *arguments,
                 NgErrorSink *errors);
  /// Returns when all of the queue's work is done.
  bool (*wait)(void *queue, NgErrorSink *errors);

  /// On a timed queue, these two surround each step, which may turn out to add no work. In each
  /// call of a model the timers count up from 0.
  bool (*startTimer)(void *queue, size_t timer, NgErrorSink *errors);
  bool (*stopTimer)(void *queue, size_t timer, NgErrorSink *errors);
  /// After a `wait`, gives both times in nanoseconds from any origin that the call's timers share.
  bool (*readTimer)(void *queue, size_t timer, uint64_t *start, uint64_t *end, NgErrorSink *errors);

  /// Optional. Sends later work to a stream of the application's, or with null to the queue's own.
  /// That work follows all that the stream before it has been given so far.
  bool (*setStream)(void *queue, void *stream, NgErrorSink *errors);
  /// Optional. The stream that work goes to just now, for libraries.
  void *(*getStream)(void *queue);

  /// Optional. Between these two, work is recorded and not done. There is no `wait`, and no copy
  /// from or to the host. `endRecording` ends it even if it fails.
  bool (*beginRecording)(void *queue, NgErrorSink *errors);
  void *(*endRecording)(void *queue, NgErrorSink *errors);
  /// Adds the recorded work to the queue that it was recorded on.
  bool (*replay)(void *queue, void *recording, NgErrorSink *errors);
  /// A replay of it may be unfinished.
  void (*destroyRecording)(void *recording);

  /// Comes with `setStream`. Makes later work on `second` follow all that `first` has been given.
  bool (*orderStreams)(void *device, void *first, void *second, NgErrorSink *errors);
} NgDevice;
#define NG_DEVICE_SYMBOL "ngDevice"

/// What an NgLibrary is to the CPU. In an artifact for a device, the library `x` is the symbol
/// `ngDeviceLibrary` of `libngdialect-x.so`. Each function is called with the device entered, which
/// for CUDA means that its primary context is current.
typedef struct NgDeviceLibrary {
  uint32_t abiVersion;
  /// `descriptions` is as for an NgLibrary. `deviceWeights` is a finished copy of `hostWeights`,
  /// and both outlive the plan. It may allocate, and time work on a stream of its own.
  void *(*createPlan)(const char *descriptions, const char *hostWeights, const char *deviceWeights,
                      NgErrorSink *errors);
  void (*destroyPlan)(void *plan);
  /// Makes what one context needs for itself, such as handles and a workspace.
  void *(*createState)(void *plan, NgErrorSink *errors);
  /// The context's work is done by then.
  void (*destroyState)(void *state);
  /// Adds the step at `position` to `stream`, which may differ from one run to the next.
  ///
  /// A run is recorded only if this state has made one before with the same position and integers,
  /// and that earlier one may allocate, wait and time. Buffers may have moved since. Recordings
  /// keep addresses, so memory that a run has used must stay until the state is destroyed.
  bool (*run)(void *state, int64_t position, const NgWord *arguments, void *stream,
              NgErrorSink *errors);
} NgDeviceLibrary;
#define NG_DEVICE_LIBRARY_SYMBOL "ngDeviceLibrary"

#ifdef __cplusplus
} // extern "C"
#endif

#endif // NGDIALECT_RUNTIME_DEVICEABI_H
