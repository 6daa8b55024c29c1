//===- Permutation.cpp - Ops under another order of axes ------------------===//

#include "Permutation.h"

#include "ngdialect/Transforms/LibraryCalls.h"

#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

AxisOrder ng::getChannelsLastOrder(int64_t rank) {
  AxisOrder order = getOtherAxes(rank, 1);
  order.push_back(1);
  return order;
}

bool ng::movesElements(ArrayRef<int64_t> shape, ArrayRef<int64_t> order) {
  return !llvm::is_sorted(
      llvm::filter_to_vector(order, [&](int64_t axis) { return shape[axis] != 1; }));
}

/// What `order` means for a tensor that has only the ascending `axes`.
static AxisOrder restrictOrder(ArrayRef<int64_t> order, ArrayRef<int64_t> axes) {
  AxisOrder restricted;
  for (int64_t axis : order)
    if (const auto *found = llvm::find(axes, axis); found != axes.end())
      restricted.push_back(found - axes.begin());
  return restricted;
}

static std::pair<Value, AxisOrder> lookThroughTranspose(Value tensor, ArrayRef<int64_t> order) {
  if (auto transpose = tensor.getDefiningOp<TransposeOp>(); transpose && hasKnownRanks(transpose))
    return {transpose.getInput(), applyPermutation(transpose.getPermutation(), order)};
  return {tensor, AxisOrder(order)};
}

bool ng::needsTranspose(Value tensor, ArrayRef<int64_t> order) {
  auto [source, sourceOrder] = lookThroughTranspose(tensor, order);
  if (auto broadcast = source.getDefiningOp<BroadcastOp>(); broadcast && hasKnownRanks(broadcast)) {
    source = broadcast.getInput();
    sourceOrder = restrictOrder(sourceOrder, getOtherAxes(order.size(), broadcast.getAxes()));
  }
  return !matchPattern(source, m_Constant()) &&
         movesElements(getTensorType(source).getShape(), sourceOrder);
}

Value ng::reorder(GraphBuilder &builder, Value tensor, ArrayRef<int64_t> order) {
  auto [source, sourceOrder] = lookThroughTranspose(tensor, order);
  return builder.transpose(source, sourceOrder);
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

SmallVector<Operation *> ng::getPermutationCandidates(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](ShapeRulesOpInterface op) {
    if (!isa<IotaOp, TransposeOp>(*op) && hasKnownRanks(op) && !isInLibraryCall(op))
      ops.push_back(op);
  });
  return ops;
}

namespace {
/// Each step amends the plan, and says whether there still is one.
class Planner {
public:
  Planner(Operation *op, ArrayRef<int64_t> order)
      : plan{op, {AxisOrder(order)}, AxisOrder(order), {}}, b(op->getContext()), order(order),
        position(invertPermutationVector(order)) {}

  std::optional<Permutation> run() {
    bool isPossible =
        plan.op->hasTrait<Elementwise>()
            ? permuteOperands(plan.op->getNumOperands())
            : TypeSwitch<Operation *, bool>(plan.op)
                  .Case<AvgPoolBackpropOp, ConcatOp, ConvolutionOp, DotOp, GatherOp,
                        MaxPoolBackpropOp, PadOp, PoolOpInterface, ReductionOpInterface,
                        ReplaceSliceOp, SliceOp>([&](auto op) { return visit(op); })
                  .Case<ArgMaxOp, ArgMinOp>(
                      [&](auto op) { return removeAxes(op.getAxis()) && mapAxis(op.getAxis()); })
                  .Case([&](TopKOp op) { return mapAxis(op.getAxis()); })
                  .Case<ReverseOp, SoftmaxOp>([&](auto op) { return mapAxes(op.getAxes()); })
                  .Case<QuantizeOp, DequantizeOp>([&](auto op) {
                    return permuteParameters(op.getAxes()) && mapAxes(op.getAxes());
                  })
                  .Case<LayerNormOp, RmsNormOp>([&](auto op) { return visitNorm(op.getAxis()); })
                  .Case<BatchNormInferenceOp, LrnOp>([&](auto) { return order[1] == 1; })
                  .Default(false);
    return isPossible ? std::optional(plan) : std::nullopt;
  }

private:
  bool permuteOperands(size_t count) {
    plan.operandOrders.assign(count, AxisOrder(order));
    return true;
  }

  /// For operands after the first that have the shape of its `axes`.
  bool permuteParameters(ArrayRef<int64_t> axes) {
    plan.operandOrders.resize(plan.op->getNumOperands(), restrictOrder(order, axes));
    return true;
  }

  bool removeAxes(ArrayRef<int64_t> axes) {
    plan.resultOrder = restrictOrder(order, getOtherAxes(order.size(), axes));
    return true;
  }

  bool set(StringRef name, Attribute value) {
    plan.attributes.emplace_back(b.getStringAttr(name), value);
    return true;
  }

  bool mapAxis(int64_t axis) { return set("axis", b.getI64IntegerAttr(position[axis])); }

  bool mapAxes(ArrayRef<int64_t> axes) {
    auto mapped = llvm::map_to_vector(axes, [&](int64_t axis) { return position[axis]; });
    llvm::sort(mapped);
    return set("axes", b.getDenseI64ArrayAttr(mapped));
  }

  bool permuteList(StringRef name, ArrayRef<int64_t> list) {
    return set(name, b.getDenseI64ArrayAttr(applyPermutation(list, order)));
  }

