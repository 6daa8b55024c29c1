//===- ReductionKernels.cpp - Ops that combine or rank elements -----------===//

#include "Kernels.h"
#include "Numbers.h"
#include "Views.h"

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::ng;

/// The permutation that moves `axes` to the end, so that each group of elements becomes a row.
static SmallVector<int64_t> moveLast(ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<int64_t> permutation = getOtherAxes(rank, axes);
  llvm::append_range(permutation, axes);
  return permutation;
}

/// Calls `visit(number, elements)` for each group of elements along `axes`, as a wide type.
template <typename Visitor>
static void forEachRow(const Tensor &input, ArrayRef<int64_t> axes, Visitor visit) {
  Tensor rows = transpose(input, moveLast(axes, input.getRank()));
  int64_t count = ShapedType::getNumElements(rows.getShape().drop_back(axes.size()));
  int64_t length = ShapedType::getNumElements(rows.getShape().take_back(axes.size()));
  visitWideType(input.getElementType(), [&]<typename T>() {
    std::vector<T> row(length);
    for (int64_t number : llvm::seq(count)) {
      load<T>(rows, number * length, row);
      visit(number, ArrayRef(row));
    }
  });
}

/// The result over no elements, before it is saturated to the element type.
static double getIdentity(Combiner combiner, Type elementType) {
  if (combiner == Combiner::Max)
    return elementType.isInteger(1) ? 0 : -INFINITY;
  if (combiner == Combiner::Min)
    return INFINITY;
  return combiner == Combiner::Product;
}

static void runReduction(Operation *op, KernelCall &call) {
  auto reduction = cast<ReductionOpInterface>(op);
  if (reduction.getAxes().empty()) {
    call.getResult() = call.tensors[0];
    return;
  }
  Combiner combiner = reduction.getCombiner();
  Type type = call.getResult().getElementType();
  Tensor identity = makeWideSplat(type, {}, getIdentity(combiner, type));
  forEachRow(call.tensors[0], reduction.getAxes(),
             [&]<typename T>(int64_t number, ArrayRef<T> row) {
               T total = *identity.getData<T>();
               for (T element : row)
                 total = combine(combiner, total, element);
               store<T>(call.getResult(), number, total);
             });
}

template <typename Op, typename IsBetter>
static void runArgReduction(Op op, KernelCall &call) {
  forEachRow(call.tensors[0], op.getAxis(), [&](int64_t number, auto row) {
    int64_t best = 0;
    for (auto [position, element] : llvm::enumerate(row))
      if (IsBetter()(element, row[best]))
        best = position;
    store<int64_t>(call.getResult(), number, best);
  });
}

/// `<`, with NaN above everything else.
template <typename T>
static bool isOrdered(T lhs, T rhs) {
  return lhs < rhs || (!std::isnan(lhs) && std::isnan(rhs));
}

static void runTopK(TopKOp op, KernelCall &call) {
  ArrayRef<int64_t> shape = call.getResult().getShape();
  int64_t k = shape[op.getAxis()];
  bool largest = op.getLargest(), tiesToLast = op.getTiesToLast();
  SmallVector<int64_t> permutation = moveLast(op.getAxis(), shape.size());
  auto rows = llvm::map_to_vector<2>(call.results, [&](const Tensor &result) {
    return Tensor(result.getElementType(), applyPermutation(shape, permutation));
  });
  forEachRow(call.tensors[0], op.getAxis(), [&]<typename T>(int64_t number, ArrayRef<T> row) {
    SmallVector<int64_t> order = getAxisRange(0, row.size());
    std::partial_sort(order.begin(), order.begin() + k, order.end(), [&](int64_t a, int64_t b) {
      if (isOrdered(row[a], row[b]))
        return !largest;
      if (isOrdered(row[b], row[a]))
        return largest;
      return tiesToLast ? a > b : a < b;
    });
    order.truncate(k);
    store<int64_t>(rows[0], number * k, order);
    store<T>(rows[1], number * k, llvm::map_to_vector(order, [&](int64_t i) { return row[i]; }));
  });
  for (auto [source, result] : llvm::zip_equal(rows, call.results))
    copyElements(source, View(result).transpose(permutation));
}

static void runDot(DotOp op, KernelCall &call) {
  Tensor lhs = widen(call.tensors[0]), rhs = widen(call.tensors[1]);
  const Tensor &result = call.getResult();
  int64_t batch = op.getBatch(), contract = op.getContract();
  auto count = [](ArrayRef<int64_t> shape) { return ShapedType::getNumElements(shape); };
  MatrixProduct product{.rows = count(lhs.getShape().drop_front(batch).drop_back(contract)),
                        .depth = count(lhs.getShape().take_back(contract)),
                        .columns = count(rhs.getShape().drop_front(batch + contract))};
  Tensor sums = makeWideSplat(result.getElementType(), result.getShape(), 0);
  for (int64_t matrix : llvm::seq(count(lhs.getShape().take_front(batch))))
    product.accumulate(lhs, matrix, rhs, matrix, sums, matrix);
  convert(sums, result);
}

void ng::addReductionKernels(KernelTable &table) {
  table.addShared<SumOp, ProductOp, MaxOp, MinOp, AllOp, AnyOp>(runReduction);
  table.add(runArgReduction<ArgMaxOp, std::greater<>>);
  table.add(runArgReduction<ArgMinOp, std::less<>>);
  table.add(runTopK);
  table.add(runDot);
}
