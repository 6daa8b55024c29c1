//===- LibraryCallBuilder.cpp - What NVIDIA's libraries share -------------===//

#include "Libraries.h"

#include "ngdialect/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::ng;

CudaCallBuilder::CudaCallBuilder(ArrayRef<Operation *> group, bool allowsTf32)
    : CallBuilder(group), allowsTf32(allowsTf32) {
  users = group.drop_while(llvm::IsaPred<BroadcastOp, ConstantOp, TransposeOp>);
  if (!users.empty())
    anchor = users.consume_front();
}

bool CudaCallBuilder::addType() {
  Type type = getElementType(anchor->getResult(0));
  call.description["type"] = getElementTypeName(type);
  if (allowsTf32 && type.isF32())
    call.description["tf32"] = true;
  return isa<FloatType>(type) && hasFilledTensors(anchor, type);
}

bool CudaCallBuilder::addSummand(Value operand) {
  std::optional<SideOperand> side = findSideOperand(operand);
  if (side && side->isPerChannel && !call.description.get("bias"))
    return addOperand("bias", side->view);
  return side && side->view.buffer == operand && !call.description.get("residual") &&
         addOperand("residual", side->view);
}

bool CudaCallBuilder::addEpilogue() {
  Value result = anchor->getResult(0);
  for (Operation *op : users) {
    // The runtime passes NaN as the bias, to see whether a kernel's ReLU makes it 0 as ours does.
    if (isa<ReluOp>(op) && op == users.back() && call.description.get("bias"))
      call.description["relu"] = true;
    else if (!isa<AddOp>(op) || !addSummand(op->getOperand(op->getOperand(0) == result ? 1 : 0)))
      return false;
    result = op->getResult(0);
  }
  return addOperand("result", findView(result, resultDimensions));
}
