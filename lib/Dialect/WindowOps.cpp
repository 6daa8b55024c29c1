//===- WindowOps.cpp - Convolution and pooling ----------------------------===//

#include "WindowShapes.h"

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// The distance from the first to the last of `size` elements that lie `spacing` apart, plus one.
template <typename Size>
static Size getSpan(Size size, int64_t spacing) {
  return (size - 1) * spacing + 1;
}

/// The number of positions that a window takes along each axis.
static std::optional<SymbolicShape> slideWindow(ArrayRef<AffineExpr> data,
                                                ArrayRef<AffineExpr> sizes, WindowAttr window,
                                                ShapeRules &rules) {
  if (!window.hasRank(data.size())) {
    (void)rules.fail("each list of the window must have " + Twine(data.size()) + " entries");
    return std::nullopt;
  }
  SymbolicShape positions;
  for (auto [size, extent, axis] : llvm::zip_equal(data, sizes, window.getAxes(data.size()))) {
    if (failed(rules.checkList("stride, dilation and data dilation",
                               {axis.stride, axis.dilation, axis.dataDilation}, 3, 1)) ||
        failed(rules.checkList("padding", {axis.padBelow, axis.padAbove}, 2, INT64_MIN)))
      return std::nullopt;
    AffineExpr padded = getSpan(size, axis.dataDilation) + (axis.padBelow + axis.padAbove);
    AffineExpr span = getSpan(extent, axis.dilation);
    // An axis that the window passes through unchanged may be empty.
    if (extent == 1 && axis == WindowAxis()) {
      positions.push_back(size);
      continue;
    }
    rules.requireAtMost(rules.getSize(1), extent, "a window needs a size of at least {}, not {}");
    rules.requireAtMost(span, padded, "a window that spans {} does not fit in a padded size of {}");
    positions.push_back((padded - span).floorDiv(axis.stride) + 1);
  }
  return positions;
}

/// The result of a convolution whose channels are first.
static std::optional<SymbolicShape> convolveShapes(ArrayRef<AffineExpr> input,
                                                   ArrayRef<AffineExpr> filters, WindowAttr window,
                                                   int64_t groups, ShapeRules &rules) {
  if (input.size() < 3) {
    (void)rules.fail("needs operands of rank 3 or more, not " + Twine(input.size()));
    return std::nullopt;
  }
  if (failed(rules.checkList("groups", groups, 1, 1)))
    return std::nullopt;
  rules.merge(input[1], filters[1] * groups, "the input has {} channels, but the filters take {}");
  rules.merge(filters[0], filters[0].floorDiv(groups) * groups,
              "{} filters do not divide into " + Twine(groups) + " groups, as {} would");
  std::optional<SymbolicShape> shape =
      slideWindow(input.drop_front(2), filters.drop_front(2), window, rules);
  if (shape)
    shape->insert(shape->begin(), {input[0], filters[0]});
  return shape;
}

std::optional<SymbolicShape> ng::getConvolutionShape(Value input, Value filters, WindowAttr window,
                                                     int64_t groups, bool channelsLast,
                                                     ShapeRules &rules) {
  std::optional<int64_t> rank = getKnownRank(input) ? getKnownRank(input) : getKnownRank(filters);
  if (!rank)
    return std::nullopt;
  SymbolicShape data = rules.getShape(input, *rank, "input");
  if (channelsLast && rank > 1)
    std::rotate(data.begin() + 1, data.end() - 1, data.end());
  std::optional<SymbolicShape> shape =
      convolveShapes(data, rules.getShape(filters, *rank, "filters"), window, groups, rules);
  if (channelsLast && shape)
    std::rotate(shape->begin() + 1, shape->begin() + 2, shape->end());
  return shape;
}

LogicalResult ConvolutionOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return rules.addResult(getConvolutionShape(op.getInput(), op.getFilters(), op.getWindow(),
                                             op.getGroups(), op.getChannelsLast(), rules),
                         rules.getElementType(op.getOperands()));
}

