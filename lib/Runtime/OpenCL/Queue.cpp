//===- Queue.cpp - One context's work on an OpenCL device -----------------===//

#include "Queue.h"

#include <cstring>
#include <format>
#include <ranges>
#include <utility>

using namespace ngdialect::opencl;

Queue::Queue(const Device &device, const Program *program, bool isTimed) {
  cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, cl_queue_properties(isTimed ? CL_QUEUE_PROFILING_ENABLE : 0), 0};
  queue = create<QueueHandle>("create a queue", clCreateCommandQueueWithProperties,
                              device.getContext(), device.getFacts().id, properties);
  if (!program)
    return;
  for (const NgDeviceLaunch &launch : program->getLaunches()) {
    cl_kernel kernel = kernels.emplace_back(launch, program->createKernel(launch)).handle.get();
    // A kernel whose uses of local memory have folded away has no argument for it.
    size_t count = std::strlen(launch.arguments);
    if (queryNumber<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) > count)
      check(clSetKernelArg(kernel, count, std::max<size_t>(launch.sharedBytes, 1), nullptr),
            "give a kernel its local memory");
  }
}

cl_int Queue::enqueue(Kernel *watched, auto function, auto... arguments) {
  cl_event event = nullptr;
  cl_int status =
      function(queue.get(), arguments..., 0, nullptr, isTiming || watched ? &event : nullptr);
  EventHandle owned(event);
  if (event && watched && clRetainEvent(event) == CL_SUCCESS)
    firstLaunches.emplace_back(watched, event);
  if (event && isTiming)
    (timers.back().first ? timers.back().last : timers.back().first) = std::move(owned);
  return status;
}

void Queue::copy(void *target, const void *source, size_t byteCount) {
  check(enqueue(nullptr, clEnqueueSVMMemcpy, /*blocking_copy=*/CL_FALSE, target, source, byteCount),
        "copy memory");
}

void Queue::fill(void *target, NgWord value, size_t size, size_t count) {
  check(enqueue(nullptr, clEnqueueSVMMemFill, target, &value, size, size * count), "fill memory");
}

void Queue::launch(size_t position, size_t blockCount, const NgWord *arguments) {
  auto &[launch, kernel, wasLaunched] = kernels.at(position);
  std::string_view kinds = launch.arguments;
  for (size_t index = 0; index < kinds.size(); ++index) {
    NgWord word = arguments[index];
    check(kinds[index] == 'b'
              ? clSetKernelArgSVMPointer(kernel.get(), index, reinterpret_cast<void *>(word))
              : clSetKernelArg(kernel.get(), index, sizeof(word), &word),
          "pass an argument to a kernel");
  }
  size_t threads = launch.threads, total = threads * blockCount;
  if (cl_int status = enqueue(std::exchange(wasLaunched, true) ? nullptr : &kernels[position],
                              clEnqueueNDRangeKernel, kernel.get(), 1, nullptr, &total, &threads))
    check(status, std::format("launch '{}'", launch.kernel));
}

void Queue::wait() {
  check(clFinish(queue.get()), "finish its work");
  for (auto &[kernel, event] : std::exchange(firstLaunches, {})) {
    auto status =
        queryNumber<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    // A kernel that has failed stays watched, so that the next call fails too.
    kernel->wasLaunched = status == CL_COMPLETE;
    check(status, std::format("run '{}'", kernel->launch.kernel));
  }
}

void Queue::startTimer(size_t timer) {
  timers.resize(timer);
  timers.emplace_back();
  isTiming = true;
}

static uint64_t getTime(const EventHandle &event, cl_profiling_info moment) {
  cl_ulong time = 0;
  check(clGetEventProfilingInfo(event.get(), moment, sizeof(time), &time, nullptr), "time a step");
  return time;
}

std::pair<uint64_t, uint64_t> Queue::readTimer(size_t timer) const {
  auto getStart = [](const Timer &step) { return getTime(step.first, CL_PROFILING_COMMAND_START); };
  auto getEnd = [](const Timer &step) {
    return getTime(step.last ? step.last : step.first, CL_PROFILING_COMMAND_END);
  };
  if (timers.at(timer).first)
    return {getStart(timers[timer]), getEnd(timers[timer])};
  // A step without work takes no time, and stands beside the nearest that has some.
  for (const Timer &before : timers | std::views::take(timer) | std::views::reverse)
    if (before.first)
      return {getEnd(before), getEnd(before)};
  for (const Timer &after : timers | std::views::drop(timer))
    if (after.first)
      return {getStart(after), getStart(after)};
  return {};
}
