//===- FoldConstants.cpp - Evaluates ops on constants ---------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Interpreter/Interpreter.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::ng {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A constant, or a static broadcast of one.
struct Known {
  static std::optional<Known> match(Value tensor);

  /// What is really stored: for a splat, a scalar.
  ElementsAttr elements;
  /// The axes along which that repeats.
  SmallVector<int64_t> repeatedAxes;
};

/// Frees a blob when the last constant that refers to it is erased, which the context never does.
class BlobReleaser final : public RewriterBase::Listener {
public:
  /// Unless `ownsBlobs`, those that `root` has now get an extra reference, and so are kept.
  BlobReleaser(Operation *root, bool ownsBlobs) {
    root->walk([&](Operation *op) { count(op, ownsBlobs ? 1 : 2); });
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override { count(op, 1); }
  void notifyOperationErased(Operation *op) override { count(op, -1); }

private:
  void count(Operation *op, int64_t change) {
    auto constant = dyn_cast<ConstantOp>(op);
    auto value = constant ? dyn_cast<DenseResourceElementsAttr>(constant.getValue()) : nullptr;
    if (!value)
      return;
    DenseResourceElementsHandle handle = value.getRawHandle();
    if ((references[handle.getResource()] += change) == 0)
      handle.getResource()->setBlob(AsmResourceBlob());
  }

  DenseMap<DialectResourceBlobManager::BlobEntry *, int64_t> references;
};
} // namespace

std::optional<Known> Known::match(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  auto broadcast = tensor.getDefiningOp<BroadcastOp>();
  Value source = broadcast ? broadcast.getInput() : tensor;
  auto constant = source.getDefiningOp<ConstantOp>();
  if (!constant || !type || !type.hasStaticShape() ||
      (broadcast && !broadcast.getDynamicShape().empty()))
    return std::nullopt;
  if (auto splat = dyn_cast<SplatElementsAttr>(constant.getValue()))
    return Known{splat.resizeSplat(type.clone(ArrayRef<int64_t>())),
                 getAxisRange(0, type.getRank())};
  return Known{constant.getValue(),
               SmallVector<int64_t>(broadcast ? broadcast.getAxes() : ArrayRef<int64_t>())};
}

/// Whether `op` multiplies a first state by weights that later meet a gated `tanh`. Without that
/// product, the first cell of an LSTM would not be recognized.
static bool startsRecurrence(Operation *op) {
  auto isLaterStep = [](Operation *user) {
    auto state = isa<DotOp>(user) ? user->getOperand(0).getDefiningOp<MultiplyOp>() : nullptr;
    return state &&
           (state.getLhs().getDefiningOp<TanhOp>() || state.getRhs().getDefiningOp<TanhOp>());
  };
  return isa<DotOp>(op) && llvm::any_of(op->getOperand(1).getUsers(), isLaterStep);
}

/// Whether computing and storing the results would take about the memory that the operands do.
static bool isWorthFolding(Operation *op, ArrayRef<Known> operands) {
  constexpr int64_t kSmallResult = 64, kSmallTemporary = 1 << 20, kMaxGrowth = 2;
  if (op->hasTrait<Rearranges>() && op->getOperand(0).getDefiningOp<BroadcastOp>())
    return false;
  int64_t stored = 0;
  for (const Known &operand : operands)
    stored += operand.elements.getNumElements();
  auto fit = [&](TypeRange types, int64_t small) {
    return llvm::all_of(types, [&](Type type) {
      return cast<TensorType>(type).getNumElements() <= std::max(small, stored * kMaxGrowth);
    });
  };
  // Back ends pad narrow weights to the width of a vector.
  return fit(op->getResultTypes(),
             isa<PadOp>(op) ? std::min(stored * kSmallResult, kSmallTemporary) : kSmallResult) &&
         fit(op->getOperandTypes(), kSmallTemporary);
}

/// Runs `op`, and the ops that give its operands, as a function of its own. What lies in between,
/// such as an expanded broadcast, never becomes an attribute.
static FailureOr<SmallVector<ElementsAttr>> evaluateAsFunction(Operation *op) {
  OpBuilder b(op->getContext());
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(op->getLoc(), "fold", b.getFunctionType({}, op->getResultTypes()));
  b.setInsertionPointToStart(function->addEntryBlock());
  IRMapping copies;
  for (Value operand : op->getOperands()) {
    if (auto broadcast = operand.getDefiningOp<BroadcastOp>())
      b.clone(*broadcast.getInput().getDefiningOp(), copies);
    b.clone(*operand.getDefiningOp(), copies);
  }
  func::ReturnOp::create(b, op->getLoc(), b.clone(*op, copies)->getResults());
  decomposeAll(*function, [](Operation *) { return true; });

  std::optional<Interpreter> interpreter = expectedToStdOptional(Interpreter::create(*function));
  auto results =
      interpreter ? expectedToStdOptional(interpreter->run({}, /*callIndex=*/0)) : std::nullopt;
  if (!results)
    return failure();
  return llvm::map_to_vector(*results, [](const Tensor &result) { return result.toElements(); });
}

