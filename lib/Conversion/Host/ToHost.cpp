//===- ToHost.cpp - From fusions to a host program ------------------------===//
//
// The model is pure, so the only aliases are views. A result gets a new buffer unless it can take
// over one that is read for the last time, and the memory planner shares buffers further. A tensor
// that control flow carries lives in one buffer outside it, which yields copy into.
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

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

static bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

static Value getViewedBuffer(Value buffer) {
  while (auto view = buffer.getDefiningOp<host::ViewOp>())
    buffer = view.getBuffer();
  return buffer;
}

namespace {
class HostProgramBuilder {
public:
  HostProgramBuilder(ModuleOp module, func::FuncOp model, ArrayRef<const KernelLibrary *> libraries)
      : b(model.getLoc(), model), model(model), libraries(libraries), kernels(module) {}

  LogicalResult build();

private:
  Value getSize(AffineExpr size);
  Value getByteCount(Value tensor);
  Value getBuffer(Value tensor);
  Value getView(Value tensor, ArrayRef<OpFoldResult> position);
  Value allocate(Value tensor) { return b.make<host::AllocOp>(getByteCount(tensor)); }
  Value copyToNewBuffer(Value tensor);
  /// A buffer that holds `tensor`, and that the current op may overwrite.
  Value getWritableBuffer(Value tensor);

  // Control flow passes scalars as it did, and tensors in buffers.
  SmallVector<Value> getScalars(ValueRange values);
  SmallVector<Value> getBuffers(ValueRange values, Value (HostProgramBuilder::*get)(Value));
  void bind(ValueRange values, ValueRange scalars, ValueRange buffers);
  void assign(ValueRange values, ValueRange buffers);
  void convertBody(Block &from, Block *to, ValueRange buffers);

  void convertOps(Block &block);
  void convert(ConcatOp op);
  void convert(FusionOp fusion);
  void convert(scf::ForOp op);
  void convert(scf::IfOp op);
  void convert(scf::WhileOp op);
  void convert(tensor::ExtractOp op);
  void convert(tensor::FromElementsOp op);
  void convert(func::ReturnOp op);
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
    if (!axis && values.contains(value))
      return values.lookup(value);
    fail("a tensor's shape cannot depend on the path that control flow takes");
    return b.asValue(b.getIndexAttr(0));
  }));
}

Value HostProgramBuilder::getByteCount(Value tensor) {
  AffineExpr count = getElementCount(shapes.getShape(tensor), b.getContext());
  return getSize(SymbolicShapes::normalize(count * getElementByteCount(getElementType(tensor))));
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
  // The buffer has to exist before the inputs are computed. That does not lengthen its life.
  Value whole;
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(b.getInsertionBlock());
    whole = allocate(op);
  }
  AffineExpr offset = b.getAffineConstantExpr(0);
  for (Value input : op.getInputs()) {
    Value buffer = getBuffer(input);
    auto alloc = buffer.getDefiningOp<host::AllocOp>();
    OpBuilder::InsertionGuard guard(b);
    if (alloc && alloc->getBlock() == b.getInsertionBlock() &&
        getTensorType(input).hasStaticShape() && getStaticSize(offset) &&
        lastReads.canOverwrite(input, op)) {
      b.setInsertionPoint(alloc);
      buffer.replaceAllUsesWith(b.make<host::ViewOp>(whole, getSize(offset)));
      alloc.erase();
    } else {
      host::CopyOp::create(b, buffer, b.make<host::ViewOp>(whole, getSize(offset)),
                           getByteCount(input));
    }
    offset = offset + getElementCount(shapes.getShape(input), b.getContext()) *
                          getElementByteCount(getElementType(input));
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
  host::LaunchOp::create(b, entry.kernel, words, getNodeLabel(fusion), summarize(fusion));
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
                              summarize(fusion));
}

