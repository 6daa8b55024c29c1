//===- Partition.cpp - Gathers placed ops into stages ---------------------===//
//
// Back ends take turns, and in its turn each takes all of its ops whose operands are ready. Taking
// an op early never delays another, so with two back ends only the choice of the first matters, and
// each is tried. With more, the next turn goes to the back end of the earliest op that is left.
//
//===----------------------------------------------------------------------===//

#include "Placement.h"

#include "ngdialect/Compiler/Passes.h"
#include "ngdialect/Dialect/Model.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_PARTITIONPASS
#include "ngdialect/Compiler/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// The placed ops of a stage, in their order.
using Stage = SmallVector<Operation *>;

static Attribute getBackend(Operation *op) { return op->getAttr(kBackendAttr); }

/// The operands, and what the regions use from outside.
static SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// Stages exchange only tensors. So this stores each scalar that a loop or a branch gives, and has
/// its users load it. Within one stage, the two fold away again.
static void passScalarsInTensors(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  b.setInsertionPointAfter(op);
  for (Value scalar : op->getResults()) {
    if (isa<TensorType>(scalar.getType()) || scalar.use_empty())
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(scalar.getUses()));
    Value stored = scalar;
    if (scalar.getType().isIndex())
      stored = arith::IndexCastOp::create(b, b.getI64Type(), scalar);
    auto box =
        tensor::FromElementsOp::create(b, RankedTensorType::get({}, stored.getType()), stored);
    box->setAttr(kBackendAttr, getBackend(op));
    Value loaded = tensor::ExtractOp::create(b, box, ValueRange());
    if (scalar.getType().isIndex())
      loaded = arith::IndexCastOp::create(b, scalar.getType(), loaded);
    for (OpOperand *use : uses)
      use->set(loaded);
  }
}

static SmallVector<Stage> takeTurns(Block &body, Attribute backend) {
  auto waiting = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  DenseSet<Operation *> done;
  auto isReady = [&](Value value) {
    return !value.getDefiningOp() || done.contains(value.getDefiningOp());
  };
  SmallVector<Stage> stages;
  while (!waiting.empty()) {
    Stage stage, rest;
    for (Operation *op : waiting) {
      bool isPlaced = needsPlacement(op);
      if ((isPlaced && getBackend(op) != backend) || !llvm::all_of(getInputs(op), isReady)) {
        rest.push_back(op);
        continue;
      }
      done.insert(op);
      if (isPlaced)
        stage.push_back(op);
    }
    if (!stage.empty())
      stages.push_back(std::move(stage));
    waiting = std::move(rest);
    if (!waiting.empty())
      backend = getBackend(waiting.front());
  }
  return stages;
}

namespace {
/// Builds the stages' functions, and calls them in place of the entry function's ops.
class Outliner {
public:
  Outliner(func::FuncOp entry, ArrayRef<Stage> stages);

private:
  /// The stage's own ops and the unplaced ones that they use, and the tensors that enter it.
  struct Contents {
    SetVector<Operation *> ops;
    SetVector<Value> inputs;
  };

  static Contents collect(const Stage &stage);
  void outline(const Stage &stage, const Contents &contents, size_t number);

  func::FuncOp entry;
  SymbolTable symbols;
  /// What a stage or the caller takes from another stage, and then the result of a call for each.
  DenseSet<Value> exchanged;
  IRMapping callResults;
};
} // namespace

Outliner::Contents Outliner::collect(const Stage &stage) {
  Contents contents{{llvm::from_range, stage}};
  for (size_t next = 0; next < contents.ops.size(); ++next) {
    for (Value input : getInputs(contents.ops[next])) {
      Operation *producer = input.getDefiningOp();
      if (producer && (!needsPlacement(producer) || producer->hasTrait<OpTrait::ConstantLike>()))
        contents.ops.insert(producer);
      else if (!contents.ops.contains(producer))
        contents.inputs.insert(input);
    }
  }
  return contents;
}

void Outliner::outline(const Stage &stage, const Contents &contents, size_t number) {
  SmallVector<Value> results;
  for (Operation *op : stage)
    llvm::copy_if(op->getResults(), std::back_inserter(results),
                  [&](Value result) { return exchanged.contains(result); });
  ValueRange inputs = contents.inputs.getArrayRef();
  ImplicitLocOpBuilder b(entry.getLoc(), entry.getContext());
  auto function = func::FuncOp::create(b, "stage_" + std::to_string(number),
                                       b.getFunctionType(inputs, ValueRange(results)));
  function.setPrivate();
  function->setAttr(kBackendAttr, getBackend(stage.front()));
  symbols.insert(function);

  b.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping copies;
  copies.map(inputs, function.getArguments());
  auto ops = llvm::to_vector(contents.ops);
  llvm::sort(ops,
             [](Operation *first, Operation *second) { return first->isBeforeInBlock(second); });
  for (Operation *op : ops)
    b.clone(*op, copies)->walk([](Operation *copy) { copy->removeAttr(kBackendAttr); });
  func::ReturnOp::create(b,
                         llvm::map_to_vector(results, [&](Value v) { return copies.lookup(v); }));

  b.setInsertionPoint(entry.front().getTerminator());
  auto operands =
      llvm::map_to_vector(inputs, [&](Value v) { return callResults.lookupOrDefault(v); });
  callResults.map(results, func::CallOp::create(b, function, operands).getResults());
}

Outliner::Outliner(func::FuncOp entry, ArrayRef<Stage> stages)
    : entry(entry), symbols(entry->getParentOp()) {
  Operation *terminator = entry.front().getTerminator();
  auto originals = llvm::to_vector(llvm::make_pointer_range(entry.front().without_terminator()));
  SmallVector<Contents, 0> contents = llvm::map_to_vector<0>(stages, collect);
  exchanged.insert_range(terminator->getOperands());
  for (const Contents &each : contents)
    exchanged.insert_range(each.inputs);
  for (auto [number, stage] : llvm::enumerate(stages))
    outline(stage, contents[number], number);
  for (OpOperand &result : terminator->getOpOperands())
    result.set(callResults.lookupOrDefault(result.get()));
  for (Operation *op : llvm::reverse(originals))
    op->erase();
}

namespace {
struct PartitionPass final : ng::impl::PartitionPassBase<PartitionPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getEntryFunction(getOperation());
    if (failed(entry))
      return signalPassFailure();
    SetVector<Attribute> backends;
    for (Operation &op : llvm::make_early_inc_range(entry->front())) {
      if (!needsPlacement(&op))
        continue;
      if (!isa_and_present<StringAttr>(getBackend(&op))) {
        op.emitOpError("has no back end; run ng-place first");
        return signalPassFailure();
      }
      backends.insert(getBackend(&op));
      passScalarsInTensors(&op);
    }

    SmallVector<Stage> fewest;
    for (Attribute first : backends)
      if (SmallVector<Stage> stages = takeTurns(entry->front(), first);
          fewest.empty() || stages.size() < fewest.size())
        fewest = std::move(stages);
    Outliner outliner(*entry, fewest);
  }
};
} // namespace
