//===- PatternNames.cpp - Catches misspelled pattern names ----------------===//

#include "ngdialect/Transforms/Passes.h"

#include "mlir/IR/PatternMatch.h"

#include <set>

namespace mlir::ng {
#define GEN_PASS_DEF_CHECKPATTERNNAMESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static std::set<std::string> getPatternNames(MLIRContext *context) {
  RewritePatternSet patterns(context);
  for (auto populate :
       {populateEliminateNoOpPatterns, populateSimplifyPatterns, populateSimplifyMovementPatterns,
        populateCollapseDimsPatterns, populateSinkTransposePatterns, populateSinkReshapePatterns,
        populateRaiseActivationPatterns, populateRaiseAttentionPatterns, populateRaiseBatchPatterns,
        populateRaiseLstmPatterns, populateRaiseNormalizationPatterns, populateFoldScalePatterns,
        populateFoldPaddingPatterns, populateHoistStridePatterns, populateBatchStepPatterns,
        populateMergeSiblingPatterns})
    populate(patterns);
  std::set<std::string> names{kSinkTransposesName.str()};
  for (const std::unique_ptr<RewritePattern> &pattern : patterns.getNativePatterns())
    // Upstream's patterns are named after their classes.
    if (StringRef name = pattern->getDebugName(); !name.empty() && !name.contains("::"))
      names.emplace(name);
  return names;
}

namespace {
struct CheckPatternNamesPass final : ng::impl::CheckPatternNamesPassBase<CheckPatternNamesPass> {
  using Base::Base;
  void runOnOperation() override {
    markAllAnalysesPreserved();
    std::set<std::string> known = getPatternNames(&getContext());
    for (const std::string &name : names)
      if (!known.contains(name)) {
        emitError(UnknownLoc::get(&getContext()))
            << "there is no pattern '" << name << "'; the patterns are " << llvm::join(known, ", ");
        return signalPassFailure();
      }
  }
};
} // namespace
