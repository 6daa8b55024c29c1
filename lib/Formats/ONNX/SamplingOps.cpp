//===- SamplingOps.cpp - Ops that read images at computed points ----------===//

#include "Interpolation.h"
#include "OpTable.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
/// One neighbour of each point: its position, and its weight.
struct Tap {
  Value positions, weights;
};
using Taps = SmallVector<Tap>;
} // namespace

/// The neighbours along an axis of `size`. Without a `border`, what lies outside counts as 0.
static Taps getTaps(OpEmitter &b, Value coordinates, AffineExpr size, Interpolation kind,
                    std::optional<BorderMode> border) {
  constexpr double kCubicParameter = -0.75;
  Taps taps;
  auto add = [&](Value positions, Value weights) {
    positions = b.convert(positions, b.getI64Type());
    if (!border)
      weights = apply<SelectOp>(b, apply<NotOp>(b, isOutside(b, positions, size)), weights, 0);
    taps.push_back({foldPositions(b, positions, size, border.value_or(BorderMode::Edge)), weights});
  };
  if (kind == Interpolation::Nearest) {
    add(apply<RoundOp>(b, coordinates), b.splatLike(coordinates, 1));
    return taps;
  }
  Value base = apply<FloorOp>(b, coordinates), fraction = apply<SubtractOp>(b, coordinates, base);
  for (int64_t offset : llvm::seq_inclusive(1 - getRadius(kind), getRadius(kind)))
    add(apply<AddOp>(b, base, offset),
        getKernelWeights(b, kind, apply<SubtractOp>(b, fraction, offset), kCubicParameter));
  return taps;
}

/// Reads `images`, `[N, C, ...]`, at points that each have the number of an image and taps along
/// each axis. Gives a weighted term, with the channels last, for each combination of taps.
static Values sampleImages(OpEmitter &b, Value images, Value numbers, ArrayRef<Taps> axes) {
  // The number of terms is exponential in the rank.
  constexpr size_t kMaxTermCount = 256;
  Taps corners{{numbers, b.splat({}, getElementType(images), 1)}};
  for (auto [taps, size] : llvm::zip_equal(axes, getSpatialShape(b, images))) {
    require(corners.size() * taps.size() <= kMaxTermCount, "the input has too many axes");
    for (const Tap &corner : std::exchange(corners, {})) {
      Value start = apply<MultiplyOp>(b, corner.positions, b.fromSize(size, b.getI64Type()));
      for (const Tap &tap : taps)
        corners.push_back({apply<AddOp>(b, start, tap.positions),
                           apply<MultiplyOp>(b, corner.weights, tap.weights)});
    }
  }
  // With the channels last, each tap reads a contiguous row.
  Value rows = b.flatten(b.transpose(b.flatten(images, 2, getRank(images)), {0, 2, 1}), 0, 2);
  return llvm::map_to_vector(corners, [&](const Tap &corner) {
    return apply<MultiplyOp>(b, b.make<GatherOp>(rows, corner.positions, 0),
                             b.unsqueeze(corner.weights, getRank(corner.weights)));
  });
}

template <typename Op>
static Value combineAll(OpEmitter &b, ArrayRef<Value> terms) {
  Value result = terms.front();
  for (Value term : terms.drop_front())
    result = apply<Op>(b, result, term);
  return result;
}

static Value moveChannelsFirst(OpEmitter &b, Value x) {
  SmallVector<int64_t> order = getAxisRange(0, getRank(x));
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return b.transpose(x, order);
}

//===----------------------------------------------------------------------===//
// Grids, whose coordinates run from -1 to 1 and list the last axis first
//===----------------------------------------------------------------------===//

static Value importGridSample(OpEmitter &b, Node &node) {
  Value input = node.getInput(0, /*minRank=*/3);
  Value x = isFloat(input) ? widen(b, input) : b.convert(input, b.getF64Type());
  Value grid = b.convert(node.getInput(1), getElementType(x));
  SymbolicShape sizes = getSpatialShape(b, x), points = b.getShape(grid);
  requireCount(points, getRank(x), "the grid's shape");
  b.checkEqual(points.pop_back_val(), b.getSize(sizes.size()),
               "the grid has {} coordinates for {} axes");
  b.checkEqual(points.front(), b.getShape(x).front(), "there are {} grids for {} images");

  int64_t alignsCorners = node.getInt("align_corners") != 0;
  StringRef padding = node.getString("padding_mode");
  std::optional<BorderMode> border;
  if (padding == "reflection")
    border = alignsCorners ? BorderMode::Reflect : BorderMode::Symmetric;
  else if (padding == "border")
    border = BorderMode::Edge;
  else
    require(padding == "zeros", "'{0}' is not a padding_mode", padding);

  SmallVector<Taps> axes;
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    Value shifted = apply<AddOp>(b, b.pick(grid, points.size(), sizes.size() - 1 - axis), 1);
    Value doubled =
        apply<MultiplyOp>(b, shifted, b.fromSize(size - alignsCorners, getElementType(x)));
    Value coordinates = apply<MultiplyOp>(b, apply<AddOp>(b, doubled, alignsCorners - 1), 0.5);
    axes.push_back(
        getTaps(b, coordinates, size, parseInterpolation(node.getString("mode")), border));
  }
  Value y = combineAll<AddOp>(b, sampleImages(b, x, b.getPositions(points, 0), axes));
  return b.convert(moveChannelsFirst(b, y), getElementType(input));
}

