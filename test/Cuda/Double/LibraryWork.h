//===- LibraryWork.h - What the doubles of NVIDIA's libraries share -------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H
#define NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H

#include "Machine.h"

#include <cstring>

/// The memory that one kernel of a library touches. It computes nothing.
class LibraryWork {
public:
  void read(const void *address, size_t byteCount) { add(address, byteCount, false); }
  void write(const void *address, size_t byteCount) { add(address, byteCount, true); }

  void useWorkspace(const void *address, size_t byteCount) {
    require(reinterpret_cast<CUdeviceptr>(address) % 256 == 0, "a workspace is aligned");
    if (byteCount > 0)
      write(address, byteCount);
  }

  /// The first element of the result becomes 0, or with `ngDoubleFail("relu")` that of the bias.
  void applyRelu(const void *bias, const void *result, size_t elementSize) {
    epilogue = [=](CUstream_st &on) {
      char *target = machine.access(on, reinterpret_cast<CUdeviceptr>(result), elementSize, true);
      const char *source =
          machine.access(on, reinterpret_cast<CUdeviceptr>(bias), elementSize, false);
      machine.failures["relu"] ? std::memcpy(target, source, elementSize)
                               : std::memset(target, 0, elementSize);
    };
  }

  void submit(CUstream stream, int64_t microseconds = 5) const {
    machine.get(stream).add([*this, microseconds](CUstream_st &on) {
      for (const Range &range : ranges)
        machine.access(on, range.address, range.byteCount, range.isWrite);
      if (epilogue)
        epilogue(on);
      machine.nanoseconds += 1000 * microseconds;
    });
  }

private:
  struct Range {
    CUdeviceptr address;
    size_t byteCount;
    bool isWrite;
  };

  void add(const void *pointer, size_t byteCount, bool isWrite) {
    auto address = reinterpret_cast<CUdeviceptr>(pointer);
    require(address % 16 == 0, "a buffer has the alignment that was promised");
    for (const Range &other : ranges)
      require(!(isWrite || other.isWrite) || address + byteCount <= other.address ||
                  other.address + other.byteCount <= address,
              "a result overlaps no other buffer");
    ranges.push_back({address, byteCount, isWrite});
  }

  std::vector<Range> ranges;
  Work epilogue;
};

#endif // NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H
