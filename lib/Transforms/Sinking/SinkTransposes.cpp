//===- SinkTransposes.cpp - Moves transposes until they cancel ------------===//
//
// Moving one transpose past one op cannot tell whether that pays where the graph forks and joins.
// So the unit is a group: all connected ops that can work in the order that a transpose next to
// them suggests. The transposes on its border are counted as they are and as they would be, and
// the whole group changes its order or none of it does. An op is tried once for each order, which
// bounds the time.
//
//===----------------------------------------------------------------------===//

#include "Permutation.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static bool isPaidFor(TransposeOp op) {
  return hasKnownRanks(op) && needsTranspose(op.getInput(), op.getPermutation());
}

namespace {
/// The connected ops of one block that can work in one order.
class OrderedGroup {
public:
  /// Takes only ops that are not in `tried`, and adds them to it.
  OrderedGroup(Operation *seed, ArrayRef<int64_t> newOrder, DenseSet<Operation *> &tried);

  auto getOps() const { return llvm::make_first_range(members); }

  /// Whether the new order leaves fewer transposes, or as many but closer to the results.
  bool isWorthReordering() const;

  void reorder(RewriterBase &rewriter) const {
    for (const auto &[op, permutation] : members)
      permutation.apply(rewriter);
  }

private:
  /// Numbers of transposes that a run pays for.
  struct Balance {
    int64_t removed = 0, added = 0;
  };

  void add(Operation *op, function_ref<bool(const Permutation &)> fits);
  void addUsers(Value tensor);
  bool readsInOrder(const Permutation &user, unsigned operand) const {
    return operand < user.operandOrders.size() && user.operandOrders[operand] == order;
  }
  const Permutation *find(Operation *op) const {
    const auto *found = members.find(op);
    return found == members.end() ? nullptr : &found->second;
  }
  /// Whether a use will take its value in the new order.
  bool isInnerUse(OpOperand &use) const {
    const Permutation *user = find(use.getOwner());
    return user && readsInOrder(*user, use.getOperandNumber());
  }
  Balance countAtOperands() const;
  Balance countAtResults() const;

  Block *block;
  AxisOrder order;
  DenseSet<Operation *> &tried;
  llvm::MapVector<Operation *, Permutation> members;
};
} // namespace

void OrderedGroup::add(Operation *op, function_ref<bool(const Permutation &)> fits) {
  if (!op || op->getBlock() != block || tried.contains(op))
    return;
  if (std::optional<Permutation> plan = Permutation::plan(op, order); plan && fits(*plan)) {
    members.insert({op, std::move(*plan)});
    tried.insert(op);
  }
}

void OrderedGroup::addUsers(Value tensor) {
  for (OpOperand &use : tensor.getUses())
    add(use.getOwner(),
        [&](const Permutation &user) { return readsInOrder(user, use.getOperandNumber()); });
}

OrderedGroup::OrderedGroup(Operation *seed, ArrayRef<int64_t> newOrder,
                           DenseSet<Operation *> &tried)
    : block(seed->getBlock()), order(newOrder), tried(tried) {
  add(seed, [](const Permutation &) { return true; });
  DenseSet<Value> transposed;
  for (size_t next = 0; next < members.size(); ++next) {
    // A copy, since the members move as they grow.
    const Permutation member = members.begin()[next].second;
    for (auto [number, operand] : llvm::enumerate(member.op->getOperands())) {
      if (!readsInOrder(member, number))
        continue;
      add(operand.getDefiningOp(),
          [&](const Permutation &producer) { return producer.resultOrder == order; });
      // A shared transpose goes away only if all its users change together.
      if (operand.getDefiningOp<TransposeOp>() && transposed.insert(operand).second)
        addUsers(operand);
    }
    if (member.resultOrder == order)
      for (Value result : member.op->getResults())
        addUsers(result);
  }
}

OrderedGroup::Balance OrderedGroup::countAtOperands() const {
  Balance balance;
  DenseSet<Value> seen;
  for (const auto &[op, member] : members) {
    for (auto [operand, operandOrder] : llvm::zip(op->getOperands(), member.operandOrders)) {
      if (operandOrder != order) {
        balance.added += needsTranspose(operand, operandOrder);
        continue;
      }
      const Permutation *producer = find(operand.getDefiningOp());
      if ((producer && producer->resultOrder == order) || !seen.insert(operand).second)
        continue;
      auto transpose = operand.getDefiningOp<TransposeOp>();
      if (transpose && find(transpose.getInput().getDefiningOp())) {
        // One between two members never cancels, but counts as if it might at the result.
        balance.added += 2;
        continue;
      }
      balance.added += needsTranspose(operand, order);
      balance.removed +=
          transpose && isPaidFor(transpose) &&
          llvm::all_of(operand.getUses(), [&](OpOperand &use) { return isInnerUse(use); });
    }
  }
  return balance;
}

OrderedGroup::Balance OrderedGroup::countAtResults() const {
  Balance balance;
  for (const auto &[op, member] : members) {
    if (isIdentityPermutation(member.resultOrder))
      continue;
    AxisOrder inverse = invertPermutationVector(member.resultOrder);
    for (Value result : op->getResults()) {
      auto shape = applyPermutation(getTensorType(result).getShape(), member.resultOrder);
      bool needsOldOrder = false;
      for (OpOperand &use : result.getUses()) {
        if (auto transpose = dyn_cast<TransposeOp>(use.getOwner())) {
          balance.removed += isPaidFor(transpose);
          balance.added +=
              movesElements(shape, applyPermutation(inverse, transpose.getPermutation()));
        } else {
          needsOldOrder |= member.resultOrder != order || !isInnerUse(use);
        }
      }
      balance.added += needsOldOrder && movesElements(shape, inverse);
    }
  }
  return balance;
}