static Value importAffineGrid(OpEmitter &b, Node &node) {
  Value theta = widen(b, node.getInput(0));
  Type type = getElementType(theta);
  SymbolicShape shape = node.getSizes("size", 1);
  require(shape.size() >= 3, "size needs a batch, channels and at least one more axis");
  shape.erase(shape.begin(), shape.begin() + 2);
  requireCount(b.getShape(theta), 3, "the shape of theta");
  int64_t alignsCorners = node.getInt("align_corners") != 0;

  Values coordinates;
  for (int64_t axis : llvm::reverse(llvm::seq<int64_t>(shape.size()))) {
    Value doubled = apply<MultiplyOp>(b, b.iota(shape, axis, type), 2);
    Value span = b.fromSize(b.max(shape[axis] - alignsCorners, b.getSize(1)), type);
    coordinates.push_back(apply<SubtractOp>(
        b, apply<DivideOp>(b, apply<AddOp>(b, doubled, 1 - alignsCorners), span), 1));
  }
  coordinates.push_back(b.splat(shape, type, 1));
  for (Value &coordinate : coordinates)
    coordinate = b.unsqueeze(coordinate, 0);
  Value grid = b.make<DotOp>(theta, b.concat(coordinates, 0));
  SmallVector<int64_t> order = getAxisRange(0, getRank(grid));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return b.convert(b.transpose(grid, order), getElementType(node.getInput(0)));
}

//===----------------------------------------------------------------------===//
// RoiAlign
//===----------------------------------------------------------------------===//

namespace {
/// The points of all regions along one axis. The tensors broadcast to `[region, row, column,
/// sample row, sample column]`.
struct RegionAxis {
  Taps taps;
  /// How many samples each bin of the region has, and whether a sample is one of those.
  Value sampleCounts, isUsed;
};
} // namespace

static RegionAxis sampleRegionAxis(OpEmitter &b, Node &node, Value regions, int64_t axis) {
  Type type = getElementType(regions);
  StringRef mode = node.getString("coordinate_transformation_mode");
  require(llvm::is_contained({"", "half_pixel", "output_half_pixel"}, mode),
          "'{0}' is not a coordinate mode", mode);
  // A region lists x before y.
  auto getBound = [&](int64_t position) {
    Value bounds = b.unsqueeze(b.pick(regions, 1, position - axis), {1, 2, 3, 4});
    return apply<MultiplyOp>(b, bounds, node.getFloat("spatial_scale"));
  };
  Value start = getBound(1), extent = apply<SubtractOp>(b, getBound(3), start);
  if (mode == "half_pixel")
    start = apply<SubtractOp>(b, start, 0.5);
  else
    extent = apply<MaximumOp>(b, extent, 1);
  int64_t binCount = node.getCount(axis == 0 ? "output_height" : "output_width");
  Value bin = apply<DivideOp>(b, extent, binCount);

  // Without a ratio each region has its own count, and all take as many samples as the largest.
  int64_t ratio = node.getInt("sampling_ratio");
  Value counts = ratio > 0 ? b.splat({}, type, ratio) : apply<CeilingOp>(b, bin);
  Value most = apply<MaximumOp>(b, b.make<MaxOp>(counts, getAxisRange(0, getRank(counts))), 1);
  auto getSteps = [&](AffineExpr count, int64_t position) {
    SymbolicShape shape(5, b.getSize(1));
    shape[position] = count;
    return b.iota(shape, position, type);
  };
  Value samples = getSteps(b.readSize(most, "the number of samples"), 3 + axis);
  Value fractions =
      apply<DivideOp>(b, apply<AddOp>(b, samples, 0.5), apply<MaximumOp>(b, counts, 1));
  Value steps = apply<AddOp>(b, getSteps(b.getSize(binCount), 1 + axis), fractions);
  Value coordinates = apply<AddOp>(b, start, apply<MultiplyOp>(b, steps, bin));

  AffineExpr size = b.getShape(node.getInput(0))[2 + axis];
  Value clamped = apply<MinimumOp>(b, apply<ReluOp>(b, coordinates), b.fromSize(size - 1, type));
  RegionAxis result{getTaps(b, clamped, size, Interpolation::Linear, BorderMode::Edge), counts,
                    apply<LessOp>(b, samples, counts)};
  // The edges extend by one element.
  Value isNear = apply<AndOp>(b, apply<GreaterEqOp>(b, coordinates, -1),
                              apply<LessEqOp>(b, coordinates, b.fromSize(size, type)));
  for (Tap &tap : result.taps)
    tap.weights = apply<SelectOp>(b, apply<AndOp>(b, isNear, result.isUsed), tap.weights, 0);
  return result;
}

