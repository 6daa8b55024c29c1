//===- GpuTarget.h - What the generator knows of a GPU --------------------===//

#ifndef NGDIALECT_CONVERSION_GPUTARGET_H
#define NGDIALECT_CONVERSION_GPUTARGET_H

#include "mlir/IR/Location.h"

#include <optional>
#include <string>

namespace mlir::ng {

struct GpuTarget {
  /// Reads `NAME[,KEY=NUMBER]...`, or reports an error at `loc`. The name is `opencl`, or `sm_80`
  /// or later. The keys `units`, `subgroup`, `threads`, `shared`, `f64`, `f16` and `portable`
  /// override its defaults.
  static std::optional<GpuTarget> parse(StringRef text, Location loc);

  /// Whether kernels may use NVIDIA's asynchronous copies and tensor cores.
  bool isCuda() const { return capability > 0 && !isPortable; }
  /// Whether a kernel may start while the one before it still runs.
  bool overlapsKernels() const { return isCuda() && capability >= 90; }
  /// The most blocks that can read each other's shared memory.
  int64_t getMaxClusterSize() const { return isCuda() && capability >= 90 ? 8 : 1; }

  std::string name;
  /// 90 for `sm_90`, and 0 for `opencl`.
  int64_t capability = 0;
  /// Multiprocessors, or subslices.
  int64_t unitCount = 6;
  int64_t subgroupWidth = 16, maxThreads = 256, maxSharedBytes = 32 << 10;
  bool hasF64 = true, hasF16 = true;
  /// Keeps the sizes of an NVIDIA card, but uses none of its own instructions.
  bool isPortable = false;
};

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_GPUTARGET_H
