//===- ControlFlow.cpp - Branches and loops whose shapes may vary ---------===//
//
// An op's types follow from what its blocks turn out to compute. So the blocks are built first, and
// then moved into it.
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static void requireSameKind(ValueRange first, ValueRange second, StringRef what) {
  require(first.size() == second.size(), "{0} have {1} and {2} values", what, first.size(),
          second.size());
  for (auto [a, b] : llvm::zip_equal(first, second))
    require(getRank(a) == getRank(b) && getElementType(a) == getElementType(b),
            "{0} must agree in rank and element type, but have {1} and {2}", what, a.getType(),
            b.getType());
}

static void appendYield(GraphBuilder &builder, Block *block, ValueRange values, TypeRange types) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(block);
  Values operands;
  for (auto [value, type] : llvm::zip_equal(values, types))
    operands.push_back(isa<TensorType>(type) ? builder.castTo(value, type) : value);
  scf::YieldOp::create(builder, operands);
}

static void moveInto(Region &region, Block *block) {
  region.getBlocks().splice(region.end(), block->getParent()->getBlocks(), block);
}

Values onnx_import::buildBranch(OpEmitter &b, AffineExpr condition, function_ref<Values()> onTrue,
                                function_ref<Values()> onFalse) {
  if (getStaticSize(condition))
    return condition != 0 ? onTrue() : onFalse();
  std::array blocks{b.makeBlock(), b.makeBlock()};
  std::array<Values, 2> results;
  b.buildInside(blocks[0], [&] { results[0] = onTrue(); });
  b.buildInside(blocks[1], [&] { results[1] = onFalse(); });
  // PyTorch writes this for squeezing a dynamic axis, which is meant to have size 1.
  auto haveOneRank = [](Value x, Value y) { return getRank(x) == getRank(y); };
  if (!llvm::equal(results[0], results[1], haveOneRank) && b.followsFromShapes(condition)) {
    b.checkAtMost(b.getSize(1), condition,
                  "the branches differ in rank, so only the first is compiled, but these input "
                  "shapes choose the second");
    return onTrue();
  }
  requireSameKind(results[0], results[1], "the branches");

  SmallVector<Type> types;
  for (auto [first, second] : llvm::zip_equal(results[0], results[1])) {
    SmallVector<int64_t> shape(getTensorType(first).getShape());
    for (auto [size, other] : llvm::zip_equal(shape, getTensorType(second).getShape()))
      size = size == other ? size : ShapedType::kDynamic;
    types.push_back(getTensorType(first).clone(shape));
  }
  auto branch = scf::IfOp::create(b.getBuilder(), types, b.buildCondition(condition),
                                  /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [region, block, values] : llvm::zip_equal(branch->getRegions(), blocks, results)) {
    appendYield(b.getBuilder(), block, values, types);
    moveInto(region, block);
  }
  return branch.getResults();
}

namespace {
/// Builds an `scf.while`. It carries the iteration's number, whether to go on, the counters, the
/// tensors, and then for each stack its elements so far and those of their sizes that vary.
class LoopBuilder {
public:
  using Step = function_ref<LoopState(AffineExpr, const LoopState &)>;

  LoopBuilder(OpEmitter &b, const LoopState &initial)
      : b(b), builder(b.getBuilder()), initial(initial),
        keptShapes(llvm::map_to_vector(initial.tensors, [&](Value x) { return b.getShape(x); })) {}

  LoopState build(AffineExpr limit, Step step);

private:
  struct Stack {
    unsigned position;
    /// Null for a size that is carried.
    SymbolicShape shape;
  };

  /// Builds the body, and fails if that shows more sizes to vary.
  LogicalResult buildBody(Step step);
  BlockArgument carry(Value init, Type type);
  Value asIndex(AffineExpr size) { return builder.asValue(b.materialize(size)); }
  Values toValues(AffineExpr iteration, const LoopState &state);
  LoopState toState(ValueRange carried);
  void addStack(Value element, AffineExpr iteration);

  OpEmitter &b;
  GraphBuilder &builder;
  const LoopState &initial;
  /// Null for a size that changes.
  SmallVector<SymbolicShape> keptShapes;
  Block *body = nullptr;
  /// Null for the start of a stack, or of one of its sizes.
  Values inits;
  Values yielded;
  SmallVector<Stack> stacks;
  bool endsEarly = false;
};
} // namespace

BlockArgument LoopBuilder::carry(Value init, Type type) {
  inits.push_back(init);
  return body->addArgument(type, builder.getLoc());
}

Values LoopBuilder::toValues(AffineExpr iteration, const LoopState &state) {
  Values values{asIndex(iteration), asIndex(state.goesOn ? state.goesOn : b.getSize(1))};
  for (AffineExpr counter : state.counters)
    values.push_back(asIndex(counter));
  llvm::append_range(values, state.tensors);
  return values;
}