static std::optional<SymbolicShape> poolShape(ArrayRef<AffineExpr> input, ArrayRef<int64_t> sizes,
                                              WindowAttr window, ShapeRules &rules) {
  if (failed(rules.checkList("sizes", sizes, input.size(), 1)))
    return std::nullopt;
  if (window.hasRank(sizes.size()))
    for (const WindowAxis &axis : window.getAxes(sizes.size()))
      if (axis.dataDilation != 1 || axis.padBelow < 0 || axis.padAbove < 0)
        (void)rules.fail("a pool has no data dilation and no negative padding");
  return slideWindow(input, rules.getSizes("sizes", sizes), window, rules);
}

static SymbolicShape getPoolInputShape(Value input, ArrayRef<int64_t> sizes, ShapeRules &rules) {
  return rules.getShape(input, getKnownRank(input).value_or(sizes.size()), "input");
}

LogicalResult ng::inferPool(Value input, ArrayRef<int64_t> sizes, WindowAttr window,
                            ShapeRules &rules) {
  return rules.addResult(poolShape(getPoolInputShape(input, sizes, rules), sizes, window, rules),
                         getElementType(input));
}

/// The rules of a gradient with `shape`, whose forward op gives `forwardResult`.
static LogicalResult inferGradient(SymbolicShape shape, std::optional<SymbolicShape> forwardResult,
                                   Value delta, ValueRange tensors, ShapeRules &rules) {
  if (forwardResult)
    rules.requireShape(delta, *forwardResult, "delta");
  return rules.addResult(shape, rules.getElementType(tensors));
}

void ConvolutionBackpropDataOp::build(OpBuilder &builder, OperationState &state, Value filters,
                                      Value delta, ArrayRef<OpFoldResult> shape, WindowAttr window,
                                      int64_t groups) {
  auto [constants, values] = decomposeMixedValues(shape);
  build(builder, state, filters, delta, values, constants, window, groups);
}

LogicalResult ConvolutionBackpropDataOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape input = rules.getSizes("shape", op.getStaticShape(), op.getDynamicShape());
  SymbolicShape filters = rules.getShape(op.getFilters(), input.size(), "filters");
  if (getKnownRank(op.getFilters()) && !getTensorType(op.getFilters()).hasStaticShape())
    return rules.fail("the filters must have a static shape");
  return inferGradient(input, convolveShapes(input, filters, op.getWindow(), op.getGroups(), rules),
                       op.getDelta(), {op.getFilters(), op.getDelta()}, rules);
}

LogicalResult ConvolutionBackpropFiltersOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape filters = rules.getSizes("filters_shape", op.getFiltersShape());
  SymbolicShape input = rules.getShape(op.getInput(), filters.size(), "input");
  return inferGradient(filters, convolveShapes(input, filters, op.getWindow(), 1, rules),
                       op.getDelta(), op.getOperands(), rules);
}

LogicalResult MaxPoolBackpropOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape input = getPoolInputShape(op.getInput(), op.getSizes(), rules);
  return inferGradient(input, poolShape(input, op.getSizes(), op.getWindow(), rules), op.getDelta(),
                       op.getOperands(), rules);
}

LogicalResult AvgPoolBackpropOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape input = rules.getSizes("input_shape", op.getInputShape());
  return inferGradient(input, poolShape(input, op.getSizes(), op.getWindow(), rules), op.getDelta(),
                       op.getOperands(), rules);
}

//===----------------------------------------------------------------------===//
// Decompositions
//===----------------------------------------------------------------------===//

/// How many elements each window of an average pool counts, in the shape and type of `like`.
static Value countPooledElements(GraphBuilder &b, ArrayRef<OpFoldResult> inputShape,
                                 ArrayRef<int64_t> sizes, WindowAttr window, bool includePadding,
                                 Value like) {
  // Only padded axes vary, so count along those alone.
  SmallVector<int64_t> paddedAxes, paddedSizes;
  SmallVector<WindowAxis> movement;
  Sizes shape;
  double factor = 1;
  for (auto [index, axis] : llvm::enumerate(window.getAxes(sizes.size()))) {
    if (includePadding || (axis.padBelow == 0 && axis.padAbove == 0)) {
      factor *= sizes[index];
      continue;
    }
    paddedAxes.push_back(index);
    paddedSizes.push_back(sizes[index]);
    movement.push_back(axis);
    shape.push_back(inputShape[index]);
  }
  if (paddedAxes.empty())
    return b.splatLike(like, factor);
  Value counts = b.make<SumPoolOp>(b.splat(shape, getElementType(like), factor), paddedSizes,
                                   WindowAttr::get(b.getContext(), movement));
  return b.spread(counts, like, paddedAxes);
}

