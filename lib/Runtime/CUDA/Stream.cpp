//===- Stream.cpp - Launches, copies, graphs and timers -------------------===//

#include "Stream.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

using namespace ngdialect;
using namespace ngdialect::cuda;

static Event createEvent(unsigned flags) {
  CUevent event;
  NG_CUDA(cuEventCreate, &event, flags);
  return Event(event);
}

void cuda::orderStreams(CUstream first, CUstream second) {
  Event event = createEvent(CU_EVENT_DISABLE_TIMING);
  NG_CUDA(cuEventRecordWithFlags, event.get(), first, CU_EVENT_RECORD_DEFAULT);
  NG_CUDA(cuStreamWaitEvent, second, event.get(), CU_EVENT_WAIT_DEFAULT);
}

static OwnedStream createStream() {
  CUstream stream;
  // One that blocks would wait for the default stream, and forbid its use while recording.
  NG_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return OwnedStream(stream);
}

Stream::Stream(const Program *program)
    : program(program), own(createStream()), recorder(createStream()), current(own.get()) {}

CUstream Stream::getStream() {
  followsKernel = false;
  // The default stream cannot be captured, and other threads may be ordering results on any
  // other.
  return isRecording ? recorder.get() : current;
}

void Stream::setStream(void *stream) {
  CUstream next = stream ? static_cast<CUstream>(stream) : own.get();
  if (next != current)
    orderStreams(getStream(), next);
  current = next;
}

void Stream::copyToDevice(void *target, const void *source, size_t byteCount) {
  NG_CUDA(cuMemcpyHtoDAsync, toAddress(target), source, byteCount, getStream());
}

void Stream::copyToHost(void *target, const void *source, size_t byteCount) {
  NG_CUDA(cuMemcpyDtoHAsync, target, toAddress(source), byteCount, getStream());
}

void Stream::copyOnDevice(void *target, const void *source, size_t byteCount) {
  NG_CUDA(cuMemcpyDtoDAsync, toAddress(target), toAddress(source), byteCount, getStream());
}

void Stream::fill(void *target, NgWord value, size_t size, size_t count) {
  CUdeviceptr address = toAddress(target);
  if (size == 1)
    return NG_CUDA(cuMemsetD8Async, address, uint8_t(value), count, getStream());
  if (size == 2)
    return NG_CUDA(cuMemsetD16Async, address, uint16_t(value), count, getStream());
  for (size_t offset = 0; offset < size; offset += 4, value >>= 32)
    NG_CUDA(cuMemsetD32Async, address + offset, uint32_t(value), count, getStream());
}

void Stream::launch(int64_t position, int64_t blockCount, const NgWord *arguments) {
  const Program::Launch &launch = program->getLaunch(position);
  if (!std::in_range<int32_t>(blockCount))
    throw std::runtime_error("a grid cannot have " + std::to_string(blockCount) + " blocks");
  parameters.resize(launch.argumentCount);
  for (void *&parameter : parameters)
    parameter = const_cast<NgWord *>(arguments++);

  CUlaunchAttribute attributes[2] = {};
  unsigned attributeCount = 0;
  if (launch.cluster > 1) {
    CUlaunchAttribute &attribute = attributes[attributeCount++];
    attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attribute.value.clusterDim = {unsigned(launch.cluster), 1, 1};
  }
  // In a graph, only two kernels can have such an edge between them.
  if (launch.overlaps && followsKernel) {
    CUlaunchAttribute &attribute = attributes[attributeCount++];
    attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attribute.value.programmaticStreamSerializationAllowed = 1;
  }
  CUlaunchConfig config = {.gridDimX = unsigned(blockCount),
                           .gridDimY = 1,
                           .gridDimZ = 1,
                           .blockDimX = unsigned(launch.threads),
                           .blockDimY = 1,
                           .blockDimZ = 1,
                           .sharedMemBytes = unsigned(launch.sharedBytes),
                           .hStream = getStream(),
                           .attrs = attributeCount ? attributes : nullptr,
                           .numAttrs = attributeCount};
  NG_CUDA(cuLaunchKernelEx, &config, launch.function, parameters.data(), nullptr);
  followsKernel = true;
}

void Stream::wait() { NG_CUDA(cuStreamSynchronize, getStream()); }

void Stream::mark(const Event &event) {
  NG_CUDA(cuEventRecordWithFlags, event.get(), getStream(),
          isRecording ? CU_EVENT_RECORD_EXTERNAL : CU_EVENT_RECORD_DEFAULT);
}

void Stream::startTimer(size_t timer) {
  if (timer == timers.size())
    timers.push_back({createEvent(CU_EVENT_DEFAULT), createEvent(CU_EVENT_DEFAULT),
                      createEvent(CU_EVENT_DEFAULT)});
  mark(timers[timer].before);
  mark(timers[timer].start);
}

void Stream::stopTimer(size_t timer) { mark(timers[timer].stop); }

static double getNanoseconds(const Event &from, const Event &to) {
  float milliseconds = 0;
  NG_CUDA(cuEventElapsedTime, &milliseconds, from.get(), to.get());
  return std::max(milliseconds * 1e6, 0.0);
}

void Stream::readTimer(size_t timer, uint64_t *start, uint64_t *end) {
  const Timer &events = timers[timer];
  double duration =
      getNanoseconds(events.start, events.stop) - getNanoseconds(events.before, events.start);
  *start = getNanoseconds(timers.front().before, events.start);
  *end = *start + uint64_t(std::max(duration, 1.0));
}

void Stream::beginRecording() {
  // The other modes would make allocations fail while this lasts, even those of the application.
  NG_CUDA(cuStreamBeginCapture, recorder.get(), CU_STREAM_CAPTURE_MODE_RELAXED);
  isRecording = true;
  followsKernel = false;
}

CUgraphExec Stream::endRecording() {
  isRecording = followsKernel = false;
  CUgraph graph;
  NG_CUDA(cuStreamEndCapture, recorder.get(), &graph);
  std::unique_ptr<CUgraph_st, Destroy<&Driver::cuGraphDestroy>> owner(graph);
  CUgraphExec executable;
  NG_CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
  return executable;
}

void Stream::replay(void *recording) {
  NG_CUDA(cuGraphLaunch, static_cast<CUgraphExec>(recording), getStream());
}