static Value importRoiAlign(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0)), regions = widen(b, node.getInput(1));
  requireCount(b.getShape(x), 4, "the input's shape");
  requireCount(b.getShape(regions), 2, "the shape of the regions");
  RegionAxis rows = sampleRegionAxis(b, node, regions, 0);
  RegionAxis columns = sampleRegionAxis(b, node, regions, 1);
  SymbolicShape perRegion(5, b.getSize(1));
  perRegion.front() = b.getShape(regions).front();
  Value numbers = b.convert(b.reshape(node.getInput(2), perRegion), b.getI64Type());
  Values terms = sampleImages(b, x, numbers, {rows.taps, columns.taps});

  SmallVector<int64_t> sampleAxes{3, 4};
  StringRef mode = node.getString("mode");
  Value y;
  if (mode == "avg") {
    Value counts = apply<MultiplyOp>(b, rows.sampleCounts, columns.sampleCounts);
    counts = apply<MaximumOp>(b, getRank(counts) == 0 ? counts : b.pick(counts, 4, 0), 1);
    y = apply<DivideOp>(b, b.make<SumOp>(combineAll<AddOp>(b, terms), sampleAxes), counts);
  } else {
    // ONNX takes the greatest weighted neighbour, and not the greatest interpolated value.
    require(mode == "max", "'{0}' is not a mode", mode);
    Value isUsed = b.unsqueeze(apply<AndOp>(b, rows.isUsed, columns.isUsed), 5);
    y = apply<SelectOp>(b, isUsed, combineAll<MaximumOp>(b, terms), -INFINITY);
    y = apply<SelectOp>(b, b.make<AnyOp>(isUsed, sampleAxes), b.make<MaxOp>(y, sampleAxes), 0);
  }
  return b.convert(moveChannelsFirst(b, y), getElementType(node.getInput(0)));
}

//===----------------------------------------------------------------------===//
// DeformConv
//===----------------------------------------------------------------------===//

static Value importDeformConv(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0, /*minRank=*/3));
  Value filters = widen(b, node.getInput(1, /*minRank=*/3));
  Window window = readWindow(node, getSpatialShape(b, x), getSpatialShape(b, filters));
  Values positions = getCoveredPositions(b, window);
  AffineExpr batch = b.getShape(x)[0], channels = b.getShape(x)[1];
  AffineExpr filterCount = b.getShape(filters)[0];
  AffineExpr tapCount = b.getShape(positions.front())[0],
             pointCount = b.getShape(positions.front())[1];

  // Each group of channels that shares its offsets is an image of its own.
  int64_t offsetGroups = node.getCount("offset_group");
  SymbolicShape shape = b.getShape(x), points{batch * offsetGroups, tapCount, pointCount};
  std::tie(shape[0], shape[1]) = std::pair(points[0], channels.floorDiv(offsetGroups));
  Value offsets = b.reshape(widen(b, node.getInput(2)),
                            {points[0], tapCount, b.getSize(window.size()), pointCount});
  SmallVector<Taps> axes;
  for (auto [number, axis] : llvm::enumerate(window)) {
    Value coordinates = apply<AddOp>(b, b.pick(offsets, 2, number),
                                     b.convert(positions[number], getElementType(x)));
    axes.push_back(getTaps(b, coordinates, axis.inputSize, Interpolation::Linear, std::nullopt));
  }
  if (Value mask = node.getOptionalInput(4))
    for (Tap &tap : axes.front())
      tap.weights = apply<MultiplyOp>(b, tap.weights, b.reshape(widen(b, mask), points));
  Value patches = moveChannelsFirst(
      b,
      combineAll<AddOp>(b, sampleImages(b, b.reshape(x, shape), b.getPositions(points, 0), axes)));

  AffineExpr groups = b.getSize(node.getCount("group")),
             depth = channels.floorDiv(groups) * tapCount;
  Value y = multiplyMatrices(b, b.reshape(filters, {groups, filterCount.floorDiv(groups), depth}),
                             b.reshape(patches, {batch, groups, depth, pointCount}));
  shape = {batch, filterCount};
  for (const SpatialAxis &axis : window)
    shape.push_back(axis.getOutputSize());
  y = b.convert(b.reshape(y, shape), getElementType(node.getInput(0)));
  return addChannelBias(b, y, node.getOptionalInput(3));
}

ArrayRef<OpEntry> onnx_import::getSamplingOps() {
  static constexpr OpEntry ops[] = {
      {"AffineGrid", importAffineGrid},
      {"DeformConv", importDeformConv},
      {"GridSample", importGridSample},
      {"RoiAlign", importRoiAlign},
  };
  return ops;
}
