//===- Fuse.cpp - Groups ops into generated kernels -----------------------===//
//
// A generated kernel computes each element where it is needed, with no buffers in between. So a
// producer should join a group only if the group asks for each of its elements about once. Groups
// grow from their last op backwards, and each op tells how it reads its operands, given how it is
// itself read.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "llvm/ADT/TypeSwitch.h"

#include <map>

namespace mlir::ng {
#define GEN_PASS_DEF_FUSEPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Bounds compile time, and the code generator's depth of recursion.
constexpr size_t kMaxGroupSize = 48;
/// More streams than this defeat the prefetchers.
constexpr size_t kMaxExtraResultCount = 7;

namespace {
/// How a kernel reads a tensor, from the most to the least welcoming.
enum class Access {
  /// Its axes are the outer loops, so an element is computed once even if inner loops reuse it.
  Aligned,
  /// Each element is read about once, in some other order.
  Once,
  /// Elements are read many times.
  Repeated,
  /// It has to be in memory.
  Stored,
};

/// All of a group's reads of one op's result.
struct Demand {
  Operation *op = nullptr;
  Access access = Access::Aligned;
  /// The nearest op after it that is not elementwise, and so decides the indices. Null if several
  /// do.
  Operation *indexer = nullptr;
  /// Whether only elementwise ops lie on some path from it to the root, and so it has that shape.
  bool isAtRootPosition = false;
};

/// Grows one group, from its root backwards.
class Group {
public:
  /// `order` numbers the ops in program order.
  Group(Operation *root, const DenseMap<Operation *, int64_t> &order);

  SmallVector<Operation *> getOps() const { return llvm::to_vector(llvm::reverse(ops)); }
  ValueRange getExtraResults() const { return extraResults; }

private:
  void add(const Demand &demand);
  /// Why the group should not compute a producer, or an empty string.
  StringRef findObstacle(const Demand &demand) const;
  bool isUsedOutside(Operation *op) const;

