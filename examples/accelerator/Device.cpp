//===- Device.cpp - A simulated accelerator, and its driver ---------------===//
//
// Its work is done as soon as it is given, so a queue holds nothing.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Runtime/DeviceABI.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <vector>

/// The accelerator's addresses have this bit set, so the host cannot use them by mistake.
constexpr uintptr_t kDeviceBit = uintptr_t(1) << 55;

template <typename Element = char>
static Element *decode(auto address) {
  return reinterpret_cast<Element *>(uintptr_t(address) ^ kDeviceBit);
}

/// The bytes that have gone to the accelerator and from it, for tests.
extern "C" {
NG_API std::atomic<uint64_t> ngSimBytesIn, ngSimBytesOut;
}

namespace {
struct Queue {
  /// The start and the end of each timer.
  std::vector<std::pair<uint64_t, uint64_t>> timers;
};

struct Instruction {
  bool hasDot, hasRelu;
};
} // namespace

static uint64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

static auto &getTimer(void *queue, size_t timer) {
  auto &timers = static_cast<Queue *>(queue)->timers;
  timers.resize(std::max(timers.size(), timer + 1));
  return timers[timer];
}

static void *allocate(void *, size_t byteCount, NgErrorSink *errors) {
  if (void *memory = operator new(byteCount, std::align_val_t(NG_ALIGNMENT), std::nothrow))
    return decode(memory);
  errors->report(errors, "the accelerator's memory is full");
  return nullptr;
}

static bool fill(void *, void *target, NgWord value, size_t size, size_t count, NgErrorSink *) {
  for (size_t element = 0; element < count; ++element)
    std::memcpy(decode(target) + element * size, &value, size);
  return true;
}

static const NgDeviceInfo kInfo = {"Simulated accelerator", "accelerator", ""};

extern "C" NG_API const NgDevice ngDevice = {
    .abiVersion = NG_ABI_VERSION,
    .list =
        [](const NgDeviceInfo **devices, size_t *count, NgErrorSink *) {
          *devices = &kInfo;
          *count = 1;
          return true;
        },
    .open = [](size_t, NgErrorSink *) -> void * { return const_cast<NgDeviceInfo *>(&kInfo); },
    .allocate = allocate,
    .release =
        [](void *, void *memory) {
          operator delete(decode(memory), std::align_val_t(NG_ALIGNMENT));
        },
    // Its steps are all a library's, so there are no kernels to load or launch.
    .loadProgram = [](void *device, const NgDeviceCode *, NgErrorSink *) { return device; },
    .unloadProgram = [](void *) {},
    .createQueue = [](void *, void *, bool, NgErrorSink *) -> void * { return new Queue; },
    .destroyQueue = [](void *queue) { delete static_cast<Queue *>(queue); },
    .copyToDevice =
        [](void *, void *target, const void *source, size_t byteCount, NgErrorSink *) {
          std::memcpy(decode(target), source, byteCount);
          ngSimBytesIn += byteCount;
          return true;
        },
    .copyToHost =
        [](void *, void *target, const void *source, size_t byteCount, NgErrorSink *) {
          std::memcpy(target, decode(source), byteCount);
          ngSimBytesOut += byteCount;
          return true;
        },
    .copyOnDevice =
        [](void *, void *target, const void *source, size_t byteCount, NgErrorSink *) {
          std::memcpy(decode(target), decode(source), byteCount);
          return true;
        },
    .fill = fill,
    .wait = [](void *, NgErrorSink *) { return true; },
    .startTimer =
        [](void *queue, size_t timer, NgErrorSink *) {
          getTimer(queue, timer).first = now();
          return true;
        },
    .stopTimer =
        [](void *queue, size_t timer, NgErrorSink *) {
          getTimer(queue, timer).second = now();
          return true;
        },
    .readTimer =
        [](void *queue, size_t timer, uint64_t *start, uint64_t *end, NgErrorSink *) {
          std::tie(*start, *end) = getTimer(queue, timer);
          return true;
        }};

//===----------------------------------------------------------------------===//
// The instructions
//===----------------------------------------------------------------------===//

static void *createPlan(const char *descriptions, const char *, const char *, NgErrorSink *errors) {
  try {
    std::vector<Instruction> plan;
    for (const auto &description : nlohmann::json::parse(descriptions))
      plan.push_back({description.at("dot"), description.at("relu")});
    return new auto(std::move(plan));
  } catch (const std::exception &error) {
    errors->report(errors, error.what());
    return nullptr;
  }
}

static bool run(void *plan, int64_t position, const NgWord *words, void *, NgErrorSink *) {
  Instruction instruction = (*static_cast<std::vector<Instruction> *>(plan))[position];
  auto activate = [&](float x) { return !instruction.hasRelu || x > 0 ? x : 0; };
  float *result = decode<float>(words[0]);
  const float *lhs = decode<float>(words[1]);
  if (!instruction.hasDot) {
    std::transform(lhs, lhs + words[2], result, activate);
    return true;
  }

  const float *rhs = decode<float>(words[2]);
  int64_t batches = words[3], rows = words[4], depth = words[5], columns = words[6];
  for (int64_t batch = 0; batch < batches; ++batch, rhs += depth * columns)
    for (int64_t row = 0; row < rows; ++row, lhs += depth)
      for (int64_t column = 0; column < columns; ++column) {
        double sum = 0;
        for (int64_t term = 0; term < depth; ++term)
          sum += double(lhs[term]) * rhs[term * columns + column];
        *result++ = activate(sum);
      }
  return true;
}

extern "C" NG_API const NgDeviceLibrary ngDeviceLibrary = {
    .abiVersion = NG_ABI_VERSION,
    .createPlan = createPlan,
    .destroyPlan = [](void *plan) { delete static_cast<std::vector<Instruction> *>(plan); },
    .createState = [](void *plan, NgErrorSink *) { return plan; },
    .destroyState = [](void *) {},
    .run = run};
