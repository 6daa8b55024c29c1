//===- SelectKernels.cpp - Hands contractions to the generator ------------===//

#include "../../Generator/AnchorSelector.h"
#include "../../Generator/Weights.h"
#include "PairSums.h"
#include "Winograd.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/Elements.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUSELECTKERNELSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

// Within these, a kernel's blocks fit in its scratch memory.
constexpr int64_t kMaxRowBytes = 112 << 10, kMaxDepthwiseWidth = 64;
constexpr int64_t kMaxDepthwiseStride = 2, kMaxDepthwiseHeight = 31;
/// Bounds the code of a depthwise kernel.
constexpr int64_t kMaxUnrolledTaps = 64;

/// Whether only elementwise ops lie between `value` and a depthwise kernel, its one reader.
static bool feedsDepthwise(Value value) {
  Type type = getElementType(value);
  while (value.hasOneUse() && value.user_begin()->hasTrait<Elementwise>())
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() && isa<gen::DepthwiseOp>(*value.user_begin()) &&
         getElementType(value) == type;
}

namespace {
class CpuSelector final : public gen::AnchorSelector {
public:
  CpuSelector(const CpuTarget &target, bool takesAll, bool fastMath)
      : target(&target), takesAll(takesAll), fastMath(fastMath) {}

private:
  bool takes(Operation *op, int64_t depth, int64_t columns) const override;
  bool takesDepthwise(Type type, int64_t groupSize, ArrayRef<int64_t> sizes,
                      ArrayRef<WindowAxis> axes) const override;
  Value contract(GraphBuilder &b, Operation *op, const Operands &operands) const override;

  const CpuTarget *target;
  bool takesAll, fastMath;
};
} // namespace

bool CpuSelector::takes(Operation *op, int64_t depth, int64_t columns) const {
  Value weights = op->getOperand(1);
  Type type = getElementType(weights);
  if (depth * getElementByteCount(type) > kMaxRowBytes)
    return false;
  auto convolution = dyn_cast<ConvolutionOp>(op);
  bool wastesLanes = convolution
                         ? convolution.getGroups() > 1 && 2 * columns < target->getLaneCount(type)
                         : columns == 1;
  // oneDNN reads changing weights where they are, but has no `f64`.
  return takesAll || (!wastesLanes && (type.isF64() || gen::isKnownWhenFolded(weights)));
}

bool CpuSelector::takesDepthwise(Type type, int64_t groupSize, ArrayRef<int64_t> sizes,
                                 ArrayRef<WindowAxis> axes) const {
  auto getReach = [&](int64_t axis) { return (sizes[axis] - 1) * axes[axis].dilation + 1; };
  return target->getLaneCount(type) % groupSize == 0 && getReach(1) <= kMaxDepthwiseWidth &&
         axes[1].stride <= kMaxDepthwiseStride && getReach(0) <= kMaxDepthwiseHeight &&
         groupSize * sizes[1] <= kMaxUnrolledTaps;
}

Value CpuSelector::contract(GraphBuilder &b, Operation *op, const Operands &operands) const {
  auto [input, matrices, init, sizes, window, batch] = operands;
  bool isWeightKnown = gen::isKnownWhenFolded(op->getOperand(1));
  bool isStaged = isa<ConvolutionOp>(op) && feedsDepthwise(op->getResult(0));
  ArrayRef<int64_t> shape = getTensorType(matrices).getShape();
  Type type = getElementType(input);
  int64_t lanes = target->getLaneCount(type), vectors = llvm::divideCeil(shape[2], lanes);
  constexpr int64_t kMaxStagedDepth = 128;
  // A patch would be gathered again for each panel, and a deep product gains more on its own.
  isStaged &= shape[0] == 1 && shape[1] <= kMaxStagedDepth && (sizes.empty() || vectors <= 2);
  // A staged product is computed one line of an image at a time.
  std::optional<int64_t> rows = gen::countRows(init, isStaged ? 2 : batch);

  bool mayBeFast = fastMath && isWeightKnown && !isStaged;
  auto tiling =
      mayBeFast ? cpu::WinogradTiling::choose(input, sizes, window, shape[0], init) : std::nullopt;
  if (tiling)
    vectors = tiling->chooseVectors(*target, vectors);
  else if (!isStaged || sizes.empty())
    vectors = cpu::RegisterTile::choose(
                  *target, rows, vectors,
                  mayBeFast && cpu::gainsFromPairSums(*target, input, rows, shape[1], shape[2]))
                  .vectors;
  return b.make<gen::ContractionOp>(init.getType(), input,
                                    gen::cutIntoPanels(b, matrices, vectors * lanes), init,
                                    /*pair_terms=*/nullptr, sizes, window, batch, isStaged);
}

namespace {
struct CpuSelectKernelsPass final : ng::impl::CpuSelectKernelsPassBase<CpuSelectKernelsPass> {
  using Base::Base;
  void runOnOperation() override {
    const CpuTarget *target = CpuTarget::find(cpu, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    CpuSelector(*target, takesAll, fastMath).run(getOperation());
  }
};
} // namespace