  Operation *root;
  const DenseMap<Operation *, int64_t> &order;
  SmallVector<Operation *> ops;
  SmallVector<Value> extraResults;
  /// Latest first, so that an op is decided after all of its users.
  std::map<int64_t, Demand, std::greater<>> demands;
};
} // namespace

static SmallVector<int64_t> getSizesAboveOne(Value tensor) {
  return llvm::filter_to_vector(getTensorType(tensor).getShape(),
                                [](int64_t size) { return size != 1; });
}

bool ng::areTrailingAxes(ArrayRef<int64_t> axes, int64_t rank) {
  return axes.empty() || axes.front() == rank - int64_t(axes.size());
}

static Access getReshapeAccess(ReshapeOp op, Access access) {
  SmallVector<int64_t> from = getSizesAboveOne(op.getInput()), to = getSizesAboveOne(op);
  if (from == to && llvm::count_if(from, ShapedType::isDynamic) <= 1)
    return access;
  // Unless the innermost axis is kept or split, each vector lane would need a division.
  if (!from.empty() && !to.empty() && from.back() > 0 && to.back() > 0 &&
      from.back() % to.back() == 0)
    return std::max(access, Access::Once);
  return Access::Stored;
}

/// An operand's element is read once for each element of the other's own axes.
static Access getDotAccess(DotOp op, unsigned operand) {
  ArrayRef<int64_t> other = getTensorType(op->getOperand(1 - operand)).getShape();
  other = other.drop_front(op.getBatch());
  other = operand == 0 ? other.drop_front(op.getContract()) : other.drop_back(op.getContract());
  return llvm::all_of(other, [](int64_t size) { return size == 1; }) ? Access::Once
                                                                     : Access::Repeated;
}

/// How `op` reads one of its operands, if its result is read with `access`.
static Access getOperandAccess(Operation *op, unsigned operand, Access access) {
  if (op->hasTrait<Elementwise>())
    return access;
  Access own =
      TypeSwitch<Operation *, Access>(op)
          .Case([&](ReshapeOp op) { return getReshapeAccess(op, access); })
          .Case([&](BroadcastOp op) {
            bool isHoisted =
                access == Access::Aligned && areTrailingAxes(op.getAxes(), getRank(op));
            return isHoisted ? Access::Aligned : Access::Repeated;
          })
          .Case([&](ReductionOpInterface op) {
            return areTrailingAxes(op.getAxes(), getRank(op->getOperand(0))) ? Access::Aligned
                                                                             : Access::Once;
          })
          .Case<LayerNormOp, RmsNormOp, SoftmaxOp>(
              [&](auto) { return operand == 0 ? Access::Once : Access::Repeated; })
          .Case([&](DotOp op) { return getDotAccess(op, operand); })
          .Case([&](ReplaceSliceOp) { return operand == 0 ? Access::Stored : Access::Once; })
          .Case([&](PadOp) { return operand == 0 ? Access::Once : Access::Repeated; })
          .Case([&](GatherElementsOp) { return operand == 0 ? Access::Repeated : access; })
          .Case<ArgMaxOp, ArgMinOp, ReverseOp, SliceOp, TransposeOp>(
              [](auto) { return Access::Once; })
          .Default(Access::Repeated);
  return std::max(own, access);
}

/// Whether reading through `op` costs no more than reading a buffer.
static bool isFree(Operation *op) {
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return getRank(transpose) == 0 || transpose.getPermutation().back() == getRank(transpose) - 1;
  return op->hasTrait<Rearranges>() || isSplatConstant(op) || isa<IotaOp>(op);
}

bool ng::isContiguous(SliceOp op) {
  ArrayRef<int64_t> whole = getTensorType(op.getInput()).getShape(), part = op.getStaticSizes();
  bool isOutermost = true;
  for (auto [wholeSize, size, stride] : llvm::zip_equal(whole, part, op.getStrides())) {
    if (isOutermost ? size != 1 && stride != 1 : ShapedType::isDynamic(size) || size != wholeSize)
      return false;
    isOutermost &= size == 1;
  }
  return true;
}

static bool isFusible(Operation *op) {
  return isSplatConstant(op) ||
         (isa<ShapeRulesOpInterface>(op) && isMemoryEffectFree(op) && hasKnownRanks(op));
}

static bool needsKernel(Operation *op) {
  if (!isFusible(op))
    return false;
  // A large splat is cheaper to make than to store.
  if (isSplatConstant(op))
    return getByteCount(getTensorType(op->getResult(0))) > 1024;
  auto slice = dyn_cast<SliceOp>(op);
  return slice ? !isContiguous(slice) : !isa<ConcatOp, ReshapeOp>(op);
}

void Group::add(const Demand &own) {
  Operation *op = own.op;
  ops.push_back(op);
  bool isElementwise = op->hasTrait<Elementwise>();
  Operation *indexer = isElementwise ? own.indexer : op;
  for (OpOperand &operand : op->getOpOperands()) {
    Operation *producer = operand.get().getDefiningOp();
    if (!producer || !isFusible(producer))
      continue;
    Demand &demand =
        demands.try_emplace(order.at(producer), Demand{producer, {}, indexer}).first->second;
    demand.access =
        std::max(demand.access, getOperandAccess(op, operand.getOperandNumber(), own.access));
    demand.isAtRootPosition |= isElementwise && own.isAtRootPosition;
    if (demand.indexer != indexer)
      demand.indexer = nullptr;
  }
}

bool Group::isUsedOutside(Operation *op) const {
  return llvm::any_of(op->getUsers(),
                      [&](Operation *user) { return !llvm::is_contained(ops, user); });
}

StringRef Group::findObstacle(const Demand &demand) const {
  Operation *op = demand.op;
  if (op->getBlock() != root->getBlock())
    return "its user is within control flow that it lies outside of";
  if (ops.size() >= kMaxGroupSize)
    return "its user's group is full";
  if (demand.access == Access::Repeated || (demand.access == Access::Once && !demand.indexer))
    return "each element would be computed several times";
  if (!isUsedOutside(op))
    return "";
  // The group can store it as well, if the other users can wait for that.
  if (!demand.isAtRootPosition || isFree(op))
    return "it has another user";
  if (extraResults.size() == kMaxExtraResultCount)
    return "its user's group has enough results";
  bool isNeededSooner = llvm::any_of(op->getUsers(), [&](Operation *user) {
    return !llvm::is_contained(ops, user) && order.at(user) < order.at(root);
  });
  return isNeededSooner ? "an op before its user needs it" : "";
}

Group::Group(Operation *root, const DenseMap<Operation *, int64_t> &order)
    : root(root), order(order) {
  add({root, Access::Aligned, root, /*isAtRootPosition=*/true});
  while (!demands.empty()) {
    Demand demand = demands.extract(demands.begin()).mapped();
    Operation *op = demand.op;
    if (demand.access == Access::Stored || op->getNumResults() != 1 ||
        isa<ConcatOp, ReplaceSliceOp>(op))
      continue;
    StringRef obstacle = findObstacle(demand);
    if (obstacle.empty()) {
      if (isUsedOutside(op))
        extraResults.push_back(op->getResult(0));
      add(demand);
    } else if (isFree(op) && ops.size() < 2 * kMaxGroupSize) {
      add({op, Access::Repeated, demand.indexer});
    } else {
      remarkRefused(op->getLoc(), "fuse", obstacle);
    }
  }
}

namespace {
struct FusePass final : ng::impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    DenseMap<Operation *, int64_t> order;
    splitConcats(getOperation());
    getOperation().walk([&](Operation *op) {
      if (isa<FusionOp>(op->getParentOp()))
        return;
      order[op] = ops.size();
      ops.push_back(op);
    });

    DenseSet<Operation *> erased;
    for (Operation *op : llvm::reverse(ops)) {
      if (erased.contains(op))
        continue;
      if (isOpTriviallyDead(op)) {
        op->erase();
      } else if (needsKernel(op)) {
        Group group(op, order);
        int64_t position = order.at(op);
        order[createFusion(group.getOps(), group.getExtraResults(), erased)] = position;
      }
    }
  }
};
} // namespace
