//===- ResizeOps.cpp - Resizing -------------------------------------------===//
//
// A resize works on one axis at a time, as a weighted sum of a few gathers. Positions and weights
// are ops on an iota, so they fold to constants where sizes are static.
//
//===----------------------------------------------------------------------===//

#include "Interpolation.h"
#include "OpTable.h"

#include "ngdialect/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
struct ResizedAxis {
  int64_t axis;
  AffineExpr inputSize, outputSize;
  /// The scale that the model gives, which need not be the ratio of the sizes. Null if it gives
  /// none.
  Value scale;
  /// The part of the axis that is cropped, as fractions. Null without cropping.
  Value start, end;
};

class Resizer {
public:
  Resizer(OpEmitter &b, Node &node);
  Value run();

private:
  SmallVector<ResizedAxis> readAxes();
  void readScales(Value scales, MutableArrayRef<ResizedAxis> axes);
  void readSizes(MutableArrayRef<ResizedAxis> axes);
  std::optional<double> getConstantScale(const ResizedAxis &resized);
  Value getScale(const ResizedAxis &resized);
  bool repeatsElements(const ResizedAxis &resized);
  Value getSourceCoordinates(const ResizedAxis &resized);
  Value getCroppedCoordinates(const ResizedAxis &resized, Value positions);
  Value getNearestPositions(const ResizedAxis &resized, Value coordinates);
  Value isInside(const ResizedAxis &resized, Value coordinates);
  Value sample(Value x, int64_t axis, Value positions);
  Value interpolate(Value x, const ResizedAxis &resized, Value coordinates);
  Value real(AffineExpr size) { return b.fromSize(size, b.getF64Type()); }

  OpEmitter &b;
  Node &node;
  Interpolation kind;
  /// Before opset 11, there is only what these defaults mean.
  bool isLegacy;
  StringRef coordinateMode = "asymmetric", nearestMode = "floor";
};
} // namespace

