//===- Interpreter.cpp - Running a function, op by op ---------------------===//

#include "ngdialect/Interpreter/Interpreter.h"

#include "Primitive.h"
#include "Scalars.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;
using llvm::Error;
using llvm::Expected;

namespace mlir::ng {
/// What is worked out about an op before any run.
struct PlannedStep {
  /// At most one of these is set. Without either, the op is run by Activation itself.
  std::optional<Primitive> primitive;
  Evaluator evaluator = nullptr;
  /// The values of the op's own block that no later op uses.
  SmallVector<Value> lastUses;
};
} // namespace mlir::ng

struct Interpreter::Plan {
  Block *body;
  DenseMap<Operation *, PlannedStep> steps;
};

static Error makeError(Operation *op, const Twine &cause) {
  if (StringRef node = getNodeName(op->getLoc()); !node.empty())
    return llvm::createStringError("node '" + node + "': " + cause);
  return llvm::createStringError("'" + op->getName().getStringRef() + "' op: " + cause);
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

static bool isSupported(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor && type.isIndex())
    return true;
  Type element = tensor ? tensor.getElementType() : type;
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         (element.isInteger() &&
          llvm::is_contained({1u, 8u, 16u, 32u, 64u}, element.getIntOrFloatBitWidth()));
}

/// Checks the type of a value that `owner` defines, and notes where it is last used.
static Error planValue(Value value, Operation *owner, Interpreter::Plan &plan) {
  if (!isSupported(value.getType()))
    return makeError(owner,
                     llvm::formatv("the interpreter has no values of type {0}", value.getType()));
  Operation *last = nullptr;
  for (Operation *user : value.getUsers()) {
    user = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (!last || last->isBeforeInBlock(user))
      last = user;
  }
  if (last)
    plan.steps[last].lastUses.push_back(value);
  return Error::success();
}

static Error planOp(Operation *op, Interpreter::Plan &plan) {
  PlannedStep &step = plan.steps[op];
  if (isa<scf::ForOp, scf::WhileOp, scf::IfOp, FusionOp, CallIndexOp, func::ReturnOp, scf::YieldOp,
          scf::ConditionOp, YieldOp>(op))
    return Error::success();
  if ((step.primitive = Primitive::find(op)) || (step.evaluator = findScalarEvaluator(op)))
    return Error::success();
  return makeError(op, "the interpreter cannot run " + op->getName().getStringRef());
}

static Error planRegion(Region &region, Interpreter::Plan &plan) {
  if (region.empty())
    return Error::success();
  if (!region.hasOneBlock())
    return makeError(region.getParentOp(), "the interpreter cannot branch between blocks");
  for (Value argument : region.getArguments())
    if (Error error = planValue(argument, region.getParentOp(), plan))
      return error;
  for (Operation &op : region.front()) {
    if (Error error = planOp(&op, plan))
      return error;
    for (Value result : op.getResults())
      if (Error error = planValue(result, &op, plan))
        return error;
    for (Region &inner : op.getRegions())
      if (Error error = planRegion(inner, plan))
        return error;
  }
  return Error::success();
}

