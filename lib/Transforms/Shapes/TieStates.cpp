//===- TieStates.cpp - Inputs that take an output of the call before ------===//

#include "ngdialect/Transforms/TieStates.h"

#include "RefineShapes.h"

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;

std::optional<int64_t> ng::getGrowingAxis(Attribute state) {
  auto axis = dyn_cast_if_present<IntegerAttr>(state);
  return axis ? std::optional(axis.getInt()) : std::nullopt;
}

static OpOperand *findOutput(func::FuncOp function, StringRef name) {
  for (OpOperand &output : function.front().getTerminator()->getOpOperands())
    if (getOutputName(function, output.getOperandNumber()) == name)
      return &output;
  emitError(function.getLoc()) << "there is no output '" << name << "'";
  return nullptr;
}

/// Moves the axis of `growth`, whose first input is `input`, to the front of that and of `output`.
static void storeAxisFirst(func::FuncOp function, BlockArgument input, ConcatOp growth,
                           OpOperand &output) {
  SmallVector<int64_t> toStored = getOtherAxes(getRank(input), growth.getAxis());
  toStored.insert(toStored.begin(), growth.getAxis());
  SmallVector<int64_t> fromStored = invertPermutationVector(toStored);
  unsigned position = input.getArgNumber();
  if (auto names = function.getArgAttrOfType<ArrayAttr>(position, NgDialect::kDimsAttr))
    function.setArgAttr(
        position, NgDialect::kDimsAttr,
        ArrayAttr::get(names.getContext(), applyPermutation(names.getValue(), toStored)));
  RankedTensorType type = getTensorType(input);
  input.setType(type.clone(applyPermutation(type.getShape(), toStored)));
  GraphBuilder b(growth.getLoc(), &function.front().front());
  Value original = b.make<TransposeOp>(input, fromStored);
  input.replaceAllUsesExcept(original, original.getDefiningOp());

  b.setInsertionPoint(growth);
  SmallVector<Value> parts{input};
  for (Value part : growth.getInputs().drop_front())
    parts.push_back(b.transpose(part, toStored));
  Value grown = b.make<ConcatOp>(parts, /*axis=*/0);
  growth.replaceAllUsesWith(b.castTo(b.transpose(grown, fromStored), growth.getType()));
  growth.erase();
  output.set(grown);
}

static LogicalResult tie(func::FuncOp function, StringRef specification) {
  auto refuse = [&] { return emitError(function.getLoc()) << "state '" << specification << "': "; };
  if (!specification.contains('='))
    return refuse() << "expected INPUT=OUTPUT";
  BlockArgument input = findInput(function, specification.split('=').first);
  OpOperand *output = input ? findOutput(function, specification.split('=').second) : nullptr;
  if (!output)
    return failure();
  unsigned from = output->getOperandNumber(), to = input.getArgNumber();
  if (function.getArgAttr(to, kStateAttr) || function.getResultAttr(from, kStateAttr))
    return refuse() << "its input or its output is part of another state";
  if (!areCompatibleTensors(input.getType(), output->get().getType()))
    return refuse() << "a " << output->get().getType() << " cannot become a " << input.getType();

  Builder builder(function);
  Attribute state = builder.getUnitAttr();
  if (auto growth = output->get().getDefiningOp<ConcatOp>();
      growth && growth.getInputs().front() == input &&
      getTensorType(input).isDynamicDim(growth.getAxis())) {
    state = builder.getI64IntegerAttr(growth.getAxis());
    storeAxisFirst(function, input, growth, *output);
  }
  function.setArgAttr(to, kStateAttr, state);
  function.setResultAttr(from, kStateAttr, state);

  Operation *terminator = output->getOwner();
  Value result = output->get();
  terminator->insertOperands(terminator->getNumOperands(), result);
  terminator->eraseOperand(from);
  (void)function.insertResult(function.getNumResults(), result.getType(),
                              function.getResultAttrDict(from));
  (void)function.eraseResult(from);
  (void)function.insertArgument(function.getNumArguments(), input.getType(),
                                function.getArgAttrDict(to), input.getLoc());
  input.replaceAllUsesWith(function.getArguments().back());
  return function.eraseArgument(to);
}

LogicalResult ng::tieStates(func::FuncOp function, ArrayRef<std::string> ties) {
  auto isState = [&](BlockArgument input) {
    return function.getArgAttr(input.getArgNumber(), kStateAttr) != nullptr;
  };
  if (llvm::any_of(function.getArguments(), isState))
    return emitError(function.getLoc()) << "'" << kStateAttr << "' is for the compiler to set";
  // Default names come from positions, which are about to change.
  Builder builder(function);
  for (unsigned position : llvm::seq(function.getNumArguments()))
    function.setArgAttr(position, NgDialect::kNameAttr,
                        builder.getStringAttr(getInputName(function, position)));
  for (unsigned position : llvm::seq(function.getNumResults()))
    function.setResultAttr(position, NgDialect::kNameAttr,
                           builder.getStringAttr(getOutputName(function, position)));
  return success(
      llvm::all_of(ties, [&](StringRef each) { return succeeded(tie(function, each)); }));
}
