//===- Machine.h - The state of the driver's double -----------------------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_MACHINE_H
#define NGDIALECT_TEST_CUDA_DOUBLE_MACHINE_H

#include "../Simulator/Simulator.h"

#include <cuda.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// For each stream, how much of its work is known to come before. Work is done at once, and these
/// show whether a device could have done it in another order.
using Clock = std::map<int64_t, int64_t>;
void merge(Clock &into, const Clock &from);

struct CUstream_st;
using Work = std::function<void(CUstream_st &stream)>;

struct CUgraph_st {
  std::vector<Work> nodes;
  bool endsWithKernel = false;
};

struct CUgraphExec_st {
  std::vector<Work> nodes;
};

struct CUstream_st {
  /// Does the work, or captures it.
  void add(const Work &work, bool isKernel = false);

  int64_t number;
  Clock clock;
  std::unique_ptr<CUgraph_st> capture;
};

struct CUevent_st {
  bool isTimed;
  std::optional<Clock> clock;
  int64_t nanoseconds = 0;
};

struct CUfunc_st {
  size_t parameterCount;
  int64_t threads = 0, maxSharedBytes = 48 << 10;
  bool waitsForEarlier;
  /// If `NG_DOUBLE_SIMULATES` is set.
  std::optional<ptx::Kernel> code;
};

struct CUmod_st {
  std::string text;
  std::map<std::string, std::unique_ptr<CUfunc_st>> functions;
};

struct Allocation {
  size_t size;
  std::unique_ptr<char, void (*)(void *)> bytes;
  Clock writes, uses;
};

struct Machine {
  static constexpr CUdeviceptr kFirstAddress = CUdeviceptr(1) << 44;
  static constexpr int kMaxSharedBytes = 227 << 10;

  /// Null unless the bytes lie in one allocation.
  std::pair<const CUdeviceptr, Allocation> *findAllocation(CUdeviceptr address, size_t byteCount);
  /// Checks bounds and ordering, and returns where the bytes are kept.
  char *access(CUstream_st &stream, CUdeviceptr address, size_t byteCount, bool isWrite);
  void requireFinished(const Clock &clock, const char *what) const;

  template <typename Object>
  Object *adopt(Object *object) {
    handles.insert(object);
    return object;
  }
  template <typename Object>
  Object &get(Object *handle) {
    requireHandle(handle);
    return *handle;
  }
  CUstream_st &get(CUstream handle);
  template <typename Object>
  void destroy(Object *handle) {
    requireHandle(handle);
    handles.erase(handle);
    delete handle;
  }
  void requireHandle(const void *handle) const;

  bool isInitialized = false;
  std::set<const void *> handles;
  /// An address is never given out twice, so a stale one is always seen.
  std::map<CUdeviceptr, Allocation> allocations;
  CUdeviceptr nextAddress = kFirstAddress;
  CUstream_st defaultStream = {0};
  int64_t streamCount = 1;
  /// What the host has waited for.
  Clock finished;
  /// A kernel takes five microseconds, and an event one.
  int64_t nanoseconds = 0;
  std::map<std::string, int64_t, std::less<>> counts, failures;
};

extern Machine &machine;
/// How many times this thread has pushed the context.
extern thread_local int contextDepth;

/// Refuses a call that a correct program does not make.
void require(bool holds, const char *rule);

/// Runs the body of a function of the driver, which may throw a CUresult.
CUresult serve(const char *function, const std::function<void()> &body, bool needsContext = true);

#endif // NGDIALECT_TEST_CUDA_DOUBLE_MACHINE_H
