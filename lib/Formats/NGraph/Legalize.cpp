//===- Legalize.cpp - Rewrites the ops that nGraph lacks into those it has -===//

#include "Writer.h"

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Interpreter/Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

// Each of these builds the value of its op's result, or returns null.

static Value expandIota(GraphBuilder &b, IotaOp op) {
  ArrayRef<int64_t> shape = op.getStaticShape();
  OwningOpRef<IotaOp> line =
      IotaOp::create(b, b.getSizes(shape[op.getAxis()]), 0, op.getElementType());
  FailureOr<SmallVector<ElementsAttr>> positions = evaluateOnConstants(*line, {});
  if (failed(positions))
    return nullptr;
  return b.broadcast(b.make<ConstantOp>(positions->front()), b.getSizes(shape),
                     getOtherAxes(shape.size(), op.getAxis()));
}

/// Flattens each group of axes to one, which is what BatchMatMul takes.
static Value expandDot(GraphBuilder &b, DotOp op) {
  ArrayRef<int64_t> lhs = op.getLhs().getType().getShape(), rhs = op.getRhs().getType().getShape();
  int64_t batch = op.getBatch(), contract = op.getContract();
  auto count = [](ArrayRef<int64_t> shape) { return ShapedType::getNumElements(shape); };
  auto flatten = [&](Value operand, ArrayRef<int64_t> rows, ArrayRef<int64_t> columns) {
    return b.reshape(operand,
                     b.getSizes({count(lhs.take_front(batch)), count(rows), count(columns)}));
  };
  Value left =
      flatten(op.getLhs(), lhs.drop_front(batch).drop_back(contract), lhs.take_back(contract));
  Value right = flatten(op.getRhs(), lhs.take_back(contract), rhs.drop_front(batch + contract));
  return b.reshape(b.make<DotOp>(left, right, /*contract=*/1, /*batch=*/1), b.getSizes(op));
}

static Value expandChannelsLast(GraphBuilder &b, ConvolutionOp op) {
  SmallVector<int64_t> channelsFirst = getAxisRange(0, getRank(op));
  std::rotate(channelsFirst.begin() + 1, channelsFirst.end() - 1, channelsFirst.end());
  Value result = b.make<ConvolutionOp>(b.transpose(op.getInput(), channelsFirst), op.getFilters(),
                                       op.getWindow(), op.getGroups());
  return b.transpose(result, invertPermutationVector(channelsFirst));
}

/// `list`, after entries for a batch and for channels of size 1.
static SmallVector<int64_t> withLeadingAxes(ArrayRef<int64_t> list) {
  SmallVector<int64_t> result{1, 1};
  llvm::append_range(result, list);
  return result;
}

static Value addLeadingAxes(GraphBuilder &b, Value tensor) {
  return b.reshape(tensor, b.getSizes(withLeadingAxes(getTensorType(tensor).getShape())));
}

/// A sum pool is a convolution with ones.
static Value expandSumPool(GraphBuilder &b, SumPoolOp op) {
  if (op.getSizes().empty())
    return op.getInput();
  Value ones = b.splat(b.getSizes(withLeadingAxes(op.getSizes())), getElementType(op), 1);
  Value sums = b.make<ConvolutionOp>(addLeadingAxes(b, op.getInput()), ones, op.getWindow());
  return b.reshape(sums, b.getSizes(op));
}

/// Makes all axes of a max pool or its gradient spatial.
template <typename Op>
static Value expandMaxPool(GraphBuilder &b, Op op) {
  if (op.getSizes().empty() || isSpatialPool(op.getSizes(), op.getWindow()))
    return nullptr;
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(op.getSizes().size());
  axes.insert(axes.begin(), 2, WindowAxis());
  typename Op::Properties properties;
  properties.setSizes(b.getDenseI64ArrayAttr(withLeadingAxes(op.getSizes())));
  properties.setWindow(WindowAttr::get(b.getContext(), axes));
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value operand) { return addLeadingAxes(b, operand); });
  return b.reshape(b.make<Op>(operands, properties), b.getSizes(op));
}

static Value expandStaticOp(GraphBuilder &b, Operation *op) {
  auto isStatic = [](Type type) {
    return isa<TensorType>(type) && cast<TensorType>(type).hasStaticShape();
  };
  if (!llvm::all_of(op->getOperandTypes(), isStatic) ||
      !llvm::all_of(op->getResultTypes(), isStatic))
    return nullptr;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tensor::EmptyOp empty) { return b.splatLike(empty, 0); })
      .Case([&](IotaOp iota) { return expandIota(b, iota); })
      .Case([&](DotOp dot) { return expandDot(b, dot); })
      .Case([&](ConvolutionOp convolution) { return expandChannelsLast(b, convolution); })
      .Case([&](SumPoolOp pool) { return expandSumPool(b, pool); })
      .Case<MaxPoolOp, MaxPoolBackpropOp>([&](auto pool) { return expandMaxPool(b, pool); })
      .Default(Value());
}

