//===- Divisors.cpp - What is known of addresses and indices --------------===//

#include "Divisors.h"

#include "ngdialect/Conversion/GpuPasses.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

namespace mlir::ng {
#define GEN_PASS_DEF_GPUDESCRIBEARGUMENTSPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

int64_t Divisors::get(Value value) {
  if (int64_t divisor = known.lookup(value))
    return divisor;
  int64_t divisor = std::gcd(compute(value), kWidestAccess);
  return known[value] = divisor;
}

int64_t Divisors::compute(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant % kWidestAccess;
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return std::gcd(get(loop.getLowerBound()), get(loop.getStep()));
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto all = argument.getOwner()->getParentOp()->getAttrOfType<DenseI64ArrayAttr>(kDivisorsAttr);
    return all ? all[argument.getArgNumber()] : 1;
  }
  return TypeSwitch<Operation *, int64_t>(value.getDefiningOp())
      .Case<host::ArenaOp, host::InputOp, host::OutputOp, host::ReserveOp, host::WeightOp,
            memref::ViewOp>([](auto) { return kWidestAccess; })
      .Case<arith::AddIOp, arith::MaxSIOp, arith::MinSIOp, arith::SubIOp, host::ViewOp>(
          [&](auto op) { return std::gcd(get(op->getOperand(0)), get(op->getOperand(1))); })
      .Case([&](arith::MulIOp op) { return get(op.getLhs()) * get(op.getRhs()); })
      .Case([&](arith::SelectOp op) {
        return std::gcd(get(op.getTrueValue()), get(op.getFalseValue()));
      })
      .Case([&](affine::AffineApplyOp op) {
        SmallVector<AffineExpr> operands;
        for (Value operand : op.getOperands())
          operands.push_back(getAffineSymbolExpr(operands.size(), op.getContext()) * get(operand));
        size_t dimCount = op.getMap().getNumDims();
        return op.getMap()
            .getResult(0)
            .replaceDimsAndSymbols(ArrayRef(operands).take_front(dimCount),
                                   ArrayRef(operands).drop_front(dimCount))
            .getLargestKnownDivisor();
      })
      .Default(int64_t(1));
}

bool simt::isWeight(Value buffer) {
  auto argument = cast<BlockArgument>(buffer);
  auto all = argument.getOwner()->getParentOp()->getAttrOfType<DenseBoolArrayAttr>(kWeightsAttr);
  return all && all[argument.getArgNumber()];
}

namespace {
struct GpuDescribeArgumentsPass final
    : ng::impl::GpuDescribeArgumentsPassBase<GpuDescribeArgumentsPass> {
  void runOnOperation() override {
    Divisors divisors;
    SymbolTableCollection symbols;
    Builder b(&getContext());
    getOperation().walk([&](host::LaunchOp launch) {
      Operation *kernel = symbols.lookupSymbolIn(getOperation(), launch.getKernel());
      auto earlierDivisors = kernel->getAttrOfType<DenseI64ArrayAttr>(kDivisorsAttr);
      auto earlierWeights = kernel->getAttrOfType<DenseBoolArrayAttr>(kWeightsAttr);
      SmallVector<int64_t> common;
      SmallVector<bool> weights;
      for (auto [position, word] : llvm::enumerate(launch.getWords())) {
        common.push_back(
            std::gcd(divisors.get(word), earlierDivisors ? earlierDivisors[position] : 0));
        weights.push_back(word.getDefiningOp<host::WeightOp>() &&
                          (!earlierWeights || earlierWeights[position]));
      }
      kernel->setAttr(kDivisorsAttr, b.getDenseI64ArrayAttr(common));
      kernel->setAttr(kWeightsAttr, b.getDenseBoolArrayAttr(weights));
    });
  }
};
} // namespace