Expected<Interpreter> Interpreter::create(func::FuncOp function) {
  for (TypeRange types : {function.getArgumentTypes(), function.getResultTypes()})
    if (!llvm::all_of(types, llvm::IsaPred<TensorType>))
      return makeError(function, "arguments and results must be tensors");
  auto plan = std::make_shared<Plan>();
  plan->body = &function.front();
  if (Error error = planRegion(function.getBody(), *plan))
    return error;
  return Interpreter(plan);
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

namespace {
/// One run of a function.
class Activation {
public:
  Activation(const Interpreter::Plan &plan, uint64_t callIndex)
      : plan(plan), callIndex(callIndex) {}

  /// Returns the operands of the block's terminator.
  Expected<Data> runBlock(Block &block, Data arguments);

private:
  Expected<Data> runLeaf(Operation *op, const PlannedStep &step, Data operands);
  Expected<Data> runRegions(Operation *op, Data operands);
  Expected<Data> runFor(scf::ForOp op, Data operands);
  Expected<Data> runWhile(scf::WhileOp op, Data carried);
  Expected<Data> runIf(scf::IfOp op, const Datum &condition);
  void bind(ValueRange names, Data data);

  const Interpreter::Plan &plan;
  uint64_t callIndex;
  DenseMap<Value, Datum> values;
};
} // namespace

void Activation::bind(ValueRange names, Data data) {
  for (auto [name, datum] : llvm::zip_equal(names, data))
    if (!name.use_empty())
      values[name] = std::move(datum);
}

Expected<Data> Activation::runBlock(Block &block, Data arguments) {
  bind(block.getArguments(), std::move(arguments));
  for (Operation &op : block) {
    const PlannedStep &step = plan.steps.at(&op);
    auto operands =
        llvm::map_to_vector<3>(op.getOperands(), [&](Value name) { return values.at(name); });
    auto releaseLastUses = [&] {
      for (Value name : step.lastUses)
        values.erase(name);
    };
    // Releasing first lets a kernel overwrite an operand, but a region may still need the values.
    bool hasRegions = op.getNumRegions() > 0;
    if (!hasRegions)
      releaseLastUses();
    if (&op == &block.back())
      return operands;
    Expected<Data> results =
        hasRegions ? runRegions(&op, std::move(operands)) : runLeaf(&op, step, std::move(operands));
    if (!results)
      return results;
    if (hasRegions)
      releaseLastUses();
    bind(op.getResults(), std::move(*results));
  }
  llvm_unreachable("a block ends with a terminator");
}

Expected<Data> Activation::runLeaf(Operation *op, const PlannedStep &step, Data operands) {
  if (auto call = dyn_cast<CallIndexOp>(op))
    return Data{IntegerAttr::get(call.getType(), callIndex)};
  try {
    Expected<Data> results =
        step.primitive ? step.primitive->run(std::move(operands)) : step.evaluator(op, operands);
    if (!results)
      return makeError(op, toString(results.takeError()));
    return results;
  } catch (const std::bad_alloc &) {
    return makeError(op, "out of memory");
  }
}

Expected<Data> Activation::runRegions(Operation *op, Data operands) {
  return TypeSwitch<Operation *, Expected<Data>>(op)
      .Case([&](scf::ForOp loop) { return runFor(loop, std::move(operands)); })
      .Case([&](scf::WhileOp loop) { return runWhile(loop, std::move(operands)); })
      .Case([&](scf::IfOp branch) { return runIf(branch, operands.front()); })
      .Case([&](FusionOp fusion) { return runBlock(*fusion.getBody(), std::move(operands)); });
}

Expected<Data> Activation::runFor(scf::ForOp op, Data operands) {
  // One bit wider than the type, so that the last step cannot overflow.
  auto getBound = [&](unsigned position) {
    APInt value = cast<IntegerAttr>(std::get<Attribute>(operands[position])).getValue();
    return llvm::APSInt(value, op.getUnsignedCmp()).extend(value.getBitWidth() + 1);
  };
  llvm::APSInt index = getBound(0), end = getBound(1), step = getBound(2);
  if (step <= 0)
    return makeError(op, "a loop's step must be positive, but is " + Twine(step.getExtValue()));
  Data carried = std::move(operands);
  carried.erase(carried.begin(), carried.begin() + op.getNumControlOperands());
  for (; index < end; index += step) {
    APInt bits = index.trunc(index.getBitWidth() - 1);
    carried.insert(carried.begin(), IntegerAttr::get(op.getInductionVar().getType(), bits));
    if (Error error = runBlock(*op.getBody(), std::move(carried)).moveInto(carried))
      return error;
  }
  return carried;
}

Expected<Data> Activation::runWhile(scf::WhileOp op, Data carried) {
  while (true) {
    if (Error error = runBlock(*op.getBeforeBody(), std::move(carried)).moveInto(carried))
      return error;
    bool goesOn = getIndex(carried.front()) != 0;
    carried.erase(carried.begin());
    if (!goesOn)
      return carried;
    if (Error error = runBlock(*op.getAfterBody(), std::move(carried)).moveInto(carried))
      return error;
  }
}

Expected<Data> Activation::runIf(scf::IfOp op, const Datum &condition) {
  Block *block = getIndex(condition) != 0 ? op.thenBlock() : op.elseBlock();
  return block ? runBlock(*block, {}) : Data();
}

Expected<SmallVector<Tensor>> Interpreter::run(ArrayRef<Tensor> inputs, uint64_t callIndex) const {
  Expected<Data> results =
      Activation(*plan, callIndex).runBlock(*plan->body, Data(inputs.begin(), inputs.end()));
  if (!results)
    return results.takeError();
  SmallVector<Tensor> tensors;
  for (Datum &result : *results)
    tensors.push_back(std::get<Tensor>(std::move(result)));
  return tensors;
}