static bool takesSizes(Operation *op) {
  return op->getNumRegions() == 0 && llvm::any_of(op->getOperandTypes(), llvm::IsaPred<IndexType>);
}

static LogicalResult unroll(IRRewriter &rewriter, scf::ForOp loop) {
  constexpr uint64_t kMaxTripCount = 4096;
  std::optional<APInt> tripCount = loop.getStaticTripCount();
  std::optional<int64_t> start = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  if (!tripCount || !start || !step || tripCount->ugt(kMaxTripCount))
    return failure();
  GraphBuilder b(loop.getLoc(), loop);
  SmallVector<Value> carried = loop.getInitArgs();
  for (int64_t trip : llvm::seq<int64_t>(tripCount->getZExtValue())) {
    IRMapping values;
    IntegerAttr index = b.getIntegerAttr(loop.getInductionVar().getType(), *start + trip * *step);
    values.map(loop.getInductionVar(), b.make<arith::ConstantOp>(index));
    values.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, values);
    carried = llvm::map_to_vector(loop.getYieldedValues(),
                                  [&](Value value) { return values.lookupOrDefault(value); });
  }
  rewriter.replaceOp(loop, carried);
  return success();
}

/// Folds the sizes that are constants, as those in an unrolled loop are. Succeeds if `op` is gone.
static LogicalResult foldSizes(IRRewriter &rewriter, Operation *op) {
  SmallVector<Value> folded;
  rewriter.setInsertionPoint(op);
  if (!takesSizes(op) || failed(rewriter.tryFold(op, folded)) || folded.empty())
    return failure();
  rewriter.replaceOp(op, folded);
  return success();
}

/// Replaces `op` by ops that are nearer to nGraph's.
static LogicalResult expand(IRRewriter &rewriter, Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return unroll(rewriter, loop);
  GraphBuilder b(op->getLoc(), op);
  auto composite = dyn_cast<DecomposableOpInterface>(op);
  if (auto fusion = dyn_cast<FusionOp>(op)) {
    fusion.dissolve(rewriter);
  } else if (auto constant = dyn_cast<arith::ConstantOp>(op);
             constant && isa<DenseElementsAttr>(constant.getValue())) {
    rewriter.replaceOp(op, b.make<ConstantOp>(cast<ElementsAttr>(constant.getValue())));
  } else if (Value result = expandStaticOp(b, op)) {
    rewriter.replaceOp(op, result);
  } else if (composite && hasRankedOperands(op)) {
    decompose(rewriter, composite);
  } else {
    return failure();
  }
  return success();
}

/// Whether `op` is written, or can be left out. nGraph infers types, and so has no use for casts.
static bool isLegal(Operation *op) {
  if (isa<ConstantOp, tensor::CastOp, func::ReturnOp>(op) || getNodeForm(op))
    return true;
  // Any scalar that matters reaches an op that makes tensors, which is the better one to name.
  return op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static void legalizeOp(IRRewriter &rewriter, Operation *op, OperationName original) {
  if (succeeded(foldSizes(rewriter, op)) || isLegal(op))
    return;
  Block *block = op->getBlock();
  Operation *previous = op->getPrevNode(), *next = op->getNextNode();
  if (failed(expand(rewriter, op))) {
    InFlightDiagnostic error = emitError(op->getLoc())
                               << "nGraph's formats cannot express this '" << original << "'";
    if (op->getName() != original)
      error << ", which needs '" << op->getName() << "'";
    if (takesSizes(op))
      error << ", whose sizes are computed as the model runs";
    error << "; write .mlirbc instead";
    error.report();
    throw FormatError();
  }
  Block::iterator first = previous ? std::next(previous->getIterator()) : block->begin();
  for (Operation &added : llvm::make_early_inc_range(llvm::make_range(first, next->getIterator())))
    legalizeOp(rewriter, &added, original);
}

void ngraph::legalize(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    refuse("nGraph's formats cannot express branches between blocks");
  IRRewriter rewriter(function.getContext());
  for (Operation &op : llvm::make_early_inc_range(function.front()))
    reportAt(op.getLoc(), [&] { legalizeOp(rewriter, &op, op.getName()); });
}
