//===- ReductionOps.cpp - Ops that combine or rank elements ---------------===//

#include "ControlFlow.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

using Axes = ArrayRef<int64_t>;
/// Combines the elements along some axes, which it removes.
using Reducer = Value(OpEmitter &, Value, Axes);

template <typename Op>
static Value reduce(OpEmitter &b, Value x, Axes axes) {
  return b.make<Op>(x, axes);
}

template <typename NumberOp, typename BooleanOp>
static Value findExtreme(OpEmitter &b, Value x, Axes axes) {
  return getElementType(x).isInteger(1) ? b.make<BooleanOp>(x, axes) : b.make<NumberOp>(x, axes);
}

Value onnx_import::mean(OpEmitter &b, Value tensor, Axes axes) {
  SymbolicShape shape = b.getShape(tensor);
  AffineExpr count = b.getSize(1);
  for (int64_t axis : axes)
    count = count * shape[axis];
  return apply<DivideOp>(b, b.make<SumOp>(tensor, axes), b.fromSize(count, getElementType(tensor)));
}

Value onnx_import::norm(OpEmitter &b, Value tensor, int64_t p, function_ref<Value(Value)> sum) {
  if (p == 1)
    return sum(apply<AbsOp>(b, tensor));
  if (p == 2)
    return apply<SqrtOp>(b, sum(apply<MultiplyOp>(b, tensor, tensor)));
  return apply<PowerOp>(b, sum(apply<PowerOp>(b, apply<AbsOp>(b, tensor), p)), 1.0 / p);
}

Value onnx_import::norm(OpEmitter &b, Value tensor, Axes axes, int64_t p) {
  return norm(b, tensor, p, [&](Value terms) { return b.make<SumOp>(terms, axes); });
}

template <int p>
static Value getNorm(OpEmitter &b, Value x, Axes axes) {
  return norm(b, x, axes, p);
}

static Value sumSquares(OpEmitter &b, Value x, Axes axes) {
  return b.make<SumOp>(apply<MultiplyOp>(b, x, x), axes);
}

static Value logSum(OpEmitter &b, Value x, Axes axes) {
  return apply<LogOp>(b, b.make<SumOp>(x, axes));
}

static Value logSumExp(OpEmitter &b, Value x, Axes axes) {
  // Shifting by the maximum avoids overflow, but an infinite shift would give NaN.
  Value shift = b.make<MaxOp>(x, axes);
  shift = apply<SelectOp>(b, apply<LessOp>(b, apply<AbsOp>(b, shift), INFINITY), shift, 0);
  Value powers = apply<ExpOp>(b, apply<SubtractOp>(b, x, b.unsqueeze(shift, axes)));
  return apply<AddOp>(b, apply<LogOp>(b, b.make<SumOp>(powers, axes)), shift);
}

static Value runReducer(OpEmitter &b, function_ref<Reducer> reducer, Value x, Axes axes,
                        bool keepAxes) {
  Value result = b.convert(reducer(b, widen(b, x), axes), getElementType(x));
  return keepAxes ? b.unsqueeze(result, axes) : result;
}

template <Reducer reducer>
static Value importReduce(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SmallVector<int64_t> axes = sortAxes(node.getInts("axes", 1), getRank(x));
  if (axes.empty() && !node.getInt("noop_with_empty_axes"))
    axes = getAxisRange(0, getRank(x));
  return runReducer(b, reducer, x, axes, node.getInt("keepdims"));
}

template <Reducer reducer>
static Value importGlobalPool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/2);
  return runReducer(b, reducer, x, getAxisRange(2, getRank(x)), /*keepAxes=*/true);
}

static Value importGlobalLpPool(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/2);
  auto reducer = [&](OpEmitter &, Value wide, Axes axes) {
    return norm(b, wide, axes, node.getCount("p"));
  };
  return runReducer(b, reducer, x, getAxisRange(2, getRank(x)), /*keepAxes=*/true);
}

