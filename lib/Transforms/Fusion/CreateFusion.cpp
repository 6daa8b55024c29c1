//===- CreateFusion.cpp - Wraps a group of ops in a fusion ----------------===//

#include "ngdialect/Transforms/Fusion.h"

#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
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
           !isa<ConstantOp, IotaOp, tensor::EmptyOp>(op);
  });
  SmallVector<Location> locations{(anchor == group.end() ? group.back() : *anchor)->getLoc()};
  for (Operation *op : group)
    locations.push_back(op->getLoc());
  return FusedLoc::get(group.back()->getContext(), locations);
}

std::string ng::summarize(FusionOp fusion) {
  SetVector<StringRef> names;
  for (Operation &op : fusion.getBody()->without_terminator())
    if (!isa<BroadcastOp, ConstantOp, ReshapeOp, tensor::EmptyOp>(op) ||
        isa<YieldOp>(op.getNextNode()))
      names.insert(op.getName().stripDialect());
  return llvm::join(names, ", ");
}

FusionOp ng::createFusion(ArrayRef<Operation *> group, ValueRange extraResults,
                          DenseSet<Operation *> &erased) {
  SetVector<Value> inputs;
  for (Operation *op : group)
    for (Value operand : op->getOperands())
      if (!llvm::is_contained(group, operand.getDefiningOp()))
        inputs.insert(operand);

  Operation *root = group.back();
  SmallVector<Value> results(root->getResults());
  llvm::append_range(results, extraResults);
  OpBuilder builder(root);
  auto fusion = FusionOp::create(builder, fuseLocations(group), ValueRange(results).getTypes(),
                                 inputs.getArrayRef(), /*library=*/nullptr);
  Block *body = builder.createBlock(&fusion.getRegion());
  IRMapping mapping;
  for (Value input : inputs)
    mapping.map(input, body->addArgument(input.getType(), input.getLoc()));
  for (Operation *op : group)
    builder.clone(*op, mapping);
  YieldOp::create(builder, root->getLoc(),
                  llvm::map_to_vector(results, [&](Value value) { return mapping.lookup(value); }));

  for (auto [value, result] : llvm::zip_equal(results, fusion.getResults()))
    value.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(group)) {
    if (!op->use_empty())
      continue;
    erased.insert(op);
    op->erase();
  }
  if (group.size() > 1)
    remarkApplied(fusion.getLoc(), "fuse", summarize(fusion));
  return fusion;
}
