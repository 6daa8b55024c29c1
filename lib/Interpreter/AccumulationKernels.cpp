//===- AccumulationKernels.cpp - Ops whose steps build on earlier ones ----===//

#include "Kernels.h"
#include "Numbers.h"
#include "Views.h"

#include "ngdialect/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::ng;

/// Combines a row of `totals` with one of `source`, and stores that at `targetRow` of `totals`.
static void combineRows(Combiner combiner, const Tensor &totals, int64_t totalRow,
                        const Tensor &source, int64_t sourceRow, int64_t targetRow) {
  int64_t width = totals.getShape().back();
  visitWideType(totals.getElementType(), [&]<typename T>() {
    SmallVector<T> row(width), elements(width);
    load<T>(totals, totalRow * width, row);
    load<T>(source, sourceRow * width, elements);
    for (auto [total, element] : llvm::zip_equal(row, elements))
      total = combine(combiner, total, element);
    store<T>(totals, targetRow * width, row);
  });
}

static void runScatter(ScatterOp op, KernelCall &call) {
  const Tensor &indices = call.tensors[1], &updates = call.tensors[2], &result = call.getResult();
  copyElements(call.tensors[0], result);
  int64_t rowBytes = result.getShape()[1] * getElementByteCount(result.getElementType());
  std::vector<int64_t> rows(indices.getElementCount());
  load<int64_t>(indices, 0, rows);
  for (auto [update, row] : llvm::enumerate(rows)) {
    if (row < 0 || row >= result.getShape()[0])
      continue;
    if (op.getCombiner())
      combineRows(*op.getCombiner(), result, row, updates, update, row);
    else
      std::copy_n(updates.getData() + update * rowBytes, rowBytes,
                  result.getData() + row * rowBytes);
  }
}

static void runCumulate(CumulateOp op, KernelCall &call) {
  const Tensor &input = call.tensors[0], &result = call.getResult();
  copyElements(input, result);
  int64_t length = result.getShape()[1];
  for (int64_t row : llvm::seq(result.getShape()[0] * length))
    if (row % length != 0)
      combineRows(op.getCombiner(), result, row - 1, input, row, row);
}

void ng::addAccumulationKernels(KernelTable &table) {
  table.add(runScatter);
  table.add(runCumulate);
}
