//===- HostToLLVM.cpp - Lowers the host program ---------------------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/JSON.h"

namespace mlir::ng {
#define GEN_PASS_DEF_HOSTTOLLVMPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
namespace json = llvm::json;

namespace {
class HostLowering {
public:
  HostLowering(ModuleOp module, func::FuncOp program, bool onDevice)
      : b(program.getLoc(), program), module(module), program(program), onDevice(onDevice) {}

  void run();

private:
  void layOutWeights();
  void listSteps();
  void lower(Operation *op);

  Value constant(int64_t value) { return b.make<LLVM::ConstantOp>(b.getI64Type(), value); }
  Value toWord(Value value);
  Value addBytes(Value address, Value offset) {
    return b.make<LLVM::GEPOp>(pointer, b.getI8Type(), address, offset);
  }
  Value load(Type type, Value address, size_t offset) {
    return b.make<LLVM::LoadOp>(type, addBytes(address, constant(offset)));
  }
  Value loadInput(Type type, int64_t position, size_t member) {
    return load(type, load(pointer, call, offsetof(NgCall, inputs)),
                position * sizeof(NgInput) + member);
  }
  /// Stores `values` as an array that lasts until the next use of this.
  Value storeWords(ValueRange values);
  /// Calls the function at offset `member` of the NgCall.
  Value callRuntime(size_t member, Type resultType, ValueRange arguments);
  /// Goes to `otherwise` unless `condition` holds.
  void continueIf(Value condition, Block *otherwise);
  Value getBuffer(size_t member, ValueRange arguments);
  Value getKernelAddress(SymbolRefAttr name);
  /// Calls a function of the NgCall that returns whether it succeeded.
  void callOrExit(size_t member, ValueRange arguments) {
    continueIf(callRuntime(member, b.getI1Type(), arguments), exit);
  }
  void lowerCheck(CheckSizeOp op);
  void lowerCopy(host::CopyOp op);
  Value lowerLoad(host::LoadOp op);
  void lowerStore(host::StoreOp op);

