//===- Queue.h - One context's work on an OpenCL device -------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_OPENCL_QUEUE_H
#define NGDIALECT_LIB_RUNTIME_OPENCL_QUEUE_H

#include "Program.h"

namespace ngdialect::opencl {

/// See NgDevice for what each function does.
class Queue {
public:
  Queue(const Device &device, const Program *program, bool isTimed);

  void copy(void *target, const void *source, size_t byteCount);
  void fill(void *target, NgWord value, size_t size, size_t count);
  void launch(size_t position, size_t blockCount, const NgWord *arguments);
  void wait();

  void startTimer(size_t timer);
  void stopTimer() { isTiming = false; }
  std::pair<uint64_t, uint64_t> readTimer(size_t timer) const;

private:
  /// A kernel object holds its arguments, so each launch of each queue has its own.
  struct Kernel {
    const NgDeviceLaunch &launch;
    KernelHandle handle;
    bool wasLaunched = false;
  };
  /// The first command of a step, and the last if there are several. Markers around them would
  /// each cost a trip to the device.
  struct Timer {
    EventHandle first, last;
  };

  /// Calls a function whose last three arguments are a list of events to wait for, and its own.
  /// With `watched`, the next `wait` makes sure that the command has succeeded.
  cl_int enqueue(Kernel *watched, auto function, auto... arguments);

  QueueHandle queue;
  std::vector<Kernel> kernels;
  /// A driver may finish compiling a kernel when it first runs, and report only to its event.
  std::vector<std::pair<Kernel *, EventHandle>> firstLaunches;
  std::vector<Timer> timers;
  bool isTiming = false;
};

} // namespace ngdialect::opencl

#endif // NGDIALECT_LIB_RUNTIME_OPENCL_QUEUE_H
