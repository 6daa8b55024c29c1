//===- Factor.cpp - The rows of one factor of a product -------------------===//

#include "Factor.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

Factor::Factor(KernelBuilder &b, Value tensor, int64_t depth)
    : b(b), tensor(tensor), memory(b.find(tensor)), runLength(depth), depth(depth) {}

Factor::Factor(KernelBuilder &b, Value image, ArrayRef<int64_t> sizes, WindowAttr window,
               int64_t groups, Index group, Value result)
    : b(b), tensor(image), sizes(sizes), axes(window.getAxes(sizes.size())),
      shape(b.getShape(image)), resultShape(b.getShape(result)),
      runLength(getTensorType(image).getShape().back() / groups),
      depth(runLength * computeProduct(sizes)) {
  memory = *b.find(image) + group * runLength;
}

bool Factor::hasAlignedQuads() const { return memory && hasRunsOf(kQuad) && b.isAligned(*memory); }

Factor::Row Factor::getRow(Index number) const {
  if (sizes.empty())
    return {number, b.pin(number * depth)};
  Indices position = b.delinearize(number, ArrayRef(resultShape).drop_back());
  Row row{number, position.front()};
  for (auto [axis, index, extent] :
       llvm::zip(axes, llvm::drop_begin(position), llvm::drop_begin(shape))) {
    row.corner.push_back(b.pin(index * axis.stride - axis.padBelow));
    row.start = row.start * extent + row.corner.back();
  }
  row.start = b.pin(row.start * shape.back());
  return row;
}

std::pair<Address, Value> Factor::locate(const Row &row, Index k, Value isWanted) const {
  Index offset = k;
  if (!sizes.empty()) {
    Indices extents = llvm::to_vector_of<Index>(sizes);
    extents.push_back(runLength);
    Indices tap = b.delinearize(k, extents);
    offset = 0;
    for (auto [axis, corner, index, extent] :
         llvm::zip(axes, row.corner, tap, llvm::drop_begin(shape))) {
      offset = offset * extent + index * axis.dilation;
      if (axis.padBelow > 0 || axis.padAbove > 0)
        isWanted = b.both(isWanted, b.isWithin(corner + b.pin(index * axis.dilation), extent));
    }
    offset = offset * shape.back() + tap.back();
  }
  return {*memory + (row.start + b.pin(offset)), isWanted};
}

Values Factor::readRun(const Row &row, Index k, int64_t count, Value isWanted) const {
  // Reading something harmless in place of a zero needs no branch.
  if (!memory)
    return b.keepIf(isWanted, b.read(tensor, row.number, b.select(isWanted, k, 0), count));
  auto [address, exists] = locate(row, k, isWanted);
  if (!sizes.empty() && !gen::multiplyAll(shape).getConstant())
    // An image of dynamic size may have padding alone, and nothing harmless.
    return b.choose(
        exists, [&] { return b.load(address, count); }, [&] { return Values(count, b.scalar(0)); });
  return b.keepIf(exists, b.load({address.buffer, b.select(exists, address.index, 0)}, count));
}

Values Factor::readQuad(const Row &row, Index k, int64_t bound) const {
  int64_t count = hasRunsOf(kQuad) ? kQuad : 1;
  Values elements;
  for (int64_t offset = 0; offset < kQuad; offset += count)
    elements.append(readRun(row, k + offset, count, b.isBelow(k + offset, depth, bound)));
  return elements;
}
