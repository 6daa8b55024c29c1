//===- RaiseLstm.cpp - Recognizes unrolled LSTMs --------------------------===//
//
// A cell has two products that look alike. Only the next cell shows which of them is recurrent, so
// a chain is matched as a whole, from its first cell on, and each cell is looked at once.
//
//===----------------------------------------------------------------------===//

#include "Hoister.h"
#include "Matchers.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_RAISELSTMPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

constexpr int64_t kGateCount = 4;
/// The axis of `[B, 4H]` along which the gates lie.
constexpr int64_t kGateAxis = 1;

namespace {
/// One step, as it is written out.
struct Cell {
  Value getInput() { return inputProduct.getLhs(); }
  void swapProducts() { std::swap(inputProduct, hiddenProduct); }

  Value hidden, cell;
  /// Null if the forget gate stands alone, because a state of ones was simplified away.
  Value previousCell;
  DotOp inputProduct, hiddenProduct;
  SmallVector<Spread> biases;
  /// Which block of the weights belongs to each of `i, f, g, o`.
  std::array<int64_t, kGateCount> blocks{};
};
} // namespace

//===----------------------------------------------------------------------===//
// Cells
//===----------------------------------------------------------------------===//

/// The a and b of `sigmoid(a) * tanh(b)`.
static std::optional<std::pair<Value, Value>> matchGatedTanh(Value value) {
  return matchEitherOrder<MultiplyOp>(
      value, [](Value gate, Value curve) -> std::optional<std::pair<Value, Value>> {
        std::pair inputs(matchUnary<SigmoidOp>(gate), matchUnary<TanhOp>(curve));
        return inputs.first && inputs.second ? std::optional(inputs) : std::nullopt;
      });
}

/// Sorts the terms of the sum `gates` into the cell's two products and its biases.
static bool matchGateSum(Value gates, Cell &cell) {
  constexpr int kMaxAdditions = 4;
  int additions = 0;
  SmallVector<DotOp> products;
  SmallVector<Value> pending{gates};
  while (!pending.empty()) {
    Value term = pending.pop_back_val();
    auto sum = term.getDefiningOp<AddOp>();
    if (auto dot = term.getDefiningOp<DotOp>(); isMatrixProduct(dot))
      products.push_back(dot);
    else if (Spread bias(term); !sum && bias.isParameter(kGateAxis))
      cell.biases.push_back(bias);
    else if (sum && ++additions <= kMaxAdditions)
      pending.append({sum.getRhs(), sum.getLhs()});
    else
      return false;
  }
  if (products.size() != 2)
    return false;
  cell.inputProduct = products[0];
  cell.hiddenProduct = products[1];
  return llvm::all_of(products, [](DotOp dot) {
    return getTensorType(dot.getLhs()).hasStaticShape() &&
           getTensorType(dot.getRhs()).hasStaticShape();
  });
}

/// Completes `cell` if `gates`, which are `i, f, g, o`, are the quarters of one sum.
static std::optional<Cell> matchGates(Cell cell, ArrayRef<Value> gates) {
  std::array<Value, kGateCount> quarters;
  for (auto [gate, block] : llvm::zip_equal(gates, cell.blocks)) {
    auto slice = gate ? gate.getDefiningOp<SliceOp>() : nullptr;
    if (!slice || slice.getStaticSizes().size() != 2 || slice.getStaticSizes()[kGateAxis] <= 0)
      return std::nullopt;
    block = slice.getStaticOffsets()[kGateAxis] / slice.getStaticSizes()[kGateAxis];
    if (block < 0 || block >= kGateCount || quarters[block])
      return std::nullopt;
    quarters[block] = gate;
  }
  std::optional<Tiling> tiling = matchTiling(quarters);
  if (!tiling || tiling->axis != kGateAxis || !matchGateSum(tiling->source, cell))
    return std::nullopt;
  return cell;
}