Resizer::Resizer(OpEmitter &b, Node &node)
    : b(b), node(node), kind(parseInterpolation(node.getString("mode"))),
      isLegacy(node.getVersion() < 11) {
  if (isLegacy)
    return;
  coordinateMode = node.getString("coordinate_transformation_mode");
  nearestMode = node.getString("nearest_mode");
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// floor(size * scale), exactly: a float is an integer over a power of two.
static AffineExpr scaleSize(AffineExpr size, double scale) {
  require(0x1p-16 <= scale && scale <= 0x1p16, "a scale cannot be {0}", scale);
  int64_t denominator = 1;
  for (scale = float(scale); scale != std::trunc(scale); scale *= 2)
    denominator *= 2;
  return (size * int64_t(scale)).floorDiv(denominator);
}

/// The elements of a vector as `f64` scalars. Exporters join constant scales to computed ones, and
/// looking through that keeps the former constant.
static Values getScalars(OpEmitter &b, Value vector) {
  Values scalars;
  if (auto concat = vector.getDefiningOp<ConcatOp>()) {
    for (Value part : concat.getInputs())
      scalars.append(getScalars(b, part));
    return scalars;
  }
  std::optional<int64_t> count = getStaticSize(getOnly(b.getShape(vector), "a list's shape"));
  require(count && KnownValues::isSmall(vector), "{0} is no list for a few axes", vector.getType());
  for (int64_t position : llvm::seq(*count))
    scalars.push_back(b.convert(b.pick(vector, 0, position), b.getF64Type()));
  return scalars;
}

std::optional<double> Resizer::getConstantScale(const ResizedAxis &resized) {
  if (!resized.scale || !b.isConstant(resized.scale))
    return std::nullopt;
  return b.readFloats(resized.scale, "a scale").front();
}

Value Resizer::getScale(const ResizedAxis &resized) {
  return resized.scale ? resized.scale
                       : apply<DivideOp>(b, real(resized.outputSize), real(resized.inputSize));
}

void Resizer::readScales(Value scales, MutableArrayRef<ResizedAxis> axes) {
  Values scalars = getScalars(b, scales);
  requireCount(scalars, axes.size(), "scales");
  for (auto [resized, scale] : llvm::zip_equal(axes, scalars)) {
    resized.scale = scale;
    std::optional<double> constant = getConstantScale(resized);
    resized.outputSize =
        constant ? scaleSize(resized.inputSize, *constant)
                 : b.readSize(apply<MultiplyOp>(b, real(resized.inputSize), scale), "a size");
  }
}

void Resizer::readSizes(MutableArrayRef<ResizedAxis> axes) {
  SymbolicShape sizes = b.readSizes(node.getInput(3), "sizes");
  requireCount(sizes, axes.size(), "sizes");
  for (auto [resized, size] : llvm::zip_equal(axes, sizes))
    resized.outputSize = size;
  StringRef policy = node.getString("keep_aspect_ratio_policy");
  if (policy.empty() || policy == "stretch")
    return;
  require(policy == "not_larger" || policy == "not_smaller", "'{0}' is not a policy", policy);
  Value common;
  for (const ResizedAxis &resized : axes) {
    Value scale = getScale(resized);
    common = !common                  ? scale
             : policy == "not_larger" ? apply<MinimumOp>(b, common, scale)
                                      : apply<MaximumOp>(b, common, scale);
  }
  for (ResizedAxis &resized : axes) {
    resized.scale = common;
    Value size = apply<MultiplyOp>(b, real(resized.inputSize), common);
    resized.outputSize = b.readSize(apply<AddOp>(b, size, 0.5), "a size");
  }
}

/// The axes that change.
SmallVector<ResizedAxis> Resizer::readAxes() {
  SymbolicShape shape = b.getShape(node.getInput(0));
  SmallVector<ResizedAxis> axes;
  for (int64_t axis : node.has("axes") ? normalizeAxes(node.getInts("axes"), shape.size())
                                       : getAxisRange(0, shape.size()))
    axes.push_back({axis, shape[axis]});
  Value scales = node.has("scales") ? b.fromFloats(node.getFloats("scales"))
                                    : node.getOptionalInput(isLegacy ? 1 : 2);
  if (scales && !llvm::is_contained(getTensorType(scales).getShape(), 0))
    readScales(scales, axes);
  else
    readSizes(axes);

  if (coordinateMode == "tf_crop_and_resize") {
    Values bounds = getScalars(b, node.getInput(1));
    requireCount(bounds, 2 * axes.size(), "roi");
    for (auto [position, resized] : llvm::enumerate(axes))
      std::tie(resized.start, resized.end) =
          std::pair(bounds[position], bounds[axes.size() + position]);
  }
  llvm::erase_if(axes, [&](const ResizedAxis &resized) {
    bool isWhole =
        !resized.start || (getSplatValue(resized.start) == 0 && getSplatValue(resized.end) == 1);
    return isWhole && (resized.scale ? getConstantScale(resized) == 1
                                     : resized.outputSize == resized.inputSize);
  });
  return axes;
}

//===----------------------------------------------------------------------===//
// Coordinates
//===----------------------------------------------------------------------===//

Value Resizer::getCroppedCoordinates(const ResizedAxis &resized, Value positions) {
  // A single element lies in the middle.
  AffineExpr isSingle = b.isEqual(resized.outputSize, b.getSize(1));
  Value steps = apply<AddOp>(b, positions, real(isSingle));
  Value last = real(resized.inputSize - 1);
  Value span = apply<MultiplyOp>(b, apply<SubtractOp>(b, resized.end, resized.start), last);
  steps = apply<DivideOp>(b, apply<MultiplyOp>(b, steps, span),
                          real(resized.outputSize - 1 + isSingle * 2));
  return apply<AddOp>(b, steps, apply<MultiplyOp>(b, resized.start, last));
}

/// Where each element of the result lies in the input. In `f64`, and with one division, a
/// coordinate that should be whole comes out whole.
Value Resizer::getSourceCoordinates(const ResizedAxis &resized) {
  Value x = b.iota(resized.outputSize, 0, b.getF64Type());
  Value input = real(resized.inputSize), output = real(resized.outputSize);
  Value unrounded = resized.scale ? apply<MultiplyOp>(b, input, resized.scale) : output;
  auto unscale = [&](Value position) {
    return resized.scale ? apply<DivideOp>(b, position, resized.scale)
                         : apply<DivideOp>(b, apply<MultiplyOp>(b, position, input), output);
  };
  if (resized.start)
    return getCroppedCoordinates(resized, x);
  if (coordinateMode == "asymmetric")
    return unscale(x);
  if (coordinateMode == "align_corners") {
    // PyTorch writes this op for its own, in which the last element does lie on the corner.
    Value last = apply<SubtractOp>(b, node.getProducer() == "pytorch" ? output : unrounded, 1);
    return apply<DivideOp>(b, apply<MultiplyOp>(b, x, real(resized.inputSize - 1)),
                           apply<MaximumOp>(b, last, 1));
  }

  Value center = unscale(apply<AddOp>(b, x, 0.5));
  if (coordinateMode == "tf_half_pixel_for_nn")
    return center;
  Value coordinates = apply<SubtractOp>(b, center, 0.5);
  if (coordinateMode == "half_pixel")
    return coordinates;
  if (coordinateMode == "half_pixel_symmetric") {
    Value lost = apply<SubtractOp>(b, 1, apply<DivideOp>(b, output, unrounded));
    return apply<AddOp>(b, coordinates, apply<MultiplyOp>(b, apply<DivideOp>(b, input, 2), lost));
  }
  require(coordinateMode == "pytorch_half_pixel", "'{0}' is not a coordinate mode", coordinateMode);
  return apply<MultiplyOp>(b, coordinates, real(b.isLess(b.getSize(1), resized.outputSize)));
}

Value Resizer::getNearestPositions(const ResizedAxis &resized, Value coordinates) {
  // Opset 10 has no nearest_mode, and rounds up where it shrinks an axis.
  if (isLegacy)
    return apply<SelectOp>(b, apply<LessOp>(b, resized.scale, 1), apply<CeilingOp>(b, coordinates),
                           apply<FloorOp>(b, coordinates));
  if (nearestMode == "ceil")
    return apply<CeilingOp>(b, coordinates);
  if (nearestMode == "floor")
    return apply<FloorOp>(b, coordinates);
  if (nearestMode == "round_prefer_ceil")
    return apply<FloorOp>(b, apply<AddOp>(b, coordinates, 0.5));
  require(nearestMode == "round_prefer_floor", "'{0}' is not a nearest_mode", nearestMode);
  return apply<CeilingOp>(b, apply<SubtractOp>(b, coordinates, 0.5));
}

Value Resizer::isInside(const ResizedAxis &resized, Value coordinates) {
  return apply<AndOp>(b, apply<GreaterEqOp>(b, coordinates, 0),
                      apply<LessEqOp>(b, coordinates, real(resized.inputSize - 1)));
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

bool Resizer::repeatsElements(const ResizedAxis &resized) {
  bool picksOwnCell = nearestMode == "floor"
                          ? coordinateMode == "asymmetric"
                          : nearestMode.starts_with("round") && coordinateMode == "half_pixel";
  if (kind != Interpolation::Nearest || !picksOwnCell || resized.inputSize == 0)
    return false;
  if (!resized.scale)
    return SymbolicShapes::normalize(resized.outputSize % resized.inputSize) == 0;
  std::optional<double> scale = getConstantScale(resized);
  return scale && *scale == std::trunc(*scale);
}

/// The elements at whole `positions`, with the edges repeated outside.
Value Resizer::sample(Value x, int64_t axis, Value positions) {
  return b.make<GatherOp>(x, b.convert(apply<ReluOp>(b, positions), b.getI64Type()), axis);
}

Value Resizer::interpolate(Value x, const ResizedAxis &resized, Value coordinates) {
  // Antialiasing widens the kernel by as much as the axis shrinks.
  Value narrowing = real(b.getSize(1));
  if (node.getInt("antialias"))
    narrowing = apply<MinimumOp>(b, getScale(resized), narrowing);
  Value reach = apply<CeilingOp>(b, apply<DivideOp>(b, getRadius(kind), narrowing));
  reach = apply<MultiplyOp>(b, reach, real(b.isLess(b.getSize(0), resized.outputSize)));
  AffineExpr radius = node.getInt("antialias") ? b.readSize(reach, "the kernel's radius")
                                               : b.getSize(getRadius(kind));

  // These have a row for each of the kernel's taps.
  Value offsets = b.iota({radius * 2, resized.outputSize}, 0, b.getF64Type());
  Value positions =
      apply<AddOp>(b, apply<FloorOp>(b, coordinates), apply<AddOp>(b, offsets, real(1 - radius)));
  Value distances = apply<MultiplyOp>(b, apply<SubtractOp>(b, positions, coordinates), narrowing);
  Value weights = getKernelWeights(b, kind, distances, node.getFloat("cubic_coeff_a"));
  if (node.getInt("exclude_outside"))
    weights = apply<SelectOp>(b, isInside(resized, positions), weights, 0);
  if (node.getInt("antialias") || node.getInt("exclude_outside"))
    weights = apply<DivideOp>(b, weights, b.make<SumOp>(weights, ArrayRef<int64_t>{0}));
  weights = b.convert(weights, getElementType(x));

  int64_t axis = resized.axis;
  auto weigh = [&](Value tapPositions, Value tapWeights) {
    Value samples = sample(x, axis, tapPositions);
    SmallVector<int64_t> axes = getAxisRange(axis, axis + getRank(tapWeights));
    return b.make<MultiplyOp>(samples, b.spread(tapWeights, b.getShape(samples), axes));
  };
  if (radius != getRadius(kind))
    return b.make<SumOp>(weigh(positions, weights), ArrayRef(axis));
  Value sum;
  for (int64_t tap : llvm::seq(2 * getRadius(kind)))
    sum = addIfGiven(b, weigh(b.pick(positions, 0, tap), b.pick(weights, 0, tap)), sum);
  return sum;
}

Value Resizer::run() {
  Value input = node.getInput(0), x = input;
  if (kind != Interpolation::Nearest)
    x = isFloat(x) ? widen(b, x) : b.convert(x, b.getF64Type());
  SymbolicShape repeats(getRank(x), b.getSize(1));
  for (const ResizedAxis &resized : readAxes()) {
    if (repeatsElements(resized)) {
      repeats[resized.axis] = b.floorDivide(resized.outputSize, resized.inputSize);
      continue;
    }
    Value coordinates = getSourceCoordinates(resized);
    x = kind == Interpolation::Nearest
            ? sample(x, resized.axis, getNearestPositions(resized, coordinates))
            : interpolate(x, resized, coordinates);
    if (resized.start)
      x = apply<SelectOp>(b, b.spread(isInside(resized, coordinates), b.getShape(x), resized.axis),
                          x, node.getFloat("extrapolation_value"));
  }
  if (isFloat(x) && !isFloat(input))
    x = apply<RoundOp>(b, x);
  return b.convert(repeat(b, x, repeats, Repeat::EachElement), getElementType(input));
}

static Value importResize(OpEmitter &b, Node &node) { return Resizer(b, node).run(); }

ArrayRef<OpEntry> onnx_import::getResizeOps() {
  static constexpr OpEntry ops[] = {{"Resize", importResize}, {"Upsample", importResize}};
  return ops;
}
