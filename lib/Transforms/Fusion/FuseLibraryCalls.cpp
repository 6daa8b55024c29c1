//===- FuseLibraryCalls.cpp - Groups ops for a library --------------------===//

#include "ngdialect/Transforms/LibraryCalls.h"

#include "ngdialect/Transforms/Patterns.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A group that the library is known to take.
class LibraryGroup {
public:
  LibraryGroup(const KernelLibrary &library, ArrayRef<Operation *> seed)
      : library(library), ops(seed) {}

  /// Grows the group as far as it goes, and wraps it in a fusion.
  void fuse(DenseSet<Operation *> &erased) {
    takeTransposedOperands();
    while (takeUser()) {
    }
    createFusion(ops, {}, erased).setLibrary(library.getName());
  }

private:
  void takeTransposedOperands() {
    for (Value operand : ops.back()->getOperands())
      if (auto transpose = operand.getDefiningOp<TransposeOp>())
        tryToAdd({transpose}, nullptr);
  }

  /// Adds the only user of the result, with the broadcasts and splats that it reads.
  bool takeUser() {
    Operation *last = ops.back();
    if (!last->hasOneUse() || last->user_begin()->getBlock() != last->getBlock())
      return false;
    Operation *user = *last->user_begin();
    SmallVector<Operation *> producers;
    for (Value operand : user->getOperands()) {
      Operation *producer = operand.getDefiningOp();
      if (auto broadcast = dyn_cast_if_present<BroadcastOp>(producer);
          broadcast && isSplatConstant(broadcast.getInput().getDefiningOp()))
        producers.push_back(broadcast.getInput().getDefiningOp());
      if (isa_and_present<BroadcastOp>(producer) || isSplatConstant(producer))
        producers.push_back(producer);
    }
    if (tryToAdd(producers, user))
      return true;
    if (user->hasTrait<Elementwise>())
      remarkRefused(user->getLoc(), "fuse", library.getName() + " has no fast kernel with it");
    return false;
  }

  bool tryToAdd(ArrayRef<Operation *> producers, Operation *user) {
    SetVector<Operation *> grown(llvm::from_range, producers);
    grown.insert_range(ops);
    if (user)
      grown.insert(user);
    if (!library.canRun(grown.getArrayRef()))
      return false;
    ops.assign(grown.begin(), grown.end());
    return true;
  }

  const KernelLibrary &library;
  SmallVector<Operation *> ops;
};
} // namespace

void ng::fuseLibraryCalls(Operation *root, const KernelLibrary &library) {
  SmallVector<Operation *> anchors;
  root->walk([&](ShapeRulesOpInterface op) {
    if (!isa<FusionOp>(op->getParentOp()) && library.canRun(op.getOperation()))
      anchors.push_back(op);
  });
  DenseSet<Operation *> erased;
  for (Operation *anchor : anchors)
    if (!erased.contains(anchor))
      LibraryGroup(library, anchor).fuse(erased);
}

void ng::fuseLibraryCall(ArrayRef<Operation *> seed, const KernelLibrary &library) {
  DenseSet<Operation *> erased;
  LibraryGroup(library, seed).fuse(erased);
}
