//===- Patterns.h - Named patterns that explain themselves ----------------===//
//
// A pattern is a function with a name, by which users disable it and remarks refer to it. It makes
// every check before its first change. It returns a plain `failure()` if the op is not what it
// looks for, and `notifyMatchFailure` if it is but a precondition does not hold: only those are
// remarked.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_TRANSFORMS_PATTERNS_H
#define NGDIALECT_TRANSFORMS_PATTERNS_H

#include "ngdialect/Dialect/ShapeRules.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ng {

namespace detail {
/// Skips ops with an operand or a result of unknown rank, so that no pattern has to.
class NamedPattern final : public RewritePattern {
public:
  using RewritePattern::MatchInterfaceOpTypeTag;
  using RewritePattern::MatchTraitOpTypeTag;
  using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

  template <typename... Root>
  NamedPattern(StringRef name, Rewrite rewrite, Root &&...root)
      : RewritePattern(std::forward<Root>(root)...), rewrite(std::move(rewrite)) {
    setDebugName(name);
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override;

private:
  Rewrite rewrite;
};
} // namespace detail

/// Adds `rewrite` for the op class or op interface that it takes.
template <typename Op>
void addPattern(RewritePatternSet &patterns, StringLiteral name,
                LogicalResult (*rewrite)(Op, PatternRewriter &)) {
  auto erased = [rewrite](Operation *op, PatternRewriter &rewriter) {
    return rewrite(cast<Op>(op), rewriter);
  };
  if constexpr (requires { Op::getInterfaceID(); })
    patterns.add<detail::NamedPattern>(name, erased,
                                       detail::NamedPattern::MatchInterfaceOpTypeTag(),
                                       Op::getInterfaceID(), /*benefit=*/1, patterns.getContext());
  else
    patterns.add<detail::NamedPattern>(name, erased, Op::getOperationName(), /*benefit=*/1,
                                       patterns.getContext());
}

/// Adds `rewrite` for every op with a trait.
template <template <typename> class Trait>
void addPattern(RewritePatternSet &patterns, StringLiteral name,
                LogicalResult (*rewrite)(Operation *, PatternRewriter &)) {
  patterns.add<detail::NamedPattern>(name, rewrite, detail::NamedPattern::MatchTraitOpTypeTag(),
                                     TypeID::get<Trait>(), /*benefit=*/1, patterns.getContext());
}

/// Applies what `populate` adds, less the `disabled` patterns, until nothing changes. Returns
/// whether anything did: a pass that preserves all analyses is spared verifying and cleaning up.
bool applyPatterns(Operation *root, function_ref<void(RewritePatternSet &)> populate,
                   ArrayRef<std::string> disabled);

/// Replaces the results of `op`, with a cast where a value's type is only compatible. Succeeds, so
/// that a pattern can end with it.
LogicalResult replaceWithCast(PatternRewriter &rewriter, Operation *op, ValueRange values);

/// Remarks that the rewrite `name` was made at `loc`, or why it was not.
void remarkApplied(Location loc, StringRef name, const Twine &what = "");
void remarkRefused(Location loc, StringRef name, const Twine &reason);

/// Makes `context` report those as diagnostics.
void enableRemarks(MLIRContext &context);

inline bool isFloat(Value tensor) { return isa<FloatType>(getElementTypeOrSelf(tensor)); }

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_PATTERNS_H
