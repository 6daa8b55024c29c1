//===- FoldConstants.cpp - Evaluates ops on constants ---------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Interpreter/Interpreter.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"

namespace mlir::ng {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Whether storing the results would cost about what storing the operands does.
static bool isWorthFolding(Operation *op, ArrayRef<ElementsAttr> operands) {
  constexpr int64_t kSmallElementCount = 64, kMaxGrowth = 2;
  int64_t stored = 0;
  for (ElementsAttr operand : operands)
    stored += isa<SplatElementsAttr>(operand) ? 1 : operand.getNumElements();
  // A broadcast costs nothing where it is used, and it shows that an operand is a bias.
  if (isa<BroadcastOp>(op))
    return false;
  return llvm::all_of(op->getResultTypes(), [&](Type type) {
    auto tensor = cast<TensorType>(type);
    return tensor.hasStaticShape() &&
           tensor.getNumElements() <= std::max(kSmallElementCount, stored * kMaxGrowth);
  });
}

static void tryToFold(Operation *op, RewriterBase &rewriter) {
  if (isa<DecomposableOpInterface>(op) || !isMemoryEffectFree(op))
    return;
  SmallVector<ElementsAttr> operands;
  for (Value operand : op->getOperands())
    if (!matchPattern(operand, m_Constant(&operands.emplace_back())))
      return;
  if (!isWorthFolding(op, operands))
    return;
  FailureOr<SmallVector<ElementsAttr>> results = evaluateOnConstants(op, operands);
  if (failed(results))
    return;

  llvm::SmallSetVector<Operation *, 4> producers;
  for (Value operand : op->getOperands())
    producers.insert(operand.getDefiningOp());
  rewriter.setInsertionPoint(op);
  rewriter.replaceOp(op, llvm::map_to_vector(*results, [&](ElementsAttr value) -> Value {
                       return ConstantOp::create(rewriter, op->getLoc(), value);
                     }));
  for (Operation *producer : producers)
    if (producer->use_empty())
      rewriter.eraseOp(producer);
}

namespace {
struct FoldConstantsPass final : ng::impl::FoldConstantsPassBase<FoldConstantsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](ShapeRulesOpInterface op) { tryToFold(op, rewriter); });
  }
};
} // namespace