/// Matches the cell whose `h` is `hidden`. Its products are in no particular order yet.
static std::optional<Cell> matchCell(Value hidden) {
  std::optional<std::pair<Value, Value>> output = matchGatedTanh(hidden);
  if (!output || !isFloat(hidden) || !cast<ShapedType>(hidden.getType()).hasStaticShape())
    return std::nullopt;
  Cell cell;
  cell.hidden = hidden;
  cell.cell = output->second;
  return matchEitherOrder<AddOp>(cell.cell, [&](Value kept, Value added) -> std::optional<Cell> {
    std::optional<std::pair<Value, Value>> update = matchGatedTanh(added);
    if (!update)
      return std::nullopt;
    auto withForgetGate = [&](Value forget, Value previousCell) {
      cell.previousCell = previousCell;
      return matchGates(
          cell, {update->first, matchUnary<SigmoidOp>(forget), update->second, output->first});
    };
    return kept.getDefiningOp<MultiplyOp>() ? matchEitherOrder<MultiplyOp>(kept, withForgetGate)
                                            : withForgetGate(kept, nullptr);
  });
}

/// The weights of both products, and the biases.
static SmallVector<Value> getParameters(Cell &cell) {
  SmallVector<Value> parameters{cell.inputProduct.getRhs(), cell.hiddenProduct.getRhs()};
  for (const Spread &bias : cell.biases)
    parameters.push_back(bias.getSource());
  return parameters;
}

static SmallVector<Value> getOperands(Cell &cell) {
  SmallVector<Value> operands = getParameters(cell);
  operands.append({cell.getInput(), cell.hiddenProduct.getLhs()});
  if (cell.previousCell)
    operands.push_back(cell.previousCell);
  return operands;
}

static bool isAnyGateShared(Cell &cell) {
  return hasSharedIntermediate({cell.hidden, cell.cell}, getOperands(cell));
}

//===----------------------------------------------------------------------===//
// Chains
//===----------------------------------------------------------------------===//

template <typename Op>
static SmallVector<Value> getResultsOfUsers(ArrayRef<Value> values) {
  SmallVector<Value> results;
  for (Value value : values)
    for (Operation *user : value.getUsers())
      if (auto op = dyn_cast<Op>(user))
        results.push_back(op);
  return results;
}

/// A cell that takes over the state of `cell`, with its products in order.
static std::optional<Cell> matchNextCell(const Cell &cell) {
  // From c, by way of f * c, the next c and its tanh, to the next h.
  SmallVector<Value> cells = getResultsOfUsers<AddOp>(getResultsOfUsers<MultiplyOp>(cell.cell));
  for (Value hidden : getResultsOfUsers<MultiplyOp>(getResultsOfUsers<TanhOp>(cells))) {
    std::optional<Cell> next = matchCell(hidden);
    if (!next || next->previousCell != cell.cell)
      continue;
    if (next->getInput() == cell.hidden)
      next->swapProducts();
    if (next->hiddenProduct.getLhs() == cell.hidden)
      return next;
  }
  return std::nullopt;
}

/// Puts the products of a chain's first cell in order, and says whether one can be recurrent.
static bool orderProducts(Cell &cell) {
  auto canBeRecurrent = [&](DotOp dot) { return dot.getLhs().getType() == cell.hidden.getType(); };
  if (!canBeRecurrent(cell.inputProduct))
    return canBeRecurrent(cell.hiddenProduct);
  // Either order computes the same, but only one continues a chain, or a stack of layers.
  Value sequence = matchUnary<ReshapeOp>(cell.hiddenProduct.getLhs());
  std::optional<Cell> next = matchNextCell(cell);
  bool isSwapped = next ? next->hiddenProduct.getRhs() == cell.inputProduct.getRhs() &&
                              cell.hiddenProduct.getRhs() != cell.inputProduct.getRhs()
                        : sequence && sequence.getDefiningOp<LstmOp>();
  if (isSwapped || !canBeRecurrent(cell.hiddenProduct))
    cell.swapProducts();
  return true;
}