template <typename Op>
static Value importArgReduce(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), position;
  int64_t axis = node.getAxis(getRank(x));
  Type i64 = b.getBuilder().getI64Type();
  if (node.getInt("select_last_index")) {
    Value fromEnd = b.make<Op>(b.make<ReverseOp>(x, ArrayRef(axis)), axis, i64);
    position = apply<SubtractOp>(b, b.fromSize(b.getShape(x)[axis] - 1, i64), fromEnd);
  } else {
    position = b.make<Op>(x, axis, i64);
  }
  return node.getInt("keepdims") ? b.unsqueeze(position, axis) : position;
}

static Values importTopK(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  int64_t axis = node.getAxis(getRank(x));
  AffineExpr k = node.getVersion() < 10 ? b.getSize(node.getInt("k"))
                                        : getOnly(b.readSizes(node.getInput(1), "K"), "K");
  bool largest = node.getVersion() < 11 || node.getInt("largest");
  auto takeFromTop = [&](int64_t count) -> Values {
    auto top = b.create<TopKOp>(x, axis, count, b.getBuilder().getI64Type(), largest,
                                /*ties_to_last=*/false);
    return {b.sliceAlong(top.getValues(), axis, b.getSize(0), k),
            b.sliceAlong(top.getIndices(), axis, b.getSize(0), k)};
  };
  // For a count of 0, ng sorts the whole axis, which serves any k. A bound on k saves most of that.
  std::optional<int64_t> bound = b.getUpperBound(k);
  if (getStaticSize(k) || bound.value_or(0) <= 0)
    return takeFromTop(getStaticSize(k).value_or(0));
  return buildBranch(
      b, b.isLess(b.getSize(*bound), b.getShape(x)[axis]), [&] { return takeFromTop(*bound); },
      [&] { return takeFromTop(0); });
}

template <Combiner combiner>
static Value importCumulation(OpEmitter &b, Node &node) {
  Value input = node.getInput(0);
  int64_t axis = normalizeAxis(getOnly(node.getInts("axis", 1), "axis"), getRank(input));
  Value x = b.flatten(b.flatten(widen(b, input), axis + 1, getRank(input)), 0, axis);
  auto orient = [&](Value sequences) {
    return node.getInt("reverse") ? b.make<ReverseOp>(sequences, ArrayRef<int64_t>{1}) : sequences;
  };
  x = b.make<CumulateOp>(orient(x), combiner);
  if (node.getInt("exclusive")) {
    Value identity = b.splat({}, getElementType(x), combiner == Combiner::Product);
    SmallVector<int64_t> below{0, 1, 0}, above{0, -1, 0}, interior(3, 0);
    x = b.make<PadOp>(x, identity, below, above, interior);
  }
  return b.convert(b.reshape(orient(x), b.getShape(input)), getElementType(input));
}

ArrayRef<OpEntry> onnx_import::getReductionOps() {
  static constexpr OpEntry ops[] = {
      {"ArgMax", importArgReduce<ArgMaxOp>},
      {"ArgMin", importArgReduce<ArgMinOp>},
      {"CumProd", importCumulation<Combiner::Product>},
      {"CumSum", importCumulation<Combiner::Sum>},
      {"GlobalAveragePool", importGlobalPool<mean>},
      {"GlobalLpPool", importGlobalLpPool},
      {"GlobalMaxPool", importGlobalPool<reduce<MaxOp>>},
      {"ReduceL1", importReduce<getNorm<1>>},
      {"ReduceL2", importReduce<getNorm<2>>},
      {"ReduceLogSum", importReduce<logSum>},
      {"ReduceLogSumExp", importReduce<logSumExp>},
      {"ReduceMax", importReduce<findExtreme<MaxOp, AnyOp>>},
      {"ReduceMean", importReduce<mean>},
      {"ReduceMin", importReduce<findExtreme<MinOp, AllOp>>},
      {"ReduceProd", importReduce<reduce<ProductOp>>},
      {"ReduceSum", importReduce<reduce<SumOp>>},
      {"ReduceSumSquare", importReduce<sumSquares>},
      {"TopK", importTopK},
  };
  return ops;
}
