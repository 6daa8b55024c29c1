//===- ThreadBlock.h - What the threads of a block do together ------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_THREADBLOCK_H
#define NGDIALECT_LIB_CONVERSION_GPU_THREADBLOCK_H

#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng::simt {

/// On a kernel all of whose indices fit in 32 bits.
constexpr StringLiteral kNarrowIndicesAttr = "ng_gen.narrow_indices";

/// The neighbouring elements that a thread takes at once.
constexpr int64_t kQuad = 4;

/// `size` threads whose numbers are `stride` apart. Both are powers of two.
struct Team {
  int64_t size = 1, stride = 1;
};

/// Builds at the insertion point of a builder, which starts in a kernel's outermost block. All
/// threads must reach whatever waits or exchanges values.
class ThreadBlock {
public:
  ThreadBlock(GraphBuilder &builder, const GpuTarget &target, int64_t threadCount);

  const int64_t threadCount;
  const Value threadId, blockId;

  /// Says how the kernel is launched. Called last, in the outermost block.
  void finish(Value blockCount, int64_t clusterSize = 1);
  /// Waits for the kernel before this one. Until then, only weights may be read.
  void awaitInputs();

  /// Reserves shared memory.
  Value allocate(int64_t count, Type type);
  /// Lets later allocations take the place of all earlier ones.
  void releaseAll();
  void barrier();

  /// Gives each member of a team the combination of their values.
  Value reduce(Value value, Team team, function_ref<Value(Value, Value)> combine);

private:
  Value shuffle(Value value, int32_t distance);
  Value view(int64_t offset, int64_t count, Type type);

  GraphBuilder &b;
  const GpuTarget &target;
  Value memory;
  int64_t usedBytes = 0, mostBytes = 0;
  /// The offset of eight bytes for each thread, once a reduction has needed them.
  std::optional<int64_t> exchange;
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_THREADBLOCK_H