static bool haveSameWeights(Cell &lhs, Cell &rhs) {
  return lhs.blocks == rhs.blocks && lhs.inputProduct.getRhs() == rhs.inputProduct.getRhs() &&
         lhs.hiddenProduct.getRhs() == rhs.hiddenProduct.getRhs() &&
         std::ranges::is_permutation(getParameters(lhs), getParameters(rhs));
}

/// Puts the blocks along the last axis of `parameter` in the order `i, f, g, o`.
static Value reorderGates(GraphBuilder &b, Value parameter, ArrayRef<int64_t> blocks) {
  if (llvm::is_sorted(blocks))
    return parameter;
  int64_t axis = getRank(parameter) - 1;
  int64_t width = getTensorType(parameter).getDimSize(axis) / kGateCount;
  SmallVector<Value> pieces = llvm::map_to_vector(blocks, [&](int64_t block) {
    return b.sliceAlong(parameter, axis, b.getIndexAttr(block * width), b.getIndexAttr(width));
  });
  return b.make<ConcatOp>(pieces, axis);
}

static SmallVector<Value> buildLayer(GraphBuilder &b, Cell &first) {
  Value hidden = first.hiddenProduct.getLhs(), weights = first.hiddenProduct.getRhs(), bias;
  for (const Spread &term : first.biases) {
    Value parameter = term.buildParameter(b, kGateAxis);
    bias = bias ? b.add(bias, parameter) : parameter;
  }
  if (!bias)
    bias = b.splat(b.getSize(weights, kGateAxis), getElementType(weights), 0);
  return {hidden, first.previousCell ? first.previousCell : b.splatLike(hidden, 1),
          reorderGates(b, first.inputProduct.getRhs(), first.blocks),
          reorderGates(b, weights, first.blocks), reorderGates(b, bias, first.blocks)};
}

static Value buildSequence(GraphBuilder &b, ArrayRef<Value> inputs) {
  if (std::optional<Permuted> stack = matchStack(inputs))
    return stack->build(b);
  Sizes sizes = b.getSizes(inputs.front());
  sizes.insert(sizes.begin(), b.getIndexAttr(1));
  SmallVector<Value> steps =
      llvm::map_to_vector(inputs, [&](Value x) { return b.reshape(x, sizes); });
  return steps.size() == 1 ? steps.front() : b.make<ConcatOp>(steps, 0);
}

static void replaceChain(PatternRewriter &rewriter, MutableArrayRef<Cell> chain) {
  GraphBuilder b(chain.front().hidden.getLoc(), chain.front().cell.getDefiningOp(),
                 rewriter.getListener());
  SmallVector<Value> inputs =
      llvm::map_to_vector(chain, [](Cell &cell) { return cell.getInput(); });
  SmallVector<Value> reversed(llvm::reverse(inputs));
  bool isReversed = matchStack(reversed).has_value();
  Value sequence = buildSequence(b, isReversed ? reversed : inputs);
  auto lstm = LstmOp::create(b, sequence, buildLayer(b, chain.front()), isReversed);

  for (auto [step, cell] : llvm::enumerate(chain)) {
    int64_t time = isReversed ? chain.size() - 1 - step : step;
    Value slice = b.sliceAlong(lstm.getSequence(), 0, b.getIndexAttr(time), b.getIndexAttr(1));
    Value hidden = b.reshape(slice, b.getSizes(cell.hidden));
    rewriter.replaceOp(cell.hidden.getDefiningOp(), hidden);
  }
  rewriter.replaceAllUsesWith(chain.back().cell,
                              b.castTo(lstm.getStates().back(), chain.back().cell.getType()));
}

