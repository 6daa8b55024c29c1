//===- Machine.cpp - Handles, bounds and ordering -------------------------===//

#include "Machine.h"

#include "Double.h"

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <stdexcept>

Machine &machine = *new Machine;
thread_local int contextDepth = 0;
static std::mutex mutex;

void merge(Clock &into, const Clock &from) {
  for (auto [stream, time] : from)
    into[stream] = std::max(into[stream], time);
}

static bool covers(const Clock &clock, Clock::value_type work) {
  return clock.contains(work.first) && clock.at(work.first) >= work.second;
}

/// What the host has waited for precedes everything.
static bool precedes(const Clock &earlier, const Clock &later) {
  return std::ranges::all_of(
      earlier, [&](auto work) { return covers(later, work) || covers(machine.finished, work); });
}

void require(bool holds, const char *rule) {
  if (!holds)
    throw std::logic_error(rule);
}

CUresult serve(const char *function, const std::function<void()> &body, bool needsContext) {
  std::scoped_lock lock(mutex);
  std::string name = function;
  name = name.substr(0, name.find("_v2"));
  ++machine.counts[name];
  try {
    require(machine.isInitialized || name == "cuInit", "cuInit comes first");
    require(contextDepth > 0 || !needsContext, "a context must be current");
    if (int64_t &failures = machine.failures[name]; failures > 0)
      return --failures, CUDA_ERROR_OUT_OF_MEMORY;
    body();
    return CUDA_SUCCESS;
  } catch (CUresult status) {
    return status;
  } catch (const std::logic_error &error) {
    ++machine.counts["violations"];
    std::fprintf(stderr, "%s breaks a rule: %s\n", name.c_str(), error.what());
    return CUDA_ERROR_INVALID_VALUE;
  }
}

void CUstream_st::add(const Work &work, bool isKernel) {
  if (capture) {
    capture->nodes.push_back(work);
    capture->endsWithKernel = isKernel;
    return;
  }
  ++clock[number];
  work(*this);
}

void Machine::requireHandle(const void *handle) const {
  require(handles.contains(handle), "a handle must be live");
}

CUstream_st &Machine::get(CUstream handle) {
  return !handle || handle == CU_STREAM_LEGACY ? defaultStream : get<CUstream_st>(handle);
}

void Machine::requireFinished(const Clock &clock, const char *what) const {
  require(precedes(clock, finished), what);
}

std::pair<const CUdeviceptr, Allocation> *Machine::findAllocation(CUdeviceptr address,
                                                                  size_t byteCount) {
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin())
    return nullptr;
  size_t offset = address - (--found)->first, size = found->second.size;
  return offset <= size && byteCount <= size - offset ? &*found : nullptr;
}

char *Machine::access(CUstream_st &stream, CUdeviceptr address, size_t byteCount, bool isWrite) {
  auto *found = findAllocation(address, byteCount);
  require(found, "device memory must lie within one live allocation");
  Allocation &allocation = found->second;
  require(precedes(isWrite ? allocation.uses : allocation.writes, stream.clock),
          "streams that share memory must be ordered");
  std::erase_if(allocation.uses, [&](auto work) { return covers(finished, work); });
  allocation.uses[stream.number] = stream.clock[stream.number];
  if (isWrite)
    allocation.writes[stream.number] = stream.clock[stream.number];
  return allocation.bytes.get() + (address - found->first);
}

bool ngDoubleIsDeviceRange(const void *address, size_t byteCount) {
  std::scoped_lock lock(mutex);
  return machine.findAllocation(reinterpret_cast<CUdeviceptr>(address), byteCount);
}

bool ngDoubleAddWork(void *stream) {
  return serve(__func__, [&] {
           machine.get(CUstream(stream)).add([](auto &) { machine.nanoseconds += 5000; });
         }) == CUDA_SUCCESS;
}

bool ngDoubleIsCapturing(void *stream) {
  bool isCapturing = false;
  serve(__func__, [&] { isCapturing = bool(machine.get(CUstream(stream)).capture); });
  return isCapturing;
}

int64_t ngDoubleCount(const char *name) {
  std::scoped_lock lock(mutex);
  return name == std::string_view("live") ? machine.handles.size() + machine.allocations.size()
                                          : machine.counts[name];
}

void ngDoubleFail(const char *function, int64_t count) {
  std::scoped_lock lock(mutex);
  machine.failures[function] = count;
}
