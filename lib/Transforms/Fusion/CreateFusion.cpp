//===- CreateFusion.cpp - Wraps a group of ops in a fusion ----------------===//

#include "ngdialect/Transforms/Fusion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ng;

bool ng::isSplatConstant(Operation *op) {
  auto constant = dyn_cast_if_present<ConstantOp>(op);
  return constant && isa<SplatElementsAttr>(constant.getValue());
}

/// The locations of all ops, led by that of the op which users would know the group by.
static Location fuseLocations(ArrayRef<Operation *> group) {
  const auto *anchor = llvm::find_if(group, [](Operation *op) {
    return !op->hasTrait<Elementwise>() && !op->hasTrait<Rearranges>() &&
           !isa<ConstantOp, IotaOp>(op);
  });
  SmallVector<Location> locations{(anchor == group.end() ? group.back() : *anchor)->getLoc()};
  for (Operation *op : group)
    locations.push_back(op->getLoc());
  return FusedLoc::get(group.back()->getContext(), locations);
}

FusionOp ng::createFusion(ArrayRef<Operation *> group, DenseSet<Operation *> &erased) {
  SetVector<Value> inputs;
  for (Operation *op : group)
    for (Value operand : op->getOperands())
      if (!llvm::is_contained(group, operand.getDefiningOp()))
        inputs.insert(operand);

  Operation *root = group.back();
  OpBuilder builder(root);
  auto fusion = FusionOp::create(builder, fuseLocations(group), root->getResultTypes(),
                                 inputs.getArrayRef(), /*library=*/nullptr);
  Block *body = builder.createBlock(&fusion.getRegion());
  IRMapping mapping;
  for (Value input : inputs)
    mapping.map(input, body->addArgument(input.getType(), input.getLoc()));
  for (Operation *op : group)
    builder.clone(*op, mapping);
  YieldOp::create(builder, root->getLoc(), mapping.lookup(root)->getResults());

  root->replaceAllUsesWith(fusion);
  for (Operation *op : llvm::reverse(group)) {
    if (!op->use_empty())
      continue;
    erased.insert(op);
    op->erase();
  }
  return fusion;
}
