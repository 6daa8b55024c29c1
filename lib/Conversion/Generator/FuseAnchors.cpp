//===- FuseAnchors.cpp - Groups ops around the generator's anchors --------===//
//
// An anchor's kernel moves vectors along the last axis. So it takes the ops that keep that axis in
// place: those that make what it reads, and those that follow from what it writes.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_FUSEANCHORSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Bounds the code of a tile, which repeats these ops.
constexpr size_t kMaxEpilogueSize = 32, kMaxPrologueDepth = 6;

static int64_t getLastSize(Value tensor) {
  return getRank(tensor) == 0 ? 1 : getTensorType(tensor).getShape().back();
}

/// Whether a vector can be read through `op` as from memory, and that saves a copy.
static bool isTransparent(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([](BroadcastOp) { return true; })
      .Case([](ConstantOp op) { return isSplatConstant(op); })
      .Case([](ReshapeOp op) {
        int64_t from = getLastSize(op.getInput()), to = getLastSize(op);
        return from > 0 && to > 0 && from % to == 0;
      })
      .Case([](SliceOp op) { return !isContiguous(op) && op.getStrides().back() == 1; })
      .Case([](TransposeOp op) {
        return getRank(op) > 0 && op.getPermutation().back() == getRank(op) - 1;
      })
      .Default(false);
}

/// Whether a vector of an operand at some row and column gives the result's at the same place.
static bool keepsPlaces(OpOperand &use) {
  Operation *op = use.getOwner();
  if (!isa<NgDialect>(op->getDialect()) || !hasKnownRanks(op))
    return false;
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return getRank(reshape) > 0 && getLastSize(reshape) == getLastSize(use.get());
  if (auto replace = dyn_cast<ReplaceSliceOp>(op))
    return replace.getInput() != use.get() && replace.getStrides().back() == 1;
  return op->hasTrait<Elementwise>();
}

/// The ops that follow from `anchor`, in order, up to the last whose result alone is used further.
static SmallVector<Operation *> findEpilogue(Operation *anchor) {
  SmallVector<Operation *> ops{anchor};
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(anchor->getUses()));
  size_t size = 1;
  while (!uses.empty() && ops.size() < kMaxEpilogueSize && !isa<ReplaceSliceOp>(ops.back()) &&
         llvm::all_of(uses, [&](OpOperand *use) {
           return use->getOwner()->getBlock() == anchor->getBlock() && keepsPlaces(*use);
         })) {
    Operation *next = (*llvm::min_element(uses, [](OpOperand *a, OpOperand *b) {
                        return a->getOwner()->isBeforeInBlock(b->getOwner());
                      }))->getOwner();
    ops.push_back(next);
    llvm::erase_if(uses, [&](OpOperand *use) { return use->getOwner() == next; });
    if (uses.empty())
      size = ops.size();
    llvm::append_range(uses, llvm::make_pointer_range(next->getUses()));
  }
  ops.truncate(size);
  return SmallVector<Operation *>(llvm::drop_begin(ops));
}

/// Whether cheap ops alone make `value` from what is in memory anyway.
static bool isCheap(Value value, size_t depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!op || isa<ConcatOp, ConstantOp, FusionOp, ReplaceSliceOp>(op))
    return true;
  if (depth == kMaxPrologueDepth)
    return false;
  if (!isTransparent(op) && !op->hasOneUse())
    return depth > 0;
  return (isTransparent(op) ||
          isa<AddOp, ClampOp, ConvertOp, MultiplyOp, ReluOp, SubtractOp>(op)) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return !isa<TensorType>(operand.getType()) || isCheap(operand, depth + 1);
         });
}

/// An anchor and its epilogue, and then those of the depthwise kernel that it is staged for.
static SmallVector<Operation *> findChain(Operation *anchor) {
  SmallVector<Operation *> chain{anchor};
  if (!isa<gen::LstmOp>(anchor))
    llvm::append_range(chain, findEpilogue(anchor));
  auto contraction = dyn_cast<gen::ContractionOp>(anchor);
  Operation *last = chain.back();
  if (contraction && contraction.getStaged() && last->hasOneUse() && !isa<ReplaceSliceOp>(last))
    if (auto depthwise = dyn_cast<gen::DepthwiseOp>(*last->user_begin());
        depthwise && depthwise->getBlock() == last->getBlock() &&
        depthwise.getInput() == last->getResult(0))
      llvm::append_range(chain, findChain(depthwise));
  return chain;
}

