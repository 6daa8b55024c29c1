//===- Stream.h - A queue on an NVIDIA GPU --------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDA_STREAM_H
#define NGDIALECT_LIB_RUNTIME_CUDA_STREAM_H

#include "Program.h"

namespace ngdialect::cuda {

using Event = std::unique_ptr<CUevent_st, Destroy<&Driver::cuEventDestroy>>;
using OwnedStream = std::unique_ptr<CUstream_st, Destroy<&Driver::cuStreamDestroy>>;

/// Makes later work on `second` follow all that `first` has been given.
void orderStreams(CUstream first, CUstream second);

/// The functions are those of NgDevice, but throw.
class Stream {
public:
  explicit Stream(const Program *program);

  void copyToDevice(void *target, const void *source, size_t byteCount);
  void copyToHost(void *target, const void *source, size_t byteCount);
  void copyOnDevice(void *target, const void *source, size_t byteCount);
  void fill(void *target, NgWord value, size_t size, size_t count);
  void launch(int64_t position, int64_t blockCount, const NgWord *arguments);
  void wait();

  void startTimer(size_t timer);
  void stopTimer(size_t timer);
  void readTimer(size_t timer, uint64_t *start, uint64_t *end);

  void setStream(void *stream);
  /// The stream for anything but one of the model's own kernels.
  CUstream getStream();

  void beginRecording();
  CUgraphExec endRecording();
  void replay(void *recording);

private:
  /// Between the first two there is nothing, which shows how long an event itself takes.
  struct Timer {
    Event before, start, stop;
  };

  void mark(const Event &event);

  const Program *program;
  OwnedStream own, recorder;
  CUstream current;
  bool isRecording = false;
  /// Whether the latest work is a kernel that the next may overlap.
  bool followsKernel = false;
  std::vector<void *> parameters;
  std::vector<Timer> timers;
};

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDA_STREAM_H