  bool visit(ConcatOp op) { return permuteOperands(op->getNumOperands()) && mapAxis(op.getAxis()); }
  bool visit(GatherOp op) { return getRank(op.getIndices()) == 1 && mapAxis(op.getAxis()); }
  bool visit(ReductionOpInterface op) { return removeAxes(op.getAxes()) && mapAxes(op.getAxes()); }
  bool visit(SliceOp op) { return permuteList("strides", op.getStrides()); }
  bool visit(ReplaceSliceOp op) {
    return permuteOperands(2) && permuteList("strides", op.getStrides());
  }

  bool visit(PadOp op) {
    return permuteList("below", op.getBelow()) && permuteList("above", op.getAbove()) &&
           permuteList("interior", op.getInterior());
  }

  bool permuteWindow(ArrayRef<int64_t> sizes, WindowAttr window) {
    auto axes = applyPermutation(window.getAxes(order.size()), order);
    return permuteList("sizes", sizes) && set("window", WindowAttr::get(b.getContext(), axes));
  }

  bool visit(PoolOpInterface op) { return permuteWindow(op.getSizes(), op.getWindow()); }

  bool visit(AvgPoolBackpropOp op) {
    return permuteList("input_shape", op.getInputShape()) &&
           permuteWindow(op.getSizes(), op.getWindow());
  }

  /// Ties go to the first maximum, so the elements of a window must keep their order.
  bool visit(MaxPoolBackpropOp op) {
    return !movesElements(op.getSizes(), order) && permuteOperands(2) &&
           permuteWindow(op.getSizes(), op.getWindow());
  }

  bool visit(ConvolutionOp op) {
    return !op.getChannelsLast() && llvm::equal(order, getChannelsLastOrder(order.size())) &&
           set("channels_last", b.getUnitAttr());
  }

  /// Only the axes that the left operand has to itself may move.
  bool visit(DotOp op) {
    int64_t rank = order.size(), freeEnd = rank - op.getContract();
    if (!llvm::equal(order.take_front(op.getBatch()), llvm::seq(op.getBatch())) ||
        !llvm::equal(order.drop_front(freeEnd), llvm::seq(freeEnd, rank)))
      return false;
    plan.resultOrder.truncate(freeEnd);
    llvm::append_range(plan.resultOrder, llvm::seq(freeEnd, getRank(op)));
    return true;
  }

  /// The normalized axes must stay the last.
  bool visitNorm(int64_t first) {
    return llvm::all_of(order.drop_front(first), [&](int64_t axis) { return axis >= first; }) &&
           permuteParameters(getAxisRange(first, order.size()));
  }

  Permutation plan;
  Builder b;
  ArrayRef<int64_t> order;
  /// The new position of each old axis.
  AxisOrder position;
};
} // namespace

std::optional<Permutation> Permutation::plan(Operation *op, ArrayRef<int64_t> order) {
  if (op->getNumOperands() == 0 || !hasKnownRanks(op))
    return std::nullopt;
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (!type || type.getRank() != int64_t(order.size()) || isIdentityPermutation(order))
    return std::nullopt;
  return Planner(op, order).run();
}

//===----------------------------------------------------------------------===//
// Applying
//===----------------------------------------------------------------------===//

/// Permutes a list that is partly an attribute and partly operands.
static void permuteMixedList(Operation *op, StringAttr name, MutableOperandRange values,
                             ArrayRef<int64_t> order) {
  Sizes list = getMixedValues(cast<DenseI64ArrayAttr>(*op->getInherentAttr(name)),
                              OperandRange(values), op->getContext());
  auto [constants, operands] = decomposeMixedValues(applyPermutation(list, order));
  op->setInherentAttr(name, DenseI64ArrayAttr::get(op->getContext(), constants));
  values.assign(operands);
}

/// Gives `result` its axes in `order`, and its users what they had before.
static void reorderResult(RewriterBase &rewriter, Value result, ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return;
  GraphBuilder b(result.getLoc(), rewriter);
  RankedTensorType type = getTensorType(result);
  result.setType(type.clone(applyPermutation(type.getShape(), order)));
  b.setInsertionPointAfterValue(result);
  auto restored = TransposeOp::create(b, result, invertPermutationVector(order));
  rewriter.replaceAllUsesExcept(result, restored, restored);
  for (Operation *user : llvm::to_vector(restored->getUsers())) {
    if (auto transpose = dyn_cast<TransposeOp>(user)) {
      b.setInsertionPoint(transpose);
      Value merged = reorder(b, restored, transpose.getPermutation());
      rewriter.replaceOp(transpose, b.castTo(merged, transpose.getType()));
    }
  }
  if (restored->use_empty())
    rewriter.eraseOp(restored);
}

void Permutation::apply(RewriterBase &rewriter) const {
  GraphBuilder b(op->getLoc(), op, rewriter.getListener());
  rewriter.modifyOpInPlace(op, [&] {
    for (auto [operand, order] : llvm::zip(op->getOpOperands(), operandOrders)) {
      auto transpose = operand.get().getDefiningOp<TransposeOp>();
      operand.set(reorder(b, operand.get(), order));
      if (transpose && transpose->use_empty())
        rewriter.eraseOp(transpose);
    }
    for (NamedAttribute attribute : attributes)
      op->setInherentAttr(attribute.getName(), attribute.getValue());
    TypeSwitch<Operation *>(op).Case<SliceOp, ReplaceSliceOp>([&](auto slice) {
      permuteMixedList(op, slice.getStaticOffsetsAttrName(), slice.getDynamicOffsetsMutable(),
                       resultOrder);
    });
    if (auto slice = dyn_cast<SliceOp>(op))
      permuteMixedList(op, slice.getStaticSizesAttrName(), slice.getDynamicSizesMutable(),
                       resultOrder);
    for (Value result : op->getResults())
      reorderResult(rewriter, result, resultOrder);
  });
}
