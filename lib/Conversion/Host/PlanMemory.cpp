//===- PlanMemory.cpp - Places buffers in one arena -----------------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Runtime/ABI.h"

#include <map>

namespace mlir::ng {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A closed range of positions in the program.
struct Interval {
  int64_t first = std::numeric_limits<int64_t>::max(), last = 0;
};

struct Buffer {
  host::AllocOp alloc;
  Interval live;
  /// The position of the allocation itself.
  int64_t start;
  OpFoldResult offset;
};
} // namespace

/// The allocations, in the order in which they come alive.
static SmallVector<Buffer> findBuffers(func::FuncOp function) {
  DenseMap<Operation *, Interval> spans;
  int64_t position = 0;
  function.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].first = position++;
    spans[op].last = position - 1;
  });

  SmallVector<Buffer> buffers;
  function.walk([&](host::AllocOp alloc) {
    Interval live;
    SmallVector<Operation *> users(alloc->getUsers());
    while (!users.empty()) {
      Operation *user = users.pop_back_val();
      if (isa<host::ViewOp>(user)) {
        llvm::append_range(users, user->getUsers());
        continue;
      }
      // A use within a loop lasts for the whole loop.
      Interval span = spans.at(alloc->getBlock()->findAncestorOpInBlock(*user));
      live = {std::min(live.first, span.first), std::max(live.last, span.last)};
    }
    buffers.push_back({alloc, live, spans.at(alloc).first});
  });
  llvm::sort(buffers, [](const Buffer &a, const Buffer &b) {
    return std::pair(a.live.first, a.start) < std::pair(b.live.first, b.start);
  });
  return buffers;
}

/// Gives each buffer of static size the lowest offset that is free, and returns the bytes used.
static int64_t placeStaticBuffers(MutableArrayRef<Buffer> buffers, Builder &builder) {
  struct Tenant {
    int64_t end, lastUse;
  };
  std::map<int64_t, Tenant> tenants;
  int64_t total = 0;
  for (Buffer &buffer : buffers) {
    std::optional<int64_t> byteCount = getConstantIntValue(buffer.alloc.getSize());
    if (!byteCount)
      continue;
    std::erase_if(tenants, [&](auto &tenant) { return tenant.second.lastUse < buffer.live.first; });
    int64_t size = llvm::alignTo(*byteCount, NG_ALIGNMENT), offset = 0;
    for (auto [start, tenant] : tenants) {
      if (start - offset >= size)
        break;
      offset = tenant.end;
    }
    if (size > 0)
      tenants[offset] = {offset + size, buffer.live.last};
    total = std::max(total, offset + size);
    buffer.offset = builder.getIndexAttr(offset);
  }
  return total;
}

/// Moves the computation of `size` to before `start`, if it needs nothing but the inputs' sizes.
static LogicalResult hoist(Value size, Operation *start) {
  Operation *op = size.getDefiningOp();
  if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op))
    return failure();
  if (op->getBlock() == start->getBlock() && op->isBeforeInBlock(start))
    return success();
  for (Value operand : op->getOperands())
    if (failed(hoist(operand, start)))
      return failure();
  op->moveBefore(start);
  return success();
}

/// Places the remaining buffers after `total` bytes, and returns the new total.
static Value placeDynamicBuffers(MutableArrayRef<Buffer> buffers, Value total, GraphBuilder &b) {
  struct Slot {
    SetVector<Value> sizes;
    SmallVector<Buffer *> tenants;
  };
  SmallVector<Slot> slots;
  for (Buffer &buffer : buffers) {
    if (buffer.offset)
      continue;
    Value size = buffer.alloc.getSize();
    auto isFree = [&](Slot &slot) { return slot.tenants.back()->live.last < buffer.live.first; };
    Slot *slot =
        llvm::find_if(slots, [&](Slot &slot) { return isFree(slot) && slot.sizes.contains(size); });
    if (slot == slots.end())
      slot = llvm::find_if(slots, isFree);
    if (slot == slots.end())
      slot = &slots.emplace_back();
    slot->sizes.insert(size);
    slot->tenants.push_back(&buffer);
  }

  for (Slot &slot : slots) {
    for (Buffer *buffer : slot.tenants)
      buffer->offset = total;
    // A size may be negative here, if a later check is going to reject the inputs.
    Value largest = b.asValue(b.getIndexAttr(0));
    for (Value size : slot.sizes)
      largest = b.make<arith::MaxSIOp>(largest, size);
    total = b.asValue(b.computeSize(
        b.getAffineSymbolExpr(0) + b.getAffineSymbolExpr(1).ceilDiv(NG_ALIGNMENT) * NG_ALIGNMENT,
        {total, largest}));
  }
  return total;
}

/// Gives each buffer whose size becomes known only during the call a block that is free by then.
static void placeLateBuffers(MutableArrayRef<Buffer> buffers, func::FuncOp function) {
  int64_t firstBlock = 0;
  function.walk(
      [&](host::ReserveOp op) { firstBlock = std::max<int64_t>(firstBlock, op.getBlock() + 1); });
  // Reserving a block already ends the life of its previous tenant.
  llvm::sort(buffers, [](const Buffer &a, const Buffer &b) { return a.start < b.start; });
  SmallVector<int64_t> lastUses;
  for (Buffer &buffer : buffers) {
    int64_t *lastUse = llvm::find_if(lastUses, [&](int64_t use) { return use < buffer.start; });
    if (lastUse == lastUses.end())
      lastUse = &lastUses.emplace_back();
    *lastUse = buffer.live.last;
    GraphBuilder b(buffer.alloc.getLoc(), buffer.alloc);
    buffer.alloc.replaceAllUsesWith(
        b.make<host::ReserveOp>(firstBlock + (lastUse - lastUses.begin()), buffer.alloc.getSize(),
                                b.asValue(b.getIndexAttr(0))));
    buffer.alloc.erase();
  }
}

namespace {
struct PlanMemoryPass final : ng::impl::PlanMemoryPassBase<PlanMemoryPass> {
  void runOnOperation() override {
    SmallVector<Buffer> buffers = findBuffers(getOperation());
    if (buffers.empty())
      return markAllAnalysesPreserved();

    auto b = GraphBuilder(getOperation().getLoc(), &getOperation().front().front());
    Value staticTotal = b.asValue(b.getIndexAttr(placeStaticBuffers(buffers, b)));
    auto arena = host::ArenaOp::create(b, staticTotal);
    SmallVector<Buffer> late;
    llvm::erase_if(buffers, [&](const Buffer &buffer) {
      if (buffer.offset || succeeded(hoist(buffer.alloc->getOperand(0), arena)))
        return false;
      late.push_back(buffer);
      return true;
    });
    placeLateBuffers(late, getOperation());
    b.setInsertionPoint(arena);
    arena.getSizeMutable().assign(placeDynamicBuffers(buffers, staticTotal, b));

    for (Buffer &buffer : buffers) {
      b.setInsertionPoint(buffer.alloc);
      buffer.alloc.replaceAllUsesWith(b.make<host::ViewOp>(arena, b.asValue(buffer.offset)));
      buffer.alloc.erase();
    }
  }
};
} // namespace
