//===- SelectKernels.cpp - Hands contractions to the GPU's generator ------===//

#include "../Generator/AnchorSelector.h"
#include "../Generator/Weights.h"
#include "Anchors.h"

#include "ngdialect/Conversion/GpuPasses.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUSELECTKERNELSPASS
#define GEN_PASS_DEF_GPUSPLITPRODUCTSPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

namespace {
class GpuSelector final : public gen::AnchorSelector {
  bool takes(Operation *op, int64_t depth, int64_t columns) const override {
    // A tile would be mostly empty, and a team of threads for each result does better.
    constexpr int64_t kMinSide = 4;
    auto dot = dyn_cast<DotOp>(op);
    int64_t results = estimateSize(
        getTensorType(op->getResult(0)).getShape().drop_front(dot ? dot.getBatch() : 0));
    return depth >= kMinSide && (dot ? columns : depth * columns / kMinSide) >= kMinSide &&
           results / columns >= kMinSide;
  }

  bool takesDepthwise(Type, int64_t groupSize, ArrayRef<int64_t> sizes,
                      ArrayRef<WindowAxis>) const override {
    constexpr int64_t kMaxUnrolledWidth = 32;
    return groupSize == 1 && sizes[1] <= kMaxUnrolledWidth;
  }

  Value contract(GraphBuilder &b, Operation *, const Operands &operands) const override {
    auto [input, matrices, init, sizes, window, batch] = operands;
    return b.make<gen::ContractionOp>(init.getType(), input, gen::cutIntoPanels(b, matrices, 1),
                                      init,
                                      /*pair_terms=*/nullptr, sizes, window, batch);
  }
};
} // namespace

static void padChannels(ConvolutionOp op) {
  int64_t rank = getRank(op), channels = getTensorType(op.getFilters()).getDimSize(1);
  if (!op.getChannelsLast() || op.getGroups() != 1 || channels < kQuad - 1 || channels % kQuad == 0)
    return;
  GraphBuilder b(op.getLoc(), op);
  auto pad = [&](OpOperand &operand, int64_t axis) {
    SmallVector<int64_t> none(rank, 0), above = none;
    above[axis] = kQuad - channels % kQuad;
    operand.set(b.make<PadOp>(operand.get(), b.scalar(getElementType(op), 0), none, above, none));
  };
  pad(op.getInputMutable(), rank - 1);
  pad(op.getFiltersMutable(), 1);
}

namespace {
struct GpuSelectKernelsPass final : ng::impl::GpuSelectKernelsPassBase<GpuSelectKernelsPass> {
  void runOnOperation() override {
    getOperation().walk([](ConvolutionOp op) {
      if (gen::canBecomeAnchor(op))
        padChannels(op);
    });
    GpuSelector().run(getOperation());
  }
};

struct GpuSplitProductsPass final : ng::impl::GpuSplitProductsPassBase<GpuSplitProductsPass> {
  void runOnOperation() override {
    getOperation().walk([](gen::ContractionOp op) {
      ElementsAttr panels;
      if (!getElementType(op).isF32() || !matchPattern(op.getPanels(), m_Constant(&panels)))
        return;
      SmallVector<char, 0> storage;
      ArrayRef weights(reinterpret_cast<const float *>(getElementData(panels, storage).data()),
                       panels.getNumElements());
      op.setSplit(gen::areOrdinary(weights, weights.size()));
    });
  }
};
} // namespace
