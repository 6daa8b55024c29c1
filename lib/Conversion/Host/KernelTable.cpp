//===- KernelTable.cpp - A model's distinct kernels -----------------------===//

#include "KernelTable.h"

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Host/HostDialect.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ng;

KernelTable::KernelTable(ModuleOp parent)
    : module(ModuleOp::create(parent.getLoc(), host::HostDialect::kKernelModule)) {
  parent.push_back(module);
}

/// Makes the constant offsets of a slice into arguments of the kernel. The steps of an unrolled
/// loop, or the inputs of a concat, then differ in nothing else and share their code.
template <typename Op>
static void liftOffsets(Op op, Value part, SmallVectorImpl<int64_t> &lifted) {
  Sizes offsets = op.getMixedOffsets();
  for (auto [offset, size, wholeSize] : llvm::zip_equal(offsets, getTensorType(part).getShape(),
                                                        getTensorType(op.getInput()).getShape())) {
    if (isa<Value>(offset) || size == wholeSize)
      continue;
    lifted.push_back(*getConstantIntValue(offset));
    offset = op->getBlock()->addArgument(IndexType::get(op.getContext()), op.getLoc());
  }
  auto [constants, values] = decomposeMixedValues(offsets);
  op.setStaticOffsets(constants);
  op.getDynamicOffsetsMutable().assign(values);
}

static size_t hashBody(Block &body) {
  llvm::hash_code hash = llvm::hash_combine_range(body.getArgumentTypes());
  for (Operation &op : body)
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(&op, OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::IgnoreLocations));
  return hash;
}

KernelTable::Entry KernelTable::add(FusionOp fusion) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto kernel = func::FuncOp::create(builder, fusion.getLoc(),
                                     "kernel_" + std::to_string(kernelsByHash.size()),
                                     builder.getFunctionType({}, {}));
  IRMapping mapping;
  fusion.getRegion().cloneInto(&kernel.getBody(), mapping);
  Block &body = kernel.front();
  Operation *yield = body.getTerminator();
  builder.setInsertionPoint(yield);
  func::ReturnOp::create(builder, yield->getLoc(), yield->getOperands());
  yield->erase();

  Entry entry;
  for (Operation &op : body) {
    if (auto slice = dyn_cast<SliceOp>(op))
      liftOffsets(slice, slice, entry.offsets);
    else if (auto replace = dyn_cast<ReplaceSliceOp>(op))
      liftOffsets(replace, replace.getUpdate(), entry.offsets);
  }
  kernel.setFunctionType(builder.getFunctionType(body.getArgumentTypes(), fusion.getResultTypes()));

  size_t hash = hashBody(body);
  auto [begin, end] = kernelsByHash.equal_range(hash);
  auto twin = std::find_if(begin, end, [&](auto &candidate) {
    return OperationEquivalence::isRegionEquivalentTo(
        &candidate.second.getBody(), &kernel.getBody(), OperationEquivalence::IgnoreLocations);
  });
  if (twin == end) {
    kernelsByHash.emplace(hash, kernel);
  } else {
    kernel.erase();
    kernel = twin->second;
  }
  entry.kernel = SymbolRefAttr::get(module.getSymNameAttr(), FlatSymbolRefAttr::get(kernel));
  return entry;
}
