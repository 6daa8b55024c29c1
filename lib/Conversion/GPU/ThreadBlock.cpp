//===- ThreadBlock.cpp - What the threads of a block do together ----------===//

#include "ThreadBlock.h"

#include "ngdialect/Conversion/GpuPasses.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

/// One row of shared memory's banks.
constexpr int64_t kSharedAlignment = 128;

static MemRefType getSharedType(int64_t count, Type type) {
  return MemRefType::get(
      count, type, MemRefLayoutAttrInterface(),
      gpu::AddressSpaceAttr::get(type.getContext(), gpu::AddressSpace::Workgroup));
}

ThreadBlock::ThreadBlock(GraphBuilder &builder, const GpuTarget &target, int64_t threadCount)
    : threadCount(threadCount), threadId(builder.make<gpu::ThreadIdOp>(gpu::Dimension::x)),
      blockId(builder.make<gpu::BlockIdOp>(gpu::Dimension::x)), b(builder), target(target),
      memory(
          b.make<gpu::DynamicSharedMemoryOp>(getSharedType(ShapedType::kDynamic, b.getI8Type()))) {
  if (target.overlapsKernels())
    NVVM::GriddepcontrolOp::create(b, NVVM::GridDepActionKind::launch_dependents);
}

void ThreadBlock::finish(Value blockCount, int64_t clusterSize) {
  gen::GridOp::create(b, blockCount, threadCount, clusterSize, mostBytes);
}

void ThreadBlock::awaitInputs() {
  if (target.overlapsKernels())
    NVVM::GriddepcontrolOp::create(b, NVVM::GridDepActionKind::wait);
}

Value ThreadBlock::view(int64_t offset, int64_t count, Type type) {
  return b.make<memref::ViewOp>(getSharedType(count, type), memory,
                                b.make<arith::ConstantIndexOp>(offset), ValueRange());
}

Value ThreadBlock::allocate(int64_t count, Type type) {
  int64_t offset = usedBytes;
  usedBytes += llvm::alignTo(count * type.getIntOrFloatBitWidth() / 8, kSharedAlignment);
  mostBytes = std::max(mostBytes, usedBytes);
  return view(offset, count, type);
}

void ThreadBlock::releaseAll() {
  usedBytes = 0;
  exchange.reset();
}

void ThreadBlock::barrier() { gpu::BarrierOp::create(b); }

Value ThreadBlock::shuffle(Value value, int32_t distance) {
  Type type = value.getType(), word = b.getI32Type();
  Type bits = b.getIntegerType(type.getIntOrFloatBitWidth());
  if (type != bits)
    return b.make<arith::BitcastOp>(type, shuffle(b.make<arith::BitcastOp>(bits, value), distance));
  if (type == word)
    return gpu::ShuffleOp::create(b, value, distance, target.subgroupWidth, gpu::ShuffleMode::XOR)
        .getShuffleResult();
  if (!type.isInteger(64))
    return b.make<arith::TruncIOp>(type, shuffle(b.make<arith::ExtUIOp>(word, value), distance));
  auto moveLowWord = [&](Value whole) {
    return b.make<arith::ExtUIOp>(type, shuffle(b.make<arith::TruncIOp>(word, whole), distance));
  };
  Value shift = b.make<arith::ConstantIntOp>(type, 32), low = moveLowWord(value);
  return b.make<arith::OrIOp>(
      low, b.make<arith::ShLIOp>(moveLowWord(b.make<arith::ShRUIOp>(value, shift)), shift));
}

Value ThreadBlock::reduce(Value value, Team team, function_ref<Value(Value, Value)> combine) {
  int64_t distance = team.stride, span = team.size * team.stride;
  for (; distance < std::min(span, target.subgroupWidth); distance *= 2)
    value = combine(value, shuffle(value, distance));
  if (distance == span)
    return value;

  if (!exchange) {
    exchange = usedBytes;
    allocate(threadCount, b.getI64Type());
  }
  Value slots = view(*exchange, threadCount, value.getType());
  memref::StoreOp::create(b, value, slots, threadId);
  barrier();
  Value first = b.make<arith::AndIOp>(threadId, b.make<arith::ConstantIndexOp>(~(span - distance)));
  value = b.make<memref::LoadOp>(slots, first);
  for (int64_t offset = distance; offset < span; offset += distance) {
    Value slot = b.make<arith::AddIOp>(first, b.make<arith::ConstantIndexOp>(offset));
    value = combine(value, b.make<memref::LoadOp>(slots, slot));
  }
  barrier();
  return value;
}