static FailureOr<SmallVector<ElementsAttr>> evaluate(Operation *op) {
  SmallVector<ElementsAttr> operands;
  for (Value operand : op->getOperands())
    if (auto constant = operand.getDefiningOp<ConstantOp>())
      operands.push_back(constant.getValue());
  if (operands.size() < op->getNumOperands() || isa<DecomposableOpInterface>(op))
    return evaluateAsFunction(op);
  return evaluateOnConstants(op, operands);
}

/// Replaces `op`, and erases the constants and broadcasts that only it used.
static void replaceAndClean(RewriterBase &rewriter, Operation *op, ValueRange values) {
  SetVector<Operation *> producers, constants;
  for (Value operand : op->getOperands())
    producers.insert(operand.getDefiningOp());
  rewriter.replaceOp(op, values);
  for (Operation *producer : producers) {
    auto broadcast = dyn_cast<BroadcastOp>(producer);
    constants.insert(broadcast ? broadcast.getInput().getDefiningOp() : producer);
    if (broadcast && broadcast->use_empty())
      rewriter.eraseOp(broadcast);
  }
  for (Operation *constant : constants)
    if (constant->use_empty())
      rewriter.eraseOp(constant);
}

/// f(broadcast(x), broadcast(y)) -> broadcast(f(x, y)), along the axes on which all operands
/// repeat. Returns the smaller op, or `op` if there are no such axes.
static Operation *hoistAboveBroadcasts(RewriterBase &rewriter, Operation *op,
                                       ArrayRef<Known> operands) {
  RankedTensorType type = getTensorType(op->getResult(0));
  auto repeats = [](const Known &operand, int64_t axis) {
    return llvm::is_contained(operand.repeatedAxes, axis);
  };
  SmallVector<int64_t> keptAxes, shape;
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (llvm::any_of(operands, [&](const Known &operand) { return !repeats(operand, axis); })) {
      keptAxes.push_back(axis);
      shape.push_back(size);
    }
  }
  if (shape.size() == type.getShape().size())
    return op;

  GraphBuilder b(op->getLoc(), op, rewriter.getListener());
  auto inputs = llvm::map_to_vector(operands, [&](const Known &operand) {
    auto isNew = [&](int64_t axis) { return repeats(operand, keptAxes[axis]); };
    return b.broadcast(b.make<ConstantOp>(operand.elements), b.getSizes(shape),
                       llvm::filter_to_vector(llvm::seq<int64_t>(shape.size()), isNew));
  });
  Operation *smaller = mlir::clone(b, op, type.clone(shape), inputs);
  replaceAndClean(rewriter, op, b.spread(smaller->getResult(0), op->getResult(0), keptAxes));
  return smaller;
}

static bool isCandidate(Operation *op) {
  auto isKnown = [](Value operand) { return Known::match(operand).has_value(); };
  auto isStatic = [](Type type) { return cast<TensorType>(type).hasStaticShape(); };
  // A broadcast costs nothing where it is used, and it shows that an operand is a bias.
  return !isa<BroadcastOp>(op) && llvm::all_of(op->getOperands(), isKnown) &&
         isMemoryEffectFree(op) && llvm::all_of(op->getResultTypes(), isStatic);
}

static void tryToFold(Operation *op, RewriterBase &rewriter) {
  if (!isCandidate(op))
    return;
  SmallVector<Known> operands =
      llvm::map_to_vector(op->getOperands(), [](Value operand) { return *Known::match(operand); });
  if (op->hasTrait<Elementwise>())
    op = hoistAboveBroadcasts(rewriter, op, operands);
  if (!isWorthFolding(op, operands) || startsRecurrence(op))
    return;
  FailureOr<SmallVector<ElementsAttr>> results = evaluate(op);
  if (failed(results))
    return;
  rewriter.setInsertionPoint(op);
  replaceAndClean(rewriter, op, llvm::map_to_vector(*results, [&](ElementsAttr value) -> Value {
                    return ConstantOp::create(rewriter, op->getLoc(), value);
                  }));
}

namespace {
struct FoldConstantsPass final : ng::impl::FoldConstantsPassBase<FoldConstantsPass> {
  using Base::Base;
  void runOnOperation() override {
    WalkResult search = getOperation().walk([](ShapeRulesOpInterface op) {
      return isCandidate(op) ? WalkResult::interrupt() : WalkResult::advance();
    });
    if (!search.wasInterrupted())
      return markAllAnalysesPreserved();
    // Another function might refer to the same blobs.
    Block *siblings = getOperation()->getBlock();
    BlobReleaser releaser(getOperation(),
                          releaseWeights && (!siblings || llvm::hasSingleElement(*siblings)));
    IRRewriter rewriter(&getContext(), &releaser);
    // Equal ops would each get a blob of their own, and nothing would merge those again.
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, getOperation());
    getOperation().walk([&](ShapeRulesOpInterface op) { tryToFold(op, rewriter); });
  }
};
} // namespace
