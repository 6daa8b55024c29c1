//===- KernelBuilder.cpp - What a GPU's anchors are written in ------------===//

#include "KernelBuilder.h"

#include "ngdialect/Conversion/ToLinalg.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

KernelBuilder::KernelBuilder(GraphBuilder &builder, LoopEmitter &emitter, const GpuTarget &target,
                             Value anchor, int64_t threadCount)
    : CodeBuilder(builder, emitter, getStorageType(getElementType(anchor))), target(target),
      block(builder, target, threadCount), anchor(anchor) {}

KernelBuilder::~KernelBuilder() { block.finish(getValue(blockCount), clusterSize); }

Value KernelBuilder::isBelow(Index index, Index limit, Index bound) {
  return (limit - bound).getConstant() >= 0 ? always() : isLess(index, limit);
}

std::pair<Value, Index> KernelBuilder::clamp(Index index, Index limit, Index bound) {
  Value isInside = isBelow(index, limit, bound);
  return {isInside, select(isInside, index, 0)};
}

Index KernelBuilder::pin(Index index) {
  // The emitter would see through an affine sum, but not through this one.
  return index.getConstant() ? index : getIndex(make<arith::AddIOp>(getValue(index), getValue(0)));
}

Indices KernelBuilder::locateBlock(ArrayRef<Index> counts, int64_t blocksPerCluster) {
  blockCount = multiplyAll(counts);
  clusterSize = blocksPerCluster;
  return delinearize(getIndex(block.blockId), counts);
}

bool KernelBuilder::isAligned(Address address) {
  int64_t bytes = getElementType(address.buffer).getIntOrFloatBitWidth() / 8;
  return divisors.get(address.buffer) == kWidestAccess &&
         divisors.get(getValue(address.index)) * bytes >= kWidestAccess;
}

Values KernelBuilder::load(Address address, int64_t count) {
  return llvm::map_to_vector(llvm::seq(count),
                             [&](int64_t offset) { return loadScalar(address + offset); });
}

void KernelBuilder::store(ValueRange elements, Address address) {
  for (auto [offset, element] : llvm::enumerate(elements))
    memref::StoreOp::create(b, element, address.buffer, getValue(address.index + offset));
}

Values KernelBuilder::keepIf(Value condition, ValueRange elements) {
  return llvm::map_to_vector(elements,
                             [&](Value element) { return select(condition, element, scalar(0)); });
}

Value KernelBuilder::areFinite(ValueRange elements) {
  Value zero = scalar(0), sum = zero;
  for (Value element : elements)
    sum = fma(element, zero, sum);
  return make<arith::CmpFOp>(arith::CmpFPredicate::ORD, sum, sum);
}

Values KernelBuilder::read(Value tensor, Index row, Index column, int64_t count) {
  return read(tensor, llvm::to_vector_of<Index>(locate(emitter.getShape(tensor), row, column)),
              count);
}

Values KernelBuilder::read(Value tensor, ArrayRef<Index> first, int64_t count) {
  Values elements;
  Position position =
      llvm::map_to_vector(first, [&](Index index) { return index.getExpr(b.getContext()); });
  emitter.getScopes().buildGuarded(b.getBlock(), [&] {
    for (; int64_t(elements.size()) < count; position.back() = position.back() + 1)
      elements.push_back(emitter.getElement(tensor, position));
  });
  return elements;
}

void KernelBuilder::write(ArrayRef<Run> runs) {
  SmallVector<std::pair<Position, Values>> results;
  emitter.getScopes().buildGuarded(b.getBlock(), [&] {
    for (const Run &run : runs) {
      Position position = locate(emitter.getWrittenShape(), run.row, run.column);
      for (Value element : run.elements) {
        emitter.assume(anchor, element);
        results.emplace_back(position, emitter.computeResults(position));
        position.back() = position.back() + 1;
      }
    }
  });
  ArrayRef rest = results;
  for (const Run &run : runs) {
    when(run.isWritten, [&] {
      for (const auto &[position, elements] : rest.take_front(run.elements.size()))
        emitter.storeResults(position, elements);
    });
    rest = rest.drop_front(run.elements.size());
  }
}