/// Widens narrow integers, whose sums and counts would wrap.
static Value widenIntegers(GraphBuilder &b, Value tensor) {
  auto type = dyn_cast<IntegerType>(getElementType(tensor));
  return type && type.getWidth() < 64 ? b.convert(tensor, b.getI64Type()) : tensor;
}

SmallVector<Value> AvgPoolOp::expand(GraphBuilder &b) {
  Value sums = b.make<SumPoolOp>(widenIntegers(b, getInput()), getSizes(), getWindow());
  return {b.divide(sums, countPooledElements(b, b.getSizes(getInput()), getSizes(), getWindow(),
                                             getIncludePadding(), sums))};
}

SmallVector<Value> AvgPoolBackpropOp::expand(GraphBuilder &b) {
  Value delta = widenIntegers(b, getDelta());
  Value shares = b.divide(delta, countPooledElements(b, b.getSizes(getInputShape()), getSizes(),
                                                     getWindow(), getIncludePadding(), delta));
  // Spread the shares out by the stride. An element then gets those under a window that ends on it.
  SmallVector<int64_t> below, above, interior;
  SmallVector<WindowAxis> movement;
  for (auto [inputSize, size, axis] :
       llvm::zip_equal(getInputShape(), getSizes(), getWindow().getAxes(getSizes().size()))) {
    int64_t span = getSpan(size, axis.dilation);
    int64_t unused = (inputSize + axis.padBelow + axis.padAbove - span) % axis.stride;
    below.push_back(span - 1 - axis.padBelow);
    above.push_back(span - 1 - axis.padAbove + unused);
    interior.push_back(axis.stride - 1);
    movement.push_back({.dilation = axis.dilation});
  }
  Value spaced = b.make<PadOp>(shares, b.scalar(getElementType(delta), 0), below, above, interior);
  return {b.make<SumPoolOp>(spaced, getSizes(), WindowAttr::get(getContext(), movement))};
}

SmallVector<Value> MaxPoolBackpropOp::expand(GraphBuilder &b) {
  Value input = getInput(), delta = getDelta();
  Type type = getElementType(input);
  int64_t rank = getRank(input);
  SmallVector<WindowAxis> axes = getWindow().getAxes(rank);
  auto getList = [&](int64_t WindowAxis::*field) {
    return llvm::map_to_vector(axes, [&](const WindowAxis &axis) { return axis.*field; });
  };
  SmallVector<int64_t> below = getList(&WindowAxis::padBelow);
  SmallVector<int64_t> strides = getList(&WindowAxis::stride);
  auto pad = [&](Value tensor) {
    return b.make<PadOp>(tensor, b.scalar(getElementType(tensor), 0), below,
                         getList(&WindowAxis::padAbove), SmallVector<int64_t>(rank, 0));
  };
  Value padded = pad(input), isReal = pad(b.splat(b.getSizes(input), b.getI1Type(), 1));
  Value maxima = b.make<MaxPoolOp>(input, getSizes(), getWindow());
  Sizes positions = b.getSizes(delta);

  // Visit one element of every window at a time. A window's delta goes to the first that matches.
  SmallVector<int64_t> steps = computeStrides(getSizes());
  auto visit = [&](OpBuilder &builder, Location loc, Value element, ValueRange carried) {
    GraphBuilder b(loc, builder);
    Sizes offsets;
    for (auto [step, size, axis] : llvm::zip_equal(steps, getSizes(), axes))
      offsets.push_back(
          b.computeSize(b.getAffineSymbolExpr(0).floorDiv(step) % size * axis.dilation, {element}));
    auto slice = [&](Value tensor) { return b.make<SliceOp>(tensor, offsets, positions, strides); };
    Value gradient = carried[0], unspent = carried[1];
    Value isMaximum = b.make<AndOp>(b.make<EqualOp>(slice(padded), maxima), slice(isReal));
    Value zero = b.splat(positions, type, 0);
    Value sum = b.add(slice(gradient), b.make<SelectOp>(isMaximum, unspent, zero));
    Value updated = b.make<ReplaceSliceOp>(gradient, sum, offsets, strides);
    scf::YieldOp::create(b, ValueRange{updated, b.castTo(b.make<SelectOp>(isMaximum, zero, unspent),
                                                         unspent.getType())});
  };
  auto index = [&](int64_t value) { return b.asValue(b.getIndexAttr(value)); };
  auto loop = scf::ForOp::create(b, index(0), index(computeProduct(getSizes())), index(1),
                                 ValueRange{b.splatLike(padded, 0), delta}, visit);
  return {b.make<SliceOp>(loop.getResult(0), b.getSizes(below), b.getSizes(input),
                          SmallVector<int64_t>(rank, 1))};
}