static LogicalResult raiseLstm(MultiplyOp op, PatternRewriter &rewriter) {
  std::optional<Cell> first = matchCell(op);
  if (!first || !orderProducts(*first))
    return failure();
  if (isAnyGateShared(*first))
    return rewriter.notifyMatchFailure(op, "a gate or a product has another user");

  // The first c is the earliest value that may have other users.
  Hoister hoister(first->cell.getDefiningOp());
  SmallVector<Cell, 1> chain{*first};
  while (std::optional<Cell> next = matchNextCell(chain.back())) {
    // Only the last c is a result, so the others may feed just their own h and the next step.
    if (!chain.back().cell.hasNUses(2) || next->hidden.getParentBlock() != op->getBlock() ||
        !haveSameWeights(*first, *next) || isAnyGateShared(*next) ||
        failed(hoister.require(next->getInput())))
      break;
    chain.push_back(*next);
  }
  hoister.hoist(rewriter);
  replaceChain(rewriter, chain);
  return success();
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// Whether `user` reads no more of the sequence of `lstm` than its last step, which is a state too.
static bool readsLastStep(Operation *user, LstmOp lstm) {
  RankedTensorType type = getTensorType(lstm.getSequence());
  if (!type.hasStaticShape())
    return false;
  if (type.getDimSize(0) == 1)
    return true;
  auto slice = dyn_cast<SliceOp>(user);
  std::array<int64_t, 3> offsets{lstm.getReverse() ? 0 : type.getDimSize(0) - 1, 0, 0};
  std::array<int64_t, 3> sizes{1, type.getDimSize(1), type.getDimSize(2)};
  return slice && llvm::equal(slice.getStaticOffsets(), offsets) &&
         llvm::equal(slice.getStaticSizes(), sizes);
}

static LogicalResult stackLstmLayers(LstmOp upper, PatternRewriter &rewriter) {
  auto lower = upper.getInput().getDefiningOp<LstmOp>();
  if (!lower || !hasKnownRanks(lower) || lower->getBlock() != upper->getBlock())
    return failure();
  if (lower.getReverse() != upper.getReverse())
    return rewriter.notifyMatchFailure(upper, "the layers run in opposite directions");
  SmallVector<Operation *> others = llvm::filter_to_vector(
      lower.getSequence().getUsers(), [&](Operation *user) { return user != upper; });
  if (!llvm::all_of(others, [&](Operation *user) { return readsLastStep(user, lower); }))
    return rewriter.notifyMatchFailure(upper, "the lower layer's sequence has another user");
  Hoister hoister(lower);
  if (!Hoister::canMove(upper) || failed(hoister.require(upper.getLayers())))
    return rewriter.notifyMatchFailure(upper, "the upper layer cannot start with the lower one");

  hoister.hoist(rewriter);
  GraphBuilder b(lower.getLoc(), lower.getOperation(), rewriter.getListener());
  SmallVector<Value> layers(lower.getLayers());
  llvm::append_range(layers, upper.getLayers());
  auto stack = LstmOp::create(b, lower.getInput(), layers, lower.getReverse());
  ValueRange lowerStates = stack.getStates().take_front(lower.getStates().size());
  SmallVector<Value> upperResults{stack.getSequence()};
  llvm::append_range(upperResults, stack.getStates().drop_front(lowerStates.size()));
  (void)replaceWithCast(rewriter, upper, upperResults);

  Value lastHidden = lowerStates[lowerStates.size() - 2];
  Sizes sizes = b.getSizes(lastHidden);
  sizes.insert(sizes.begin(), b.getIndexAttr(1));
  Value lastStep = b.reshape(lastHidden, sizes);
  if (getTensorType(lower.getSequence()).getDimSize(0) == 1)
    rewriter.replaceAllUsesWith(lower.getSequence(), lastStep);
  else
    for (Operation *slice : others)
      (void)replaceWithCast(rewriter, slice, lastStep);
  for (auto [state, result] : llvm::zip_equal(lower.getStates(), lowerStates))
    rewriter.replaceAllUsesWith(state, b.castTo(result, state.getType()));
  rewriter.eraseOp(lower);
  return success();
}

void ng::populateRaiseLstmPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "raise-lstm", raiseLstm);
  addPattern(patterns, "stack-lstm-layers", stackLstmLayers);
}

namespace {
struct RaiseLstmPass final : ng::impl::RaiseLstmPassBase<RaiseLstmPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateRaiseLstmPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
