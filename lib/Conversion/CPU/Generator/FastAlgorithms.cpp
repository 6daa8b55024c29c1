//===- FastAlgorithms.cpp - Chooses the guarded algorithms ----------------===//

#include "../../Generator/Weights.h"
#include "PairSums.h"
#include "Winograd.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/Elements.h"

#include "mlir/IR/Matchers.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUFASTALGORITHMSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static void choose(gen::ContractionOp op, const CpuTarget &target) {
  ElementsAttr panels;
  if (op.getStaged() || op.getPairTerms() || !matchPattern(op.getPanels(), m_Constant(&panels)))
    return;
  Type type = panels.getElementType();
  ArrayRef<int64_t> shape = panels.getShapedType().getShape();
  int64_t groups = shape[0], depth = shape[2], width = shape[3];
  int64_t columns = getTensorType(op).getShape().back() / (op.getBatch() == 0 ? groups : 1);
  auto tiling =
      cpu::WinogradTiling::choose(op.getInput(), op.getSizes(), op.getWindow(), groups, op);
  if (!tiling &&
      !(cpu::gainsFromPairSums(target, op.getInput(), gen::countRows(op, op.getBatch()), depth,
                               columns) &&
        cpu::RegisterTile{2, width / target.getLaneCount(type)}.fits(target,
                                                                     /*usesPairSums=*/true)))
    return;

  SmallVector<char, 0> storage;
  ArrayRef<char> bytes = getElementData(panels, storage);
  ArrayRef weights(reinterpret_cast<const float *>(bytes.data()), panels.getNumElements());
  if (gen::areOrdinary(weights, groups * depth * columns))
    tiling ? cpu::switchToWinograd(op, weights, tiling->size) : cpu::switchToPairSums(op, weights);
}

namespace {
struct CpuFastAlgorithmsPass final : ng::impl::CpuFastAlgorithmsPassBase<CpuFastAlgorithmsPass> {
  using Base::Base;
  void runOnOperation() override {
    const CpuTarget *target = CpuTarget::find(cpu, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    getOperation().walk([&](gen::ContractionOp op) { choose(op, *target); });
  }
};
} // namespace