bool OrderedGroup::isWorthReordering() const {
  Balance in = countAtOperands(), out = countAtResults();
  int64_t gain = in.removed + out.removed - in.added - out.added;
  return gain > 0 || (gain == 0 && in.removed > in.added);
}

/// The orders that would cancel a transpose next to `op`.
static SmallVector<AxisOrder> suggestOrders(Operation *op) {
  SmallVector<AxisOrder> orders;
  for (Value operand : op->getOperands())
    if (auto transpose = operand.getDefiningOp<TransposeOp>(); transpose && isPaidFor(transpose))
      orders.push_back(invertPermutationVector(transpose.getPermutation()));
  for (Operation *user : op->getUsers())
    if (auto transpose = dyn_cast<TransposeOp>(user); transpose && isPaidFor(transpose))
      orders.emplace_back(transpose.getPermutation());
  return orders;
}

bool ng::sinkTransposes(Operation *root) {
  bool hasChanged = false;
  IRRewriter rewriter(root->getContext());
  DenseMap<Attribute, DenseSet<Operation *>> triedByOrder;
  for (Operation *op : getPermutationCandidates(root)) {
    for (const AxisOrder &order : suggestOrders(op)) {
      OrderedGroup group(op, order, triedByOrder[rewriter.getDenseI64ArrayAttr(order)]);
      if (group.isWorthReordering()) {
        group.reorder(rewriter);
        remarkApplied(op->getLoc(), kSinkTransposesName);
        hasChanged = true;
        break;
      }
      if (!group.getOps().empty())
        remarkRefused(op->getLoc(), kSinkTransposesName, "no transpose would be saved");
    }
  }
  if (!hasChanged)
    return false;
  // Members that read one tensor have each transposed it.
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, root);
  return true;
}

/// (a b)^T -> b^T a^T
static LogicalResult swapDotOperands(TransposeOp op, PatternRewriter &rewriter) {
  auto dot = op.getInput().getDefiningOp<DotOp>();
  if (!dot || !hasKnownRanks(dot))
    return failure();
  int64_t batch = dot.getBatch();
  AxisOrder swap = getAxisRange(0, batch);
  swap.append({batch + 1, batch});
  if (dot.getContract() != 1 || getRank(dot.getLhs()) != batch + 2 ||
      !llvm::equal(op.getPermutation(), swap))
    return rewriter.notifyMatchFailure(op, "not the transpose of a product of matrices");
  if (!dot->hasOneUse())
    return rewriter.notifyMatchFailure(op, "the product has another user");
  int64_t gain = isPaidFor(op);
  for (Value operand : dot->getOperands()) {
    auto transpose = operand.getDefiningOp<TransposeOp>();
    gain += transpose && transpose->hasOneUse() && isPaidFor(transpose);
    gain -= needsTranspose(operand, swap);
  }
  if (gain <= 0)
    return rewriter.notifyMatchFailure(op, "no transpose would be saved");
  GraphBuilder b(dot.getLoc(), rewriter);
  Value lhs = reorder(b, dot.getRhs(), swap), rhs = reorder(b, dot.getLhs(), swap);
  return replaceWithCast(rewriter, op, b.make<DotOp>(lhs, rhs, /*contract=*/1, batch));
}

/// These ops want their channels on axis 1, but their expansions can have them last.
static LogicalResult expandChannelsFirstOp(DecomposableOpInterface op, PatternRewriter &rewriter) {
  if (!isa<BatchNormInferenceOp, BatchNormTrainingOp, BatchNormTrainingBackpropOp,
           ConvolutionBackpropDataOp, LrnOp>(*op))
    return failure();
  auto movesChannels = [](Operation *neighbour) {
    auto transpose = dyn_cast_if_present<TransposeOp>(neighbour);
    return transpose && isPaidFor(transpose) && transpose.getPermutation()[1] != 1;
  };
  if (!movesChannels(op->getOperand(0).getDefiningOp()) &&
      llvm::none_of(op->getUsers(), movesChannels))
    return failure();
  decompose(rewriter, op);
  return success();
}

void ng::populateSinkTransposePatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "transpose-of-dot", swapDotOperands);
  addPattern(patterns, "transposed-channels", expandChannelsFirstOp);
  TransposeOp::getCanonicalizationPatterns(patterns, patterns.getContext());
}

namespace {
struct SinkTransposesPass final : ng::impl::SinkTransposesPassBase<SinkTransposesPass> {
  using Base::Base;
  void runOnOperation() override {
    auto rewrite = [&] {
      return applyPatterns(getOperation(), populateSinkTransposePatterns, disabledPatterns);
    };
    bool hasChanged = rewrite();
    // The first round brings transposes to the dots and composites, and the second moves them on.
    int roundCount = llvm::is_contained(disabledPatterns, kSinkTransposesName) ? 0 : 2;
    for (int round = 0; round < roundCount && sinkTransposes(getOperation()); ++round) {
      rewrite();
      hasChanged = true;
    }
    if (!hasChanged)
      markAllAnalysesPreserved();
  }
};
} // namespace