  GraphBuilder b;
  ModuleOp module;
  func::FuncOp program;
  bool onDevice;
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Value call, words;
  Block *exit = nullptr;
  DenseMap<Attribute, int64_t> weightOffsets;
  DenseMap<Operation *, int64_t> stepNumbers;
  SymbolTableCollection symbols;
  int64_t messageCount = 0;
};
} // namespace

void HostLowering::layOutWeights() {
  SmallVector<Attribute> layout;
  int64_t end = 0;
  program.walk([&](host::WeightOp op) {
    int64_t offset = llvm::alignTo(end, NG_ALIGNMENT);
    if (!weightOffsets.try_emplace(op.getValue(), offset).second)
      return;
    layout.push_back(b.getArrayAttr({b.getI64IntegerAttr(offset), op.getValue()}));
    end = offset + getByteCount(op.getValue().getShapedType());
  });
  module->setAttr(host::HostDialect::kWeightsAttr, b.getArrayAttr(layout));
}

void HostLowering::listSteps() {
  json::Array steps;
  auto addStep = [&](auto op) -> json::Object & {
    stepNumbers[op] = steps.size();
    steps.push_back(json::Object{{"name", json::fixUTF8(op.getNode())}, {"kind", op.getKind()}});
    json::Object &step = *steps.back().getAsObject();
    for (auto [key, amount] :
         llvm::zip(std::array{"flops", "bytes"}, op.getWork().value_or(ArrayRef<int64_t>())))
      step[key] = amount;
    return step;
  };
  program.walk([&](Operation *op) {
    if (auto launch = dyn_cast<host::LaunchOp>(op))
      addStep(launch);
    auto libraryCall = dyn_cast<host::LibraryCallOp>(op);
    if (!libraryCall)
      return;
    // A library may prepare the buffers that never change when the model is loaded.
    json::Array offsets;
    for (Value word : libraryCall.getWords()) {
      auto weight = word.getDefiningOp<host::WeightOp>();
      offsets.push_back(weight ? json::Value(weightOffsets.at(weight.getValue())) : nullptr);
    }
    json::Value description = llvm::cantFail(json::parse(libraryCall.getDescription()));
    (*description.getAsObject())["weightOffsets"] = std::move(offsets);
    json::Object &step = addStep(libraryCall);
    step["library"] = libraryCall.getLibrary();
    step["description"] = std::move(description);
  });
  module->setAttr(host::HostDialect::kStepsAttr,
                  b.getStringAttr(llvm::formatv("{0}", json::Value(std::move(steps)))));
}

Value HostLowering::toWord(Value value) {
  return value.getType().isIndex() ? b.make<arith::IndexCastOp>(b.getI64Type(), value) : value;
}

Value HostLowering::storeWords(ValueRange values) {
  for (auto [position, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(b, toWord(value), addBytes(words, constant(position * sizeof(NgWord))));
  return words;
}

Value HostLowering::callRuntime(size_t member, Type resultType, ValueRange arguments) {
  SmallVector<Value> operands{load(pointer, call, member), call};
  llvm::append_range(operands, arguments);
  auto type =
      LLVM::LLVMFunctionType::get(resultType ? resultType : b.getType<LLVM::LLVMVoidType>(),
                                  llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
  return LLVM::CallOp::create(b, type, operands).getResult();
}

void HostLowering::continueIf(Value condition, Block *otherwise) {
  Block *current = b.getInsertionBlock();
  Block *next = current->splitBlock(b.getInsertionPoint());
  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, condition, next, otherwise);
}

Value HostLowering::getBuffer(size_t member, ValueRange arguments) {
  Value buffer = callRuntime(member, pointer, arguments);
  continueIf(b.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, buffer, b.make<LLVM::ZeroOp>(pointer)),
             exit);
  return buffer;
}

Value HostLowering::getKernelAddress(SymbolRefAttr name) {
  auto kernel = symbols.lookupSymbolIn<func::FuncOp>(module, name);
  Value function = b.make<func::ConstantOp>(kernel.getFunctionType(), kernel.getName());
  return UnrealizedConversionCastOp::create(b, pointer, function).getResult(0);
}

void HostLowering::lowerCheck(CheckSizeOp op) {
  Value holds =
      b.make<arith::CmpIOp>(op.getAtMost() ? arith::CmpIPredicate::sle : arith::CmpIPredicate::eq,
                            op.getLhs(), op.getRhs());
  Block *report = new Block;
  report->insertBefore(exit);
  continueIf(holds, report);

  b.setInsertionPointToEnd(report);
  std::string text = "node '" + getNodeLabel(op) + "': " + op.getMessage().str() + '\0';
  Value message = LLVM::createGlobalString(
      op.getLoc(), b, "message_" + std::to_string(messageCount++), text, LLVM::Linkage::Private);
  callRuntime(offsetof(NgCall, fail), nullptr, {message, toWord(op.getLhs()), toWord(op.getRhs())});
  cf::BranchOp::create(b, exit);
}

void HostLowering::lowerCopy(host::CopyOp op) {
  Value source = op->getOperand(0), target = op->getOperand(1), size = toWord(op.getSize());
  if (onDevice)
    return callOrExit(offsetof(NgCall, copy), {target, source, size});
  // Only a state's input can also be an output, and then its size is dynamic.
  if (!getConstantIntValue(op.getSize())) {
    Value isSame = b.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, source, target);
    size = b.make<LLVM::SelectOp>(isSame, constant(0), size);
  }
  LLVM::MemcpyOp::create(b, target, source, size, /*isVolatile=*/false);
}

Value HostLowering::lowerLoad(host::LoadOp op) {
  Value source = op->getOperand(0);
  if (!onDevice)
    return b.make<LLVM::LoadOp>(op.getType(), source);
  callOrExit(offsetof(NgCall, readScalar),
             {words, source, constant(getElementByteCount(op.getType()))});
  b.setInsertionPoint(op);
  return b.make<LLVM::LoadOp>(op.getType(), words);
}

void HostLowering::lowerStore(host::StoreOp op) {
  Value value = op.getValue(), target = op->getOperand(1);
  LLVM::StoreOp::create(b, value, onDevice ? words : target);
  if (onDevice)
    callOrExit(offsetof(NgCall, writeScalar),
               {target, words, constant(getElementByteCount(value.getType()))});
}

void HostLowering::lower(Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  Type i64 = b.getI64Type();
  Value result;
  TypeSwitch<Operation *>(op)
      .Case([&](host::InputOp op) {
        result = loadInput(pointer, op.getPosition(), offsetof(NgInput, data));
      })
      .Case([&](host::InputSizeOp op) {
        Value shape = loadInput(pointer, op.getPosition(), offsetof(NgInput, shape));
        result = b.make<arith::IndexCastOp>(op.getType(),
                                            load(i64, shape, op.getAxis() * sizeof(int64_t)));
      })
      .Case([&](host::WeightOp op) {
        result = addBytes(load(pointer, call, offsetof(NgCall, weights)),
                          constant(weightOffsets.at(op.getValue())));
      })
      .Case([&](host::OutputOp op) {
        result = getBuffer(offsetof(NgCall, getOutput),
                           {constant(op.getPosition()), storeWords(op.getShape())});
      })
      .Case([&](host::ArenaOp op) {
        result = getBuffer(offsetof(NgCall, getArena), toWord(op.getSize()));
      })
      .Case([&](host::ReserveOp op) {
        result = getBuffer(offsetof(NgCall, reserve),
                           {constant(op.getBlock()), toWord(op.getSize()), toWord(op.getKept())});
      })
      .Case([&](host::ViewOp op) { result = addBytes(op->getOperand(0), toWord(op.getOffset())); })
      .Case([&](host::CopyOp op) { lowerCopy(op); })
      .Case([&](host::LoadOp op) { result = lowerLoad(op); })
      .Case([&](host::StoreOp op) { lowerStore(op); })
      .Case([&](host::LaunchOp op) {
        Value kernel = getKernelAddress(op.getKernel());
        callRuntime(offsetof(NgCall, launch), nullptr,
                    {constant(stepNumbers.at(op)), kernel, storeWords(op.getWords())});
      })
      .Case([&](host::LibraryCallOp op) {
        callOrExit(offsetof(NgCall, callLibrary),
                   {constant(stepNumbers.at(op)), storeWords(op.getWords())});
      })
      .Case([&](CallIndexOp) { result = load(i64, call, offsetof(NgCall, index)); })
      .Case([&](CheckSizeOp op) { lowerCheck(op); });
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

void HostLowering::run() {
  layOutWeights();
  listSteps();

  SmallVector<Operation *> ops;
  unsigned wordCount = 1;
  program.walk([&](Operation *op) {
    if (!isa<host::HostDialect, NgDialect>(op->getDialect()))
      return;
    ops.push_back(op);
    wordCount = std::max(wordCount, op->getNumOperands());
  });

  program.setName(NG_HOST_PROGRAM_SYMBOL);
  (void)program.insertArgument(0, pointer, nullptr, program.getLoc());
  call = program.getArgument(0);
  exit = b.createBlock(&program.getBody(), program.getBody().end());
  func::ReturnOp::create(b);
  b.setInsertionPointToStart(&program.front());
  words = b.make<LLVM::AllocaOp>(pointer, b.getI64Type(), constant(wordCount));
  // Backwards, so that splitting a block moves only the ops up to the previous split.
  for (Operation *op : llvm::reverse(ops))
    lower(op);

  if (auto kernels = module.lookupSymbol<ModuleOp>(host::HostDialect::kKernelModule)) {
    module.getBody()->getOperations().splice(module.end(), kernels.getBody()->getOperations());
    kernels.erase();
  }
}

namespace {
struct HostToLLVMPass final : ng::impl::HostToLLVMPassBase<HostToLLVMPass> {
  using Base::Base;
  void runOnOperation() override {
    FailureOr<func::FuncOp> program = getEntryFunction(getOperation());
    if (failed(program))
      return signalPassFailure();
    WalkResult unready = program->getBody().walk([](Operation *op) -> WalkResult {
      if (isa<host::AllocOp>(op) || op->getNumRegions() > 0)
        return op->emitOpError("must be lowered first, by ng-plan-memory and convert-scf-to-cf");
      return WalkResult::advance();
    });
    if (unready.wasInterrupted())
      return signalPassFailure();
    HostLowering(getOperation(), *program, onDevice).run();
  }
};
} // namespace