static Value swapLeadingAxes(GraphBuilder &b, Value tensor) {
  SmallVector<int64_t> permutation = getAxisRange(0, getRank(tensor));
  std::swap(permutation[0], permutation[1]);
  return b.transpose(tensor, permutation);
}

/// Takes `shape` from the start of each axis.
static Value cropTo(GraphBuilder &b, Value tensor, ArrayRef<OpFoldResult> shape) {
  return b.make<SliceOp>(tensor, Sizes(shape.size(), b.getIndexAttr(0)), shape,
                         SmallVector<int64_t>(shape.size(), 1));
}

SmallVector<Value> ConvolutionBackpropDataOp::expand(GraphBuilder &b) {
  Sizes resultShape = getMixedValues(getStaticShape(), getDynamicShape(), b);
  // No window fits an empty axis.
  if (llvm::is_contained(getStaticShape(), 0))
    return {b.splat(resultShape, getElementType(getDelta()), 0)};

  // Flip the filters in space, and exchange their input and output channels within each group.
  ArrayRef<int64_t> shape = getTensorType(getFilters()).getShape();
  int64_t rank = shape.size(), groups = getGroups();
  auto reshapeChannels = [&](Value filters, SmallVector<int64_t> channels) {
    llvm::append_range(channels, shape.drop_front(2));
    return b.reshape(filters, b.getSizes(channels));
  };
  Value filters = b.make<ReverseOp>(getFilters(), getAxisRange(2, rank));
  if (groups == 1) {
    filters = swapLeadingAxes(b, filters);
  } else {
    SmallVector<int64_t> permutation = getAxisRange(0, rank + 1);
    std::swap(permutation[1], permutation[2]);
    filters = reshapeChannels(filters, {groups, shape[0] / groups, shape[1]});
    filters = b.transpose(filters, permutation);
    filters = reshapeChannels(filters, {groups * shape[1], shape[0] / groups});
  }

  SmallVector<WindowAxis> axes = getWindow().getAxes(rank - 2);
  for (auto [axis, size, extent] :
       llvm::zip_equal(axes, getStaticShape().drop_front(2), shape.drop_front(2))) {
    int64_t span = getSpan(extent, axis.dilation);
    // What the last window leaves over. For a dynamic size, allow for the most and crop afterwards.
    int64_t unused = axis.stride - 1;
    if (ShapedType::isStatic(size))
      unused =
          (getSpan(size, axis.dataDilation) + axis.padBelow + axis.padAbove - span) % axis.stride;
    axis = {.stride = axis.dataDilation,
            .dilation = axis.dilation,
            .dataDilation = axis.stride,
            .padBelow = span - 1 - axis.padBelow,
            .padAbove = span - 1 - axis.padAbove + unused};
  }
  Value result =
      b.make<ConvolutionOp>(getDelta(), filters, WindowAttr::get(getContext(), axes), groups);
  return {cropTo(b, result, resultShape)};
}

SmallVector<Value> ConvolutionBackpropFiltersOp::expand(GraphBuilder &b) {
  SmallVector<WindowAxis> axes = getWindow().getAxes(getFiltersShape().size() - 2);
  for (WindowAxis &axis : axes)
    std::swap(axis.stride, axis.dilation);
  Value result =
      b.make<ConvolutionOp>(swapLeadingAxes(b, getInput()), swapLeadingAxes(b, getDelta()),
                            WindowAttr::get(getContext(), axes));
  // What the last forward window left over can give positions beyond the filters.
  return {cropTo(b, swapLeadingAxes(b, result), b.getSizes(getFiltersShape()))};
}