namespace {
/// How a kernel gets at an operand.
enum class Access { FromMemory, ThroughViews, ThroughArithmetic };

class AnchorGroup {
public:
  explicit AnchorGroup(Operation *anchor);

  /// In an order in which they can run.
  SmallVector<Operation *> takeOps();

private:
  /// Adds what `value` can be read through.
  void addProducers(Value value, Access access, size_t depth = 0);

  SetVector<Operation *> ops;
  /// What some op needs in memory, even if another could read through its producer.
  DenseSet<Value> stored;
};
} // namespace

static Access getAccess(OpOperand &use) {
  bool isFirst = use.getOperandNumber() == 0;
  return TypeSwitch<Operation *, Access>(use.getOwner())
      .Case([&](gen::ContractionOp op) {
        // A window reads its input many times, and so does a staged product.
        if (!isFirst || !op.getSizes().empty())
          return Access::FromMemory;
        return op.getStaged() ? Access::ThroughViews : Access::ThroughArithmetic;
      })
      .Case([&](gen::DepthwiseOp) {
        return isFirst ? Access::ThroughArithmetic : Access::FromMemory;
      })
      .Case([](gen::WinogradOp) { return Access::FromMemory; })
      .Case([&](ReplaceSliceOp) { return isFirst ? Access::FromMemory : Access::ThroughViews; })
      .Default(Access::ThroughViews);
}

AnchorGroup::AnchorGroup(Operation *anchor) {
  SmallVector<Operation *> chain = findChain(anchor);
  ops.insert_range(chain);
  for (Operation *op : chain)
    for (OpOperand &use : op->getOpOperands())
      if (getAccess(use) == Access::FromMemory)
        stored.insert(use.get());
  for (Operation *op : chain) {
    for (OpOperand &use : op->getOpOperands())
      addProducers(use.get(), getAccess(use));
    // An anchor needs only the shape of its `init`.
    auto destined = dyn_cast<DestinationStyleOpInterface>(op);
    if (OpOperand *init = destined ? destined.getDpsInitOperand(0) : nullptr;
        init && init->get().getDefiningOp<tensor::EmptyOp>()) {
      // A copy, since an op that writes into an empty tensor may share this one.
      Operation *empty = OpBuilder(op).clone(*init->get().getDefiningOp());
      init->set(empty->getResult(0));
      ops.insert(empty);
    }
  }
}

void AnchorGroup::addProducers(Value value, Access access, size_t depth) {
  Operation *op = value.getDefiningOp();
  if (!op || !isa<TensorType>(value.getType()) || stored.contains(value) || ops.contains(op) ||
      depth > kMaxPrologueDepth || !hasKnownRanks(op))
    return;
  bool computes = access == Access::ThroughArithmetic && op->hasTrait<Elementwise>() &&
                  isCheap(value) && op->getBlock() == value.user_begin()->getBlock();
  if (!computes && !isTransparent(op))
    return;
  ops.insert(op);
  for (Value operand : op->getOperands())
    addProducers(operand, computes ? access : Access::ThroughViews, depth + 1);
}

SmallVector<Operation *> AnchorGroup::takeOps() {
  SmallVector<Operation *> sorted = ops.takeVector();
  computeTopologicalSorting(sorted);
  return sorted;
}

namespace {
struct FuseAnchorsPass final : ng::impl::FuseAnchorsPassBase<FuseAnchorsPass> {
  void runOnOperation() override {
    splitConcats(getOperation());
    SmallVector<Operation *> anchors;
    getOperation().walk([&](Operation *op) {
      if (gen::isAnchor(op) && !isa<FusionOp>(op->getParentOp()))
        anchors.push_back(op);
    });
    DenseSet<Operation *> erased;
    for (Operation *anchor : anchors)
      if (!erased.contains(anchor))
        createFusion(AnchorGroup(anchor).takeOps(), {}, erased);
    getOperation().walk([](tensor::EmptyOp op) {
      if (op.use_empty())
        op.erase();
    });
  }
};
} // namespace