LoopState LoopBuilder::toState(ValueRange carried) {
  LoopState state;
  b.noteNotNegative(b.getSize(carried.front()));
  for (Value counter : carried.slice(2, initial.counters.size()))
    b.noteNotNegative(state.counters.emplace_back(b.getSize(counter)));
  // To the dialect, all dynamic sizes of such a loop vary. A reshape says which do not.
  for (auto [tensor, kept] : llvm::zip(carried.drop_front(2 + state.counters.size()), keptShapes)) {
    SymbolicShape shape = b.getShape(tensor);
    for (auto [size, keptSize] : llvm::zip_equal(shape, kept))
      size = keptSize ? keptSize : size;
    state.tensors.push_back(b.reshape(tensor, shape));
  }
  return state;
}

void LoopBuilder::addStack(Value element, AffineExpr iteration) {
  BlockArgument elements =
      carry(nullptr, getTensorType(element).clone(ArrayRef(ShapedType::kDynamic)));
  yielded.push_back(b.concat({elements, b.flatten(element, 0, getRank(element))}, 0));
  stacks.push_back({elements.getArgNumber(), b.getShape(element)});
  for (AffineExpr &size : stacks.back().shape) {
    if (!b.isDefinedIn(size, body))
      continue;
    AffineExpr earlier = b.getSize(carry(nullptr, builder.getIndexType()));
    b.checkEqual(b.select(iteration, earlier, size), size,
                 "a scan output must keep its shape, but a size of {} became {}");
    yielded.push_back(asIndex(std::exchange(size, nullptr)));
  }
}

LogicalResult LoopBuilder::buildBody(Step step) {
  body = b.makeBlock();
  inits.clear();
  Values starts = toValues(b.getSize(0), initial);
  for (Value start : ArrayRef(starts).drop_back(keptShapes.size()))
    carry(start, start.getType());
  for (auto [tensor, kept] : llvm::zip_equal(initial.tensors, keptShapes)) {
    auto shape = llvm::map_to_vector(kept, [](AffineExpr size) {
      return (size ? getStaticSize(size) : std::nullopt).value_or(ShapedType::kDynamic);
    });
    Type type = getTensorType(tensor).clone(shape);
    carry(builder.castTo(tensor, type), type);
  }

  bool isStable = true;
  b.buildInside(body, [&] {
    AffineExpr iteration = b.getSize(body->getArgument(0));
    LoopState next = step(iteration, toState(body->getArguments()));
    requireSameKind(initial.tensors, next.tensors, "a loop's first and later states");
    for (auto [tensor, kept] : llvm::zip_equal(next.tensors, keptShapes))
      for (auto [size, keptSize] : llvm::zip_equal(b.getShape(tensor), kept))
        if (keptSize && keptSize != size)
          std::tie(keptSize, isStable) = std::pair(AffineExpr(), false);
    if (!isStable)
      return;
    endsEarly = (initial.goesOn && initial.goesOn != 1) || (next.goesOn && next.goesOn != 1);
    yielded = toValues(iteration + 1, next);
    for (Value element : next.stacked)
      addStack(element, iteration);
  });
  return success(isStable);
}

LoopState LoopBuilder::build(AffineExpr limit, Step step) {
  while (failed(buildBody(step))) {
  }
  SmallVector<Type> types(body->getArgumentTypes());
  appendYield(builder, body, yielded, types);
  for (auto [init, type] : llvm::zip_equal(inits, types)) {
    if (auto stack = dyn_cast<TensorType>(type); stack && !init)
      init = builder.castTo(
          builder.make<tensor::EmptyOp>(ArrayRef<int64_t>{0}, stack.getElementType()), type);
    else if (!init)
      init = asIndex(b.getSize(0));
  }

  Block *head = b.makeBlock();
  head->addArguments(types, SmallVector<Location>(types.size(), builder.getLoc()));
  b.buildInside(head, [&] {
    Value goesOn = builder.make<arith::CmpIOp>(arith::CmpIPredicate::slt, head->getArgument(0),
                                               asIndex(limit));
    goesOn = builder.make<arith::AndIOp>(goesOn, b.buildCondition(b.getSize(head->getArgument(1))));
    scf::ConditionOp::create(builder, goesOn, head->getArguments());
  });
  auto loop = scf::WhileOp::create(builder, types, inits);
  moveInto(loop.getBefore(), head);
  moveInto(loop.getAfter(), body);

  LoopState last = toState(loop.getResults());
  AffineExpr count = endsEarly ? b.getSize(loop.getResult(0)) : b.max(limit, b.getSize(0));
  for (auto &[position, shape] : stacks) {
    unsigned next = position;
    for (AffineExpr &size : shape)
      size = size ? size : b.getSize(loop.getResult(++next));
    shape.insert(shape.begin(), count);
    last.stacked.push_back(b.reshape(loop.getResult(position), shape));
  }
  return last;
}

LoopState onnx_import::buildLoop(OpEmitter &b, AffineExpr limit, const LoopState &initial,
                                 LoopBuilder::Step step) {
  return LoopBuilder(b, initial).build(limit, step);
}
