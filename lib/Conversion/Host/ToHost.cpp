//===- ToHost.cpp - From fusions to a host program ------------------------===//
//
// The model is pure, so the only aliases are views. A result gets a new buffer unless it can take
// over one that is read for the last time, and the memory planner shares buffers further. A tensor
// that control flow carries has a home outside it, which yields copy into. If its shape depends on
// the path taken, that home is a block that can grow, and the sizes travel as scalars.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Conversion/ToHost.h"

#include "KernelTable.h"
#include "Overwrites.h"

#include "ngdialect/Conversion/ToLinalg.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Host/HostDialect.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/SymbolicShapes.h"
#include "ngdialect/Dialect/Work.h"
#include "ngdialect/Transforms/TieStates.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

static bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

static DenseI64ArrayAttr getWork(FusionOp fusion) {
  return DenseI64ArrayAttr::get(fusion.getContext(), {countFlops(fusion), countBytes(fusion)});
}

static Value getViewedBuffer(Value buffer) {
  while (auto view = buffer.getDefiningOp<host::ViewOp>())
    buffer = view.getBuffer();
  return buffer;
}

static std::optional<int64_t> getBlockOf(Value buffer) {
  auto reserve = buffer.getDefiningOp<host::ReserveOp>();
  return reserve ? std::optional<int64_t>(reserve.getBlock()) : std::nullopt;
}

namespace {
/// Where control flow keeps a tensor: in a buffer, or else in a block. A scalar has neither.
struct Home {
  Value buffer;
  std::optional<int64_t> block;

  bool startsAt(Value address) const {
    return block ? block == getBlockOf(address) : buffer == address;
  }
};
using Homes = SmallVector<Home>;

class HostProgramBuilder {
public:
  HostProgramBuilder(ModuleOp module, func::FuncOp model, ArrayRef<const KernelLibrary *> libraries)
      : b(model.getLoc(), model), model(model), libraries(libraries), kernels(module) {}

  LogicalResult build();

private:
  Value getSize(AffineExpr size);
  AffineExpr countBytes(Value tensor);
  Value getByteCount(Value tensor) { return getSize(countBytes(tensor)); }
  Value getBuffer(Value tensor);
  Value getView(Value tensor, ArrayRef<OpFoldResult> position);
  Value allocate(Value tensor);
  Value copyToNewBuffer(Value tensor);
  /// A buffer that holds `tensor`, and that the current op may overwrite.
  Value getWritableBuffer(Value tensor);

  // Control flow passes `sources` to `targets`: scalars as it did, and tensors through homes.
  SmallVector<int64_t> getVaryingAxes(Value target);
  Home makeHome(Value target);
  SmallVector<Type> getScalarTypes(ValueRange targets);
  SmallVector<Value> getScalars(ValueRange sources, ValueRange targets);
  void assign(ValueRange sources, ArrayRef<Home> homes);
  void bind(ValueRange targets, ValueRange scalars, ArrayRef<Home> homes);
  Homes enterLoop(ValueRange sources, ValueRange targets);
  void convertBody(Block &from, Block *to, ArrayRef<Home> argumentHomes, ValueRange targets,
                   ArrayRef<Home> targetHomes);
  void convertBranch(Operation *op, function_ref<void(unsigned, Block *, ArrayRef<Home>)> fill);

  void convertOps(Block &block);
  void convert(ConcatOp op);
  void convert(arith::SelectOp op);
  void convert(FusionOp fusion);
  void convert(scf::ForOp op);
  void convert(scf::IfOp op);
  void convert(scf::WhileOp op);
  void convert(tensor::ExtractOp op);
  void convert(tensor::FromElementsOp op);
  void convert(func::ReturnOp op);
  bool canBecomeOutput(OpOperand &result, Value buffer);
  void chooseResultBuffers(FusionOp fusion);
  void launchKernel(FusionOp fusion);
  void callLibrary(FusionOp fusion);

  void fail(const Twine &message) {
    if (!std::exchange(hasFailed, true))
      b.emitError(message);
  }

