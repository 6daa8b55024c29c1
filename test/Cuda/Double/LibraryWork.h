//===- LibraryWork.h - What the doubles of NVIDIA's libraries share -------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H
#define NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H

#include "Array.h"
#include "Machine.h"

#include <cstdlib>
#include <cstring>

/// A factor of results that are of the type `element`.
inline double readScale(const void *scale, Element element) {
  return element == Element::F64 ? *static_cast<const double *>(scale)
                                 : *static_cast<const float *>(scale);
}

/// With `ngDoubleFail("relu")`, NaN stays.
inline double applyRelu(double x) { return x > 0 || (x != x && machine.failures["relu"]) ? x : 0; }

/// One kernel of a library, and the memory that it touches.
class LibraryWork {
public:
  /// What each buffer's address must be a multiple of.
  size_t alignment = 16;

  void read(const DeviceTensor &tensor) { add(tensor.address, tensor.countBytes(), false); }
  void write(const DeviceTensor &tensor) { add(tensor.address, tensor.countBytes(), true); }

  void useWorkspace(const void *address, size_t byteCount) {
    require(reinterpret_cast<CUdeviceptr>(address) % 256 == 0, "a workspace is aligned");
    if (byteCount > 0)
      add(address, byteCount, true);
  }

  /// `compute` does what NVIDIA's manuals describe, and runs only if NG_DOUBLE_SIMULATES is set.
  void submit(CUstream stream, const Work &compute, int64_t microseconds = 5) const {
    bool computes = std::getenv("NG_DOUBLE_SIMULATES");
    machine.get(stream).add([=, ranges = ranges](CUstream_st &on) {
      for (const Range &range : ranges)
        machine.access(on, range.address, range.byteCount, range.isWrite);
      if (computes)
        compute(on);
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
    require(address % alignment == 0, "a buffer has the alignment that was promised");
    for (const Range &other : ranges)
      require(!(isWrite || other.isWrite) || address + byteCount <= other.address ||
                  other.address + other.byteCount <= address,
              "a result overlaps no other buffer");
    ranges.push_back({address, byteCount, isWrite});
  }

  std::vector<Range> ranges;
};

#endif // NGDIALECT_TEST_CUDA_DOUBLE_LIBRARYWORK_H
