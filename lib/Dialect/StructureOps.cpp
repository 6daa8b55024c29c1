//===- StructureOps.cpp - Constants, regions and effects ------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Random.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::ng;

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::verify() {
  if (isa<DenseIntOrFPElementsAttr>(getValue()))
    return success();
  auto resource = dyn_cast<DenseResourceElementsAttr>(getValue());
  if (!resource)
    return emitOpError("value must be dense or a dense_resource");
  if (int64_t size = resource.getData().size(); size != getByteCount(getType()))
    return emitOpError() << "needs " << getByteCount(getType()) << " bytes, but resource '"
                         << resource.getRawHandle().getKey() << "' holds " << size;
  return success();
}

LogicalResult ScalarConstantLikeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return rules.addResult(SymbolicShape(), getElementType(op.getInput()));
}

SmallVector<Value> ScalarConstantLikeOp::expand(GraphBuilder &b) {
  return {b.scalar(getElementType(getInput()), getValue())};
}

LogicalResult ShapeOfOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<int64_t> rank = getKnownRank(op.getInput());
  Type type = IntegerType::get(rules.getContext(), 64, IntegerType::Unsigned);
  return rules.addResult(rank ? std::optional(SymbolicShape{rules.getSize(*rank)}) : std::nullopt,
                         type);
}

SmallVector<Value> ShapeOfOp::expand(GraphBuilder &b) {
  RankedTensorType inputType = getTensorType(getInput());
  auto type = RankedTensorType::get(inputType.getRank(), b.getI64Type());
  if (inputType.hasStaticShape())
    return {b.make<ConstantOp>(DenseElementsAttr::get(type, inputType.getShape()))};
  SmallVector<Value> sizes;
  for (OpFoldResult size : b.getSizes(getInput()))
    sizes.push_back(b.make<arith::IndexCastOp>(b.getI64Type(), b.asValue(size)));
  return {b.make<tensor::FromElementsOp>(type, sizes)};
}

SmallVector<Value> AllReduceOp::expand(GraphBuilder &) { return {getInput()}; }

LogicalResult GenerateMaskOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.requireShape(op.getTraining(), {}, "training");
  if (!(op.getProbability() >= 0 && op.getProbability() <= 1))
    return rules.fail("the probability must lie between 0 and 1");
  return rules.addResult(rules.getSizes("shape", op.getShape()), op.getElementType());
}

static Value splatBits(GraphBuilder &b, Value like, uint64_t bits) {
  auto type = RankedTensorType::get({}, getElementType(like));
  return b.spread(b.make<ConstantOp>(DenseElementsAttr::get(type, bits)), like, {});
}

/// Value number `counter` of the SplitMix64 generator that starts at `state`.
static Value splitMix(GraphBuilder &b, Value state, Value counter) {
  auto times = [&](Value x, uint64_t factor) { return b.multiply(x, splatBits(b, x, factor)); };
  auto mixDown = [&](Value x, int shift) {
    return b.make<XorOp>(x, b.divide(x, splatBits(b, x, uint64_t(1) << shift)));
  };
  Value x = b.add(state, times(b.add(counter, splatBits(b, counter, 1)), 0x9E3779B97F4A7C15));
  x = times(mixDown(x, 30), 0xBF58476D1CE4E5B9);
  x = times(mixDown(x, 27), 0x94D049BB133111EB);
  return mixDown(x, 31);
}

Value ng::drawRandomBits(GraphBuilder &b, int64_t seed, OpFoldResult count) {
  Type u64 = b.getIntegerType(64, /*isSigned=*/false);
  Value call = b.make<tensor::FromElementsOp>(RankedTensorType::get({}, b.getI64Type()),
                                              b.make<CallIndexOp>());
  call = b.convert(call, u64);
  Value stream = splitMix(b, splatBits(b, call, seed), call);
  Value position = b.make<IotaOp>(Sizes{count}, 0, u64);
  return splitMix(b, b.spread(stream, position, {}), position);
}

SmallVector<Value> GenerateMaskOp::expand(GraphBuilder &b) {
  Value bits = drawRandomBits(b, getSeed(), b.getIndexAttr(computeProduct(getShape())));
  // Compare the top 53 bits, which is as many as the probability has.
  Value draw = b.divide(bits, splatBits(b, bits, 1 << 11));
  Value keep = b.make<LessOp>(draw, splatBits(b, bits, std::ldexp(getProbability(), 53)));
  Value isInference = b.make<NotOp>(b.convert(getTraining(), b.getI1Type()));
  keep = b.make<OrOp>(keep, b.spread(isInference, keep, {}));
  return {b.reshape(b.convert(keep, getElementType()), b.getSizes(getShape()))};
}

LogicalResult CheckSizeOp::canonicalize(CheckSizeOp op, PatternRewriter &rewriter) {
  std::optional<int64_t> lhs = getConstantIntValue(op.getLhs());
  std::optional<int64_t> rhs = getConstantIntValue(op.getRhs());
  if (op.getLhs() != op.getRhs() &&
      !(lhs && rhs && SizeRequirement{.atMost = op.getAtMost()}.holds(*lhs, *rhs)))
    return rewriter.notifyMatchFailure(op, "the check may fail");
  rewriter.eraseOp(op);
  return success();
}

LogicalResult FusionOp::verifyRegions() {
  if (getBody()->getArgumentTypes() != getInputs().getTypes())
    return emitOpError("body must take the types of the operands");
  if (!isa<YieldOp>(getBody()->back()) || getYieldedValues().getTypes() != getResultTypes())
    return emitOpError("body must yield the types of the results");
  return success();
}

void FusionOp::dissolve(RewriterBase &rewriter) {
  Operation *yield = getBody()->getTerminator();
  rewriter.inlineBlockBefore(getBody(), *this, getInputs());
  rewriter.replaceOp(*this, yield->getOperands());
  rewriter.eraseOp(yield);
}