  GraphBuilder b;
  func::FuncOp model;
  ArrayRef<const KernelLibrary *> libraries;
  KernelTable kernels;
  SymbolicShapes shapes;
  LastReads lastReads;
  /// The op that is being converted.
  Operation *current = nullptr;
  /// The buffer of each tensor, and the copy of each scalar.
  IRMapping values;
  /// The sizes that control flow decides, by tensor and axis.
  DenseMap<std::pair<Value, int64_t>, Value> varyingSizes;
  DenseMap<Value, AffineExpr> allocatedBytes;
  int64_t blockCount = 0;
  bool hasFailed = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Sizes and buffers
//===----------------------------------------------------------------------===//

Value HostProgramBuilder::getSize(AffineExpr size) {
  return b.asValue(buildSize(b, b.getLoc(), size, [&](unsigned position) -> Value {
    auto [value, axis] = shapes.getSource(position);
    if (auto input = dyn_cast<BlockArgument>(value); input && input.getOwner() == &model.front())
      return b.make<host::InputSizeOp>(input.getArgNumber(), *axis);
    if (Value size = axis ? varyingSizes.lookup({value, *axis}) : values.lookupOrNull(value))
      return size;
    fail("cannot work out a tensor's shape");
    return b.asValue(b.getIndexAttr(0));
  }));
}

AffineExpr HostProgramBuilder::countBytes(Value tensor) {
  AffineExpr count = getElementCount(shapes.getShape(tensor), b.getContext());
  return SymbolicShapes::normalize(count * getElementByteCount(getElementType(tensor)));
}

Value HostProgramBuilder::allocate(Value tensor) {
  Value buffer = b.make<host::AllocOp>(getByteCount(tensor));
  allocatedBytes[buffer] = countBytes(tensor);
  return buffer;
}

Value HostProgramBuilder::getBuffer(Value tensor) {
  if (Value buffer = values.lookupOrNull(tensor))
    return buffer;
  if (auto constant = tensor.getDefiningOp<ConstantOp>())
    return b.make<host::WeightOp>(constant.getValue());
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return allocate(tensor);
  return b.make<host::InputOp>(cast<BlockArgument>(tensor).getArgNumber());
}

Value HostProgramBuilder::getView(Value tensor, ArrayRef<OpFoldResult> position) {
  AffineExpr offset = b.getAffineConstantExpr(0);
  for (auto [index, size] : llvm::zip_equal(position, shapes.getShape(tensor)))
    offset = offset * size + shapes.getSize(index);
  offset = SymbolicShapes::normalize(offset * getElementByteCount(getElementType(tensor)));
  return b.make<host::ViewOp>(getBuffer(tensor), getSize(offset));
}

Value HostProgramBuilder::copyToNewBuffer(Value tensor) {
  Value buffer = allocate(tensor);
  host::CopyOp::create(b, getBuffer(tensor), buffer, getByteCount(tensor));
  return buffer;
}

Value HostProgramBuilder::getWritableBuffer(Value tensor) {
  bool isFree = tensor.getDefiningOp<tensor::EmptyOp>() || lastReads.canOverwrite(tensor, current);
  return isFree ? getBuffer(tensor) : copyToNewBuffer(tensor);
}

void HostProgramBuilder::convert(ConcatOp op) {
  ValueRange inputs = op.getInputs();
  AffineExpr offset = b.getAffineConstantExpr(0);
  bool isStatic = getTensorType(op).hasStaticShape();
  std::optional<int64_t> block = isAppend(op) && lastReads.canOverwrite(inputs.front(), op)
                                     ? getBlockOf(getBuffer(inputs.front()))
                                     : std::nullopt;
  Value whole;
  if (block) {
    offset = countBytes(inputs.front());
    inputs = inputs.drop_front();
    whole = b.make<host::ReserveOp>(*block, getByteCount(op), getSize(offset));
  } else {
    // For inputs to be computed in the buffer, it has to exist before them. That does not lengthen
    // its life.
    OpBuilder::InsertionGuard guard(b);
    if (isStatic)
      b.setInsertionPointToStart(b.getInsertionBlock());
    whole = allocate(op);
  }
  for (Value input : inputs) {
    Value buffer = getBuffer(input);
    auto alloc = buffer.getDefiningOp<host::AllocOp>();
    OpBuilder::InsertionGuard guard(b);
    if (isStatic && !block && alloc && alloc->getBlock() == b.getInsertionBlock() &&
        getTensorType(input).hasStaticShape() && getStaticSize(offset) &&
        lastReads.canOverwrite(input, op)) {
      b.setInsertionPoint(alloc);
      buffer.replaceAllUsesWith(b.make<host::ViewOp>(whole, getSize(offset)));
      alloc.erase();
    } else {
      host::CopyOp::create(b, buffer, b.make<host::ViewOp>(whole, getSize(offset)),
                           getByteCount(input));
    }
    offset = offset + countBytes(input);
  }
  values.map(op.getResult(), whole);
}

//===----------------------------------------------------------------------===//
// Fusions
//===----------------------------------------------------------------------===//

void HostProgramBuilder::chooseResultBuffers(FusionOp fusion) {
  SmallVector<BlockArgument> untaken(fusion.getBody()->getArguments());
  auto getInput = [&](BlockArgument argument) {
    return fusion.getOperand(argument.getArgNumber());
  };
  for (auto [result, yielded] : llvm::zip_equal(fusion.getResults(), fusion.getYieldedValues())) {
    if (auto replace = yielded.getDefiningOp<ReplaceSliceOp>()) {
      auto destination = cast<BlockArgument>(replace.getInput());
      Value input = getInput(destination);
      values.map(result,
                 destination.hasOneUse() ? getWritableBuffer(input) : copyToNewBuffer(input));
      continue;
    }
    auto *taken = llvm::find_if(untaken, [&](BlockArgument argument) {
      return canComputeInPlace(yielded, argument, shapes) &&
             lastReads.canOverwrite(getInput(argument), fusion);
    });
    values.map(result, taken == untaken.end() ? allocate(result) : getBuffer(getInput(*taken)));
    if (taken != untaken.end())
      untaken.erase(taken);
  }
}

void HostProgramBuilder::launchKernel(FusionOp fusion) {
  chooseResultBuffers(fusion);
  Value written = fusion.getYieldedValues().front();
  if (auto replace = written.getDefiningOp<ReplaceSliceOp>())
    written = replace.getUpdate();
  if (llvm::is_contained(getTensorType(written).getShape(), 0))
    return;

  KernelTable::Entry entry = kernels.add(fusion);
  SmallVector<Value> words;
  for (Value input : fusion.getInputs()) {
    if (!isTensor(input)) {
      words.push_back(values.lookup(input));
      continue;
    }
    words.push_back(getBuffer(input));
    for (auto [axis, size] : llvm::enumerate(shapes.getShape(input)))
      if (getTensorType(input).isDynamicDim(axis))
        words.push_back(getSize(size));
  }
  for (int64_t offset : entry.offsets)
    words.push_back(b.asValue(b.getIndexAttr(offset)));
  for (Value result : fusion.getResults())
    words.push_back(getBuffer(result));
  host::LaunchOp::create(b, entry.kernel, words, getNodeLabel(fusion), summarize(fusion),
                         getWork(fusion));
}

void HostProgramBuilder::callLibrary(FusionOp fusion) {
  const auto *library = llvm::find_if(libraries, [&](const KernelLibrary *library) {
    return library->getName() == fusion.getLibrary();
  });
  auto group = llvm::to_vector(llvm::make_pointer_range(fusion.getBody()->without_terminator()));
  auto getInput = [&](Value argument) {
    return fusion.getOperand(cast<BlockArgument>(argument).getArgNumber());
  };
  std::optional<LibraryCall> call;
  if (library != libraries.end())
    call = (*library)->describe(
        group, [&](Value argument) { return lastReads.canOverwrite(getInput(argument), fusion); });
  if (!call)
    return fail("there is no library '" + *fusion.getLibrary() + "' that can run this fusion");
  for (Value result : fusion.getResults())
    values.map(result,
               call->overwritten ? getBuffer(getInput(call->overwritten)) : allocate(result));

  SmallVector<Value> words;
  for (auto &[tensor, axes] : call->words) {
    if (axes) {
      SymbolicShape shape = shapes.getShape(tensor);
      auto sizes = llvm::map_to_vector(*axes, [&](int64_t axis) { return shape[axis]; });
      words.push_back(getSize(getElementCount(sizes, b.getContext())));
    } else if (isa<BlockArgument>(tensor)) {
      words.push_back(getBuffer(getInput(tensor)));
    } else {
      words.push_back(getBuffer(fusion.getResult(cast<OpResult>(tensor).getResultNumber())));
    }
  }
  std::string description = llvm::formatv("{0}", llvm::json::Value(std::move(call->description)));
  host::LibraryCallOp::create(b, *fusion.getLibrary(), words, description, getNodeLabel(fusion),
                              summarize(fusion), getWork(fusion));
}

void HostProgramBuilder::convert(FusionOp fusion) {
  fusion.getLibrary() ? callLibrary(fusion) : launchKernel(fusion);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

SmallVector<int64_t> HostProgramBuilder::getVaryingAxes(Value target) {
  SmallVector<int64_t> axes;
  for (auto [axis, size] : llvm::enumerate(shapes.getShape(target)))
    if (auto symbol = dyn_cast<AffineSymbolExpr>(size);
        symbol && shapes.getSource(symbol.getPosition()).value == target)
      axes.push_back(axis);
  return axes;
}

Home HostProgramBuilder::makeHome(Value target) {
  if (!isTensor(target))
    return {};
  return getVaryingAxes(target).empty() ? Home{allocate(target)} : Home{nullptr, blockCount++};
}

SmallVector<Type> HostProgramBuilder::getScalarTypes(ValueRange targets) {
  SmallVector<Type> types;
  for (Value target : targets)
    isTensor(target) ? types.append(getVaryingAxes(target).size(), b.getIndexType())
                     : types.push_back(target.getType());
  return types;
}

SmallVector<Value> HostProgramBuilder::getScalars(ValueRange sources, ValueRange targets) {
  SmallVector<Value> scalars;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (!isTensor(source))
      scalars.push_back(values.lookup(source));
    else
      for (int64_t axis : getVaryingAxes(target))
        scalars.push_back(getSize(shapes.getShape(source)[axis]));
  }
  return scalars;
}

void HostProgramBuilder::assign(ValueRange sources, ArrayRef<Home> homes) {
  // All assignments happen at once, so a source that is about to be overwritten is saved first.
  SmallVector<std::tuple<Value, Value, Home>> copies;
  for (auto [tensor, home] : llvm::zip_equal(sources, homes)) {
    Value buffer = isTensor(tensor) ? getBuffer(tensor) : nullptr;
    if (!buffer || home.startsAt(buffer))
      continue;
    auto isOverwritten = [&](const Home &other) { return other.startsAt(getViewedBuffer(buffer)); };
    copies.emplace_back(
        tensor, llvm::any_of(homes, isOverwritten) ? copyToNewBuffer(tensor) : buffer, home);
  }
  for (auto [tensor, source, home] : copies) {
    Value size = getByteCount(tensor);
    if (home.block)
      home.buffer = b.make<host::ReserveOp>(*home.block, size, b.asValue(b.getIndexAttr(0)));
    host::CopyOp::create(b, source, home.buffer, size);
  }
}

void HostProgramBuilder::bind(ValueRange targets, ValueRange scalars, ArrayRef<Home> homes) {
  auto scalar = scalars.begin();
  for (auto [target, home] : llvm::zip_equal(targets, homes)) {
    if (!home.block) {
      values.map(target, home.buffer ? home.buffer : *scalar++);
      continue;
    }
    for (int64_t axis : getVaryingAxes(target))
      varyingSizes[{target, axis}] = *scalar++;
    Value size = getByteCount(target);
    values.map(target, b.make<host::ReserveOp>(*home.block, size, size));
  }
}

Homes HostProgramBuilder::enterLoop(ValueRange sources, ValueRange targets) {
  Homes homes;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (isTensor(target) && getVaryingAxes(target).empty())
      homes.push_back({getWritableBuffer(source)});
    else
      assign(source, homes.emplace_back(makeHome(target)));
  }
  return homes;
}

/// Fills `to` from a block of an scf op, whose terminator passes its last operands to `targets`.
void HostProgramBuilder::convertBody(Block &from, Block *to, ArrayRef<Home> argumentHomes,
                                     ValueRange targets, ArrayRef<Home> targetHomes) {
  OpBuilder::InsertionGuard guard(b);
  to->clear();
  b.setInsertionPointToEnd(to);
  bind(from.getArguments(), to->getArguments(), argumentHomes);
  convertOps(from);
  if (hasFailed)
    return;
  Operation *terminator = from.getTerminator();
  ValueRange sources = terminator->getOperands().take_back(targets.size());
  assign(sources, targetHomes);
  SmallVector<Value> scalars = getScalars(sources, targets);
  if (auto condition = dyn_cast<scf::ConditionOp>(terminator))
    scf::ConditionOp::create(b, values.lookup(condition.getCondition()), scalars);
  else
    scf::YieldOp::create(b, scalars);
}

void HostProgramBuilder::convert(scf::ForOp op) {
  Homes homes = enterLoop(op.getInitArgs(), op.getResults()), argumentHomes = homes;
  argumentHomes.insert(argumentHomes.begin(), Home());
  auto loop =
      scf::ForOp::create(b, values.lookup(op.getLowerBound()), values.lookup(op.getUpperBound()),
                         values.lookup(op.getStep()), getScalars(op.getInitArgs(), op.getResults()),
                         nullptr, op.getUnsignedCmp());
  convertBody(*op.getBody(), loop.getBody(), argumentHomes, op.getResults(), homes);
  bind(op.getResults(), loop.getResults(), homes);
}

/// Converts an op whose first operand chooses its results. `fill` builds side 0 and then side 1.
void HostProgramBuilder::convertBranch(Operation *op,
                                       function_ref<void(unsigned, Block *, ArrayRef<Home>)> fill) {
  Homes homes = llvm::map_to_vector(op->getResults(), [&](Value v) { return makeHome(v); });
  auto branch = scf::IfOp::create(b, getScalarTypes(op->getResults()),
                                  values.lookup(op->getOperand(0)), /*withElseRegion=*/true);
  fill(0, branch.thenBlock(), homes);
  fill(1, branch.elseBlock(), homes);
  bind(op->getResults(), branch.getResults(), homes);
}

void HostProgramBuilder::convert(scf::IfOp op) {
  convertBranch(op, [&](unsigned side, Block *to, ArrayRef<Home> homes) {
    if (Region &from = op->getRegion(side); !from.empty())
      convertBody(from.front(), to, {}, op.getResults(), homes);
  });
}

void HostProgramBuilder::convert(arith::SelectOp op) {
  if (!isTensor(op)) {
    b.clone(*op, values);
    return;
  }
  convertBranch(op, [&](unsigned side, Block *to, ArrayRef<Home> homes) {
    OpBuilder::InsertionGuard guard(b);
    to->clear();
    b.setInsertionPointToEnd(to);
    assign(op.getOperand(1 + side), homes);
    scf::YieldOp::create(b, getScalars(op.getOperand(1 + side), op.getResult()));
  });
}

void HostProgramBuilder::convert(scf::WhileOp op) {
  Homes before = enterLoop(op.getInits(), op.getBeforeArguments()), after;
  DenseSet<Value> passedOn;
  for (auto [source, result] : llvm::zip_equal(op.getConditionOp().getArgs(), op.getResults())) {
    // What the condition only passes on stays where it is.
    auto argument = dyn_cast<BlockArgument>(source);
    bool stays =
        argument && argument.getOwner() == op.getBeforeBody() && passedOn.insert(argument).second;
    after.push_back(stays ? before[argument.getArgNumber()] : makeHome(result));
  }
  auto loop = scf::WhileOp::create(b, getScalarTypes(op.getResults()),
                                   getScalars(op.getInits(), op.getBeforeArguments()),
                                   /*beforeBuilder=*/nullptr, /*afterBuilder=*/nullptr);
  convertBody(*op.getBeforeBody(), loop.getBeforeBody(), before, op.getResults(), after);
  convertBody(*op.getAfterBody(), loop.getAfterBody(), after, op.getBeforeArguments(), before);
  bind(op.getResults(), loop.getResults(), after);
}

//===----------------------------------------------------------------------===//
// The rest
//===----------------------------------------------------------------------===//

void HostProgramBuilder::convert(tensor::ExtractOp op) {
  Value scalar = b.make<host::LoadOp>(getStorageType(op.getType()),
                                      getView(op.getTensor(), getAsOpFoldResult(op.getIndices())));
  if (op.getType().isInteger(1))
    scalar = b.make<arith::TruncIOp>(op.getType(), scalar);
  values.map(op.getResult(), scalar);
}

void HostProgramBuilder::convert(tensor::FromElementsOp op) {
  Value buffer = allocate(op);
  Type type = getElementType(op);
  for (auto [position, element] : llvm::enumerate(op.getElements())) {
    Value scalar = values.lookup(element);
    if (type.isInteger(1))
      scalar = b.make<arith::ExtUIOp>(getStorageType(type), scalar);
    Value offset = b.asValue(b.getIndexAttr(position * getElementByteCount(type)));
    host::StoreOp::create(b, scalar, b.make<host::ViewOp>(buffer, offset));
  }
  values.map(op.getResult(), buffer);
}

/// Whether a result can be computed in the caller's memory, in place of `buffer`.
bool HostProgramBuilder::canBecomeOutput(OpOperand &result, Value buffer) {
  Value tensor = result.get();
  // A growing state's output starts with its input, so it cannot serve as scratch memory.
  if (auto concat = tensor.getDefiningOp<ConcatOp>();
      getGrowingAxis(model.getResultAttr(result.getOperandNumber(), kStateAttr)) &&
      !(concat && isAppend(concat)))
    return false;
  // A reshape to another size is rejected only after the buffer has been written.
  auto alloc = buffer.getDefiningOp<host::AllocOp>();
  if (!alloc || allocatedBytes.lookup(buffer) != countBytes(tensor))
    return false;
  auto isKnownInTime = [&](AffineExpr part) {
    auto symbol = dyn_cast<AffineSymbolExpr>(part);
    Operation *source = symbol ? getSize(part).getDefiningOp() : nullptr;
    return WalkResult(
        success(!source || isa<host::InputSizeOp>(source) || source->isBeforeInBlock(alloc)));
  };
  return llvm::none_of(shapes.getShape(tensor),
                       [&](AffineExpr size) { return size.walk(isKnownInTime).wasInterrupted(); });
}

void HostProgramBuilder::convert(func::ReturnOp op) {
  auto getOutput = [&](OpOperand &result) {
    return b.make<host::OutputOp>(
        result.getOperandNumber(),
        llvm::map_to_vector(shapes.getShape(result.get()),
                            [&](AffineExpr size) { return getSize(size); }));
  };
  llvm::MapVector<Value, Value> outputs;
  for (OpOperand &result : op->getOpOperands()) {
    Value buffer = getBuffer(result.get());
    if (outputs.contains(buffer) || !canBecomeOutput(result, buffer)) {
      host::CopyOp::create(b, buffer, getOutput(result), getByteCount(result.get()));
      continue;
    }
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(buffer.getDefiningOp());
    outputs[buffer] = getOutput(result);
  }
  for (auto [buffer, output] : outputs) {
    buffer.replaceAllUsesWith(output);
    buffer.getDefiningOp()->erase();
  }
  func::ReturnOp::create(b);
}

void HostProgramBuilder::convertOps(Block &block) {
  for (Operation &op : block) {
    b.setLoc(op.getLoc());
    current = &op;
    TypeSwitch<Operation *>(&op)
        .Case<ConcatOp, FusionOp, arith::SelectOp, func::ReturnOp, scf::ForOp, scf::IfOp,
              scf::WhileOp, tensor::ExtractOp, tensor::FromElementsOp>(
            [&](auto op) { convert(op); })
        .Case<ReshapeOp, tensor::CastOp>(
            [&](auto op) { values.map(op.getResult(), getBuffer(op->getOperand(0))); })
        .Case([&](SliceOp op) {
          values.map(op.getResult(), getView(op.getInput(), op.getMixedOffsets()));
        })
        .Case([&](tensor::DimOp op) {
          values.map(op.getResult(), getSize(shapes.getSize(op.getResult())));
        })
        // These are built where they are used.
        .Case<ConstantOp, scf::ConditionOp, scf::YieldOp, tensor::EmptyOp>([](auto) {})
        .Default([&](Operation *op) {
          if (llvm::any_of(op->getOperands(), isTensor) || llvm::any_of(op->getResults(), isTensor))
            return fail("'" + op->getName().getStringRef() + "' is not in a fusion");
          b.clone(*op, values);
        });
    if (hasFailed)
      return;
  }
}

LogicalResult HostProgramBuilder::build() {
  auto program = func::FuncOp::create(b, model.getName(), b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(program.addEntryBlock());
  convertOps(model.front());
  model.erase();
  return failure(hasFailed);
}

LogicalResult ng::convertToHostProgram(ModuleOp module, ArrayRef<const KernelLibrary *> libraries) {
  FailureOr<func::FuncOp> model = getEntryFunction(module);
  if (failed(model))
    return failure();
  return HostProgramBuilder(module, *model, libraries).build();
}