void HostProgramBuilder::convert(FusionOp fusion) {
  fusion.getLibrary() ? callLibrary(fusion) : launchKernel(fusion);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

SmallVector<Value> HostProgramBuilder::getScalars(ValueRange list) {
  return llvm::map_to_vector(llvm::make_filter_range(list, std::not_fn(isTensor)),
                             [&](Value scalar) { return values.lookup(scalar); });
}

SmallVector<Value> HostProgramBuilder::getBuffers(ValueRange list,
                                                  Value (HostProgramBuilder::*get)(Value)) {
  return llvm::map_to_vector(llvm::make_filter_range(list, isTensor),
                             [&](Value tensor) { return (this->*get)(tensor); });
}

void HostProgramBuilder::bind(ValueRange list, ValueRange scalars, ValueRange buffers) {
  auto scalar = scalars.begin(), buffer = buffers.begin();
  for (Value value : list)
    values.map(value, isTensor(value) ? *buffer++ : *scalar++);
}

void HostProgramBuilder::assign(ValueRange list, ValueRange buffers) {
  SmallVector<Value> tensors = llvm::filter_to_vector(list, isTensor);
  SmallVector<Value> sources = getBuffers(tensors, &HostProgramBuilder::getBuffer);
  // All assignments happen at once, so a source that is about to be overwritten is saved first.
  for (auto [tensor, source, target] : llvm::zip_equal(tensors, sources, buffers)) {
    if (source == target || !llvm::is_contained(buffers, getViewedBuffer(source)))
      continue;
    source = copyToNewBuffer(tensor);
  }
  for (auto [tensor, source, target] : llvm::zip_equal(tensors, sources, buffers))
    if (source != target)
      host::CopyOp::create(b, source, target, getByteCount(tensor));
}

/// Fills `to` from a block of an scf op, whose terminator passes its tensors in `buffers`.
void HostProgramBuilder::convertBody(Block &from, Block *to, ValueRange buffers) {
  OpBuilder::InsertionGuard guard(b);
  to->clear();
  b.setInsertionPointToEnd(to);
  convertOps(from);
  if (hasFailed)
    return;
  Operation *terminator = from.getTerminator();
  assign(terminator->getOperands(), buffers);
  b.create(terminator->getLoc(), terminator->getName().getIdentifier(),
           getScalars(terminator->getOperands()));
}

static SmallVector<Type> getScalarTypes(ValueRange values) {
  return llvm::map_to_vector(llvm::make_filter_range(values, std::not_fn(isTensor)),
                             [](Value value) { return value.getType(); });
}

void HostProgramBuilder::convert(scf::ForOp op) {
  SmallVector<Value> buffers = getBuffers(op.getInitArgs(), &HostProgramBuilder::getWritableBuffer);
  auto loop = scf::ForOp::create(b, values.lookup(op.getLowerBound()),
                                 values.lookup(op.getUpperBound()), values.lookup(op.getStep()),
                                 getScalars(op.getInitArgs()), nullptr, op.getUnsignedCmp());
  bind(op.getBody()->getArguments(), loop.getBody()->getArguments(), buffers);
  convertBody(*op.getBody(), loop.getBody(), buffers);
  bind(op.getResults(), loop.getResults(), buffers);
}

void HostProgramBuilder::convert(scf::IfOp op) {
  SmallVector<Value> buffers = getBuffers(op.getResults(), &HostProgramBuilder::allocate);
  auto branch =
      scf::IfOp::create(b, getScalarTypes(op.getResults()), values.lookup(op.getCondition()),
                        /*withElseRegion=*/op.elseBlock() != nullptr);
  convertBody(*op.thenBlock(), branch.thenBlock(), buffers);
  if (op.elseBlock())
    convertBody(*op.elseBlock(), branch.elseBlock(), buffers);
  bind(op.getResults(), branch.getResults(), buffers);
}

void HostProgramBuilder::convert(scf::WhileOp op) {
  SmallVector<Value> before = getBuffers(op.getInits(), &HostProgramBuilder::getWritableBuffer);
  SmallVector<Value> after = getBuffers(op.getResults(), &HostProgramBuilder::allocate);
  auto loop = scf::WhileOp::create(b, getScalarTypes(op.getResults()), getScalars(op.getInits()),
                                   /*beforeBuilder=*/nullptr, /*afterBuilder=*/nullptr);
  bind(op.getBeforeArguments(), loop.getBeforeArguments(), before);
  convertBody(*op.getBeforeBody(), loop.getBeforeBody(), after);
  bind(op.getAfterArguments(), loop.getAfterArguments(), after);
  convertBody(*op.getAfterBody(), loop.getAfterBody(), before);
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

void HostProgramBuilder::convert(func::ReturnOp op) {
  auto getOutput = [&](OpOperand &result) {
    return b.make<host::OutputOp>(
        result.getOperandNumber(),
        llvm::map_to_vector(shapes.getShape(result.get()),
                            [&](AffineExpr size) { return getSize(size); }));
  };
  // A result that has a buffer to itself is computed in the caller's instead, if its shape is known
  // by then.
  auto isKnownFromTheStart = [&](AffineExpr size) {
    return !size.walk([&](AffineExpr part) {
                  auto symbol = dyn_cast<AffineSymbolExpr>(part);
                  return WalkResult(
                      success(!symbol || shapes.getSource(symbol.getPosition()).axis));
                })
                .wasInterrupted();
  };
  llvm::MapVector<Value, Value> outputs;
  for (OpOperand &result : op->getOpOperands()) {
    Value buffer = getBuffer(result.get());
    auto alloc = buffer.getDefiningOp<host::AllocOp>();
    if (!alloc || outputs.contains(buffer) ||
        !llvm::all_of(shapes.getShape(result.get()), isKnownFromTheStart)) {
      host::CopyOp::create(b, buffer, getOutput(result), getByteCount(result.get()));
      continue;
    }
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(alloc);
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
        .Case<ConcatOp, FusionOp, func::ReturnOp, scf::ForOp, scf::IfOp, scf::WhileOp,
              tensor::ExtractOp, tensor::FromElementsOp>([&](auto op) { convert(op); })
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
