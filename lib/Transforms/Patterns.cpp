//===- Patterns.cpp - Named patterns that explain themselves --------------===//

#include "ngdialect/Transforms/Patterns.h"

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::ng;

LogicalResult ng::detail::NamedPattern::matchAndRewrite(Operation *op,
                                                        PatternRewriter &rewriter) const {
  if (!hasKnownRanks(op))
    return failure();
  Location loc = op->getLoc();
  if (failed(rewrite(op, rewriter)))
    return failure();
  remarkApplied(loc, getDebugName());
  return success();
}

LogicalResult ng::replaceWithCast(PatternRewriter &rewriter, Operation *op, ValueRange values) {
  GraphBuilder b(op->getLoc(), op, rewriter.getListener());
  rewriter.replaceOp(
      op, llvm::map_to_vector(llvm::zip_equal(values, op->getResultTypes()), [&](auto pair) {
        return b.castTo(std::get<0>(pair), std::get<1>(pair));
      }));
  return success();
}

//===----------------------------------------------------------------------===//
// Remarks
//===----------------------------------------------------------------------===//

static remark::RemarkOpts getRemarkOptions(StringRef name) {
  return remark::RemarkOpts::name(name).category("ng");
}

void ng::remarkApplied(Location loc, StringRef name, const Twine &what) {
  if (!loc.getContext()->getRemarkEngine())
    return;
  auto remark = remark::passed(loc, getRemarkOptions(name));
  if (std::string text = what.str(); !text.empty())
    remark << text;
}

void ng::remarkRefused(Location loc, StringRef name, const Twine &reason) {
  if (loc.getContext()->getRemarkEngine())
    remark::missed(loc, getRemarkOptions(name)) << remark::reason("{0}", reason.str());
}

void ng::enableRemarks(MLIRContext &context) {
  (void)remark::enableOptimizationRemarks(
      context, /*streamer=*/nullptr, std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {.passed = "ng", .missed = "ng"}, /*printAsEmitRemarks=*/true);
}

namespace {
/// Remarks each refusal once, however often the driver tries again.
struct RefusalListener final : RewriterBase::Listener {
  void notifyPatternBegin(const Pattern &pattern, Operation *) override {
    name = pattern.getDebugName();
  }
  void notifyMatchFailure(Location loc, function_ref<void(Diagnostic &)> describe) override {
    Diagnostic reason(loc, DiagnosticSeverity::Remark);
    describe(reason);
    // Upstream's patterns are named after their classes, and give a reason for every op.
    if (!name.contains("::") && !name.empty() && seen.insert({loc, name}).second)
      remarkRefused(loc, name, reason.str());
  }

  StringRef name;
  DenseSet<std::pair<Location, StringRef>> seen;
};
} // namespace

//===----------------------------------------------------------------------===//
// The driver
//===----------------------------------------------------------------------===//

static bool isCandidate(Operation *op, const FrozenRewritePatternSet &patterns) {
  // Folding a rearrangement can uncover what a pattern looks for.
  return op->hasTrait<Rearranges>() ||
         patterns.getOpSpecificNativePatterns().contains(op->getName()) ||
         !patterns.getMatchAnyOpNativePatterns().empty() || patterns.getPDLByteCode();
}

bool ng::applyPatterns(Operation *root, function_ref<void(RewritePatternSet &)> populate,
                       ArrayRef<std::string> disabled) {
  RewritePatternSet patterns(root->getContext());
  populate(patterns);
  FrozenRewritePatternSet enabled(std::move(patterns), disabled);

  bool hasErased = false;
  SmallVector<Operation *> candidates;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op == root)
      return;
    // Patterns count users, and the driver would find a dead chain only one op at a time.
    if (isOpTriviallyDead(op)) {
      while (!candidates.empty() && op->isAncestor(candidates.back()))
        candidates.pop_back();
      op->erase();
      hasErased = true;
    } else if (isCandidate(op, enabled)) {
      candidates.push_back(op);
    }
  });

  RefusalListener listener;
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal();
  // That is three more walks for each iteration, and graphs have no blocks to merge.
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  if (root->getContext()->getRemarkEngine())
    config.setListener(&listener);
  // Most families find nothing in a graph, which the candidates show without another walk. The
  // driver takes them from the back, and so in program order.
  bool hasRewritten = false;
  (void)applyOpPatternsGreedily(candidates, enabled, config, &hasRewritten);
  // Every step keeps the meaning, so stopping short of a fixed point is no error.
  if (hasRewritten)
    (void)applyPatternsGreedily(root, enabled, config);
  return hasErased || hasRewritten;
}
