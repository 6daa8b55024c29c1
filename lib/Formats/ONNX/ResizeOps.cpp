//===- ResizeOps.cpp - Interpolation --------------------------------------===//
//
// A resize works on one axis at a time, as a weighted sum of a few gathers. Positions and weights
// are ops on an iota, so they fold to constants where sizes are static.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
struct ResizedAxis {
  int64_t axis;
  AffineExpr inputSize, outputSize;
  /// The scale that the model gives, which need not be the ratio of the sizes.
  std::optional<double> scale;
};

class Resizer {
public:
  Resizer(OpEmitter &b, Node &node);
  Value run();

private:
  SmallVector<ResizedAxis> readAxes();
  bool repeatsElements(const ResizedAxis &resized) const;
  Value getSourceCoordinates(const ResizedAxis &resized);
  Value getNearestPositions(const ResizedAxis &resized);
  Value getCubicWeights(Value distances, bool areNear);
  Value sample(Value x, int64_t axis, Value positions);
  Value interpolate(Value x, int64_t axis, Value coordinates);

  OpEmitter &b;
  Node &node;
  /// Before opset 11, there is only what these defaults mean.
  bool isLegacy;
  StringRef mode, coordinateMode = "asymmetric", nearestMode = "floor";
};
} // namespace

Resizer::Resizer(OpEmitter &b, Node &node)
    : b(b), node(node), isLegacy(node.getVersion() < 11), mode(node.getString("mode")) {
  require(llvm::is_contained({"nearest", "linear", "cubic"}, mode), "'{0}' is not a mode", mode);
  if (isLegacy)
    return;
  coordinateMode = node.getString("coordinate_transformation_mode");
  nearestMode = node.getString("nearest_mode");
  for (StringRef flag : {"antialias", "exclude_outside"})
    require(!node.getInt(flag), "{0} is not supported", flag);
  StringRef policy = node.getString("keep_aspect_ratio_policy");
  require(policy.empty() || policy == "stretch", "keeping the aspect ratio is not supported");
}

/// floor(size * scale), exactly: a float is an integer over a power of two.
static AffineExpr scaleSize(AffineExpr size, double scale) {
  require(0x1p-16 <= scale && scale <= 0x1p16, "a scale cannot be {0}", scale);
  int64_t denominator = 1;
  for (scale = float(scale); scale != std::trunc(scale); scale *= 2)
    denominator *= 2;
  return (size * int64_t(scale)).floorDiv(denominator);
}

SmallVector<ResizedAxis> Resizer::readAxes() {
  SymbolicShape shape = b.getShape(node.getInput(0)), sizes;
  SmallVector<int64_t> axes = node.has("axes") ? normalizeAxes(node.getInts("axes"), shape.size())
                                               : getAxisRange(0, shape.size());
  SmallVector<double> scales = node.getFloats("scales");
  if (Value input = node.getOptionalInput(isLegacy ? 1 : 2))
    scales = b.readFloats(input, "scales");
  if (scales.empty()) {
    sizes = b.readSizes(node.getInput(3), "sizes");
    requireCount(sizes, axes.size(), "sizes");
  } else {
    requireCount(scales, axes.size(), "scales");
  }

  SmallVector<ResizedAxis> resized;
  for (auto [position, axis] : llvm::enumerate(axes)) {
    AffineExpr size = shape[axis];
    if (scales.empty() && sizes[position] != size)
      resized.push_back({axis, size, sizes[position]});
    else if (!scales.empty() && scales[position] != 1)
      resized.push_back({axis, size, scaleSize(size, scales[position]), scales[position]});
  }
  return resized;
}

bool Resizer::repeatsElements(const ResizedAxis &resized) const {
  bool picksOwnCell = nearestMode == "floor"
                          ? coordinateMode == "asymmetric"
                          : nearestMode.starts_with("round") && coordinateMode == "half_pixel";
  AffineExpr inputSize = resized.inputSize;
  if (mode != "nearest" || !picksOwnCell || inputSize == 0)
    return false;
  if (resized.scale)
    return *resized.scale == std::trunc(*resized.scale);
  return SymbolicShapes::normalize(resized.outputSize % inputSize) == 0;
}

/// Where each element of the result lies in the input. In `f64`, and with one division, a
/// coordinate that should be whole comes out whole.
Value Resizer::getSourceCoordinates(const ResizedAxis &resized) {
  Type f64 = b.getBuilder().getF64Type();
  Value x = b.iota(resized.outputSize, 0, f64);
  auto rescale = [&](Value position, AffineExpr from, AffineExpr to) {
    position = apply<MultiplyOp>(b, position, b.fromSize(to, f64));
    return apply<DivideOp>(b, position, b.fromSize(from, f64));
  };
  auto unscale = [&](Value position) {
    return resized.scale ? apply<DivideOp>(b, position, *resized.scale)
                         : rescale(position, resized.outputSize, resized.inputSize);
  };
  if (coordinateMode == "asymmetric")
    return unscale(x);
  if (coordinateMode == "align_corners")
    return rescale(x, b.max(resized.outputSize - 1, b.getSize(1)), resized.inputSize - 1);

  Value center = unscale(apply<AddOp>(b, x, 0.5));
  if (coordinateMode == "tf_half_pixel_for_nn")
    return center;
  Value coordinates = apply<SubtractOp>(b, center, 0.5);
  if (coordinateMode == "half_pixel")
    return coordinates;
  require(coordinateMode == "pytorch_half_pixel", "the coordinate mode '{0}' is not supported",
          coordinateMode);
  AffineExpr hasSeveral = b.isLess(b.getSize(1), resized.outputSize);
  return apply<MultiplyOp>(b, coordinates, b.fromSize(hasSeveral, f64));
}

Value Resizer::getNearestPositions(const ResizedAxis &resized) {
  Value coordinates = getSourceCoordinates(resized);
  // Opset 10 has no nearest_mode, and rounds up where it shrinks an axis.
  if (nearestMode == "ceil" || (isLegacy && resized.scale < 1))
    return apply<CeilingOp>(b, coordinates);
  if (nearestMode == "floor")
    return apply<FloorOp>(b, coordinates);
  if (nearestMode == "round_prefer_ceil")
    return apply<FloorOp>(b, apply<AddOp>(b, coordinates, 0.5));
  require(nearestMode == "round_prefer_floor", "'{0}' is not a nearest_mode", nearestMode);
  return apply<CeilingOp>(b, apply<SubtractOp>(b, coordinates, 0.5));
}

/// Keys's kernel, for distances of up to 1 or else from 1 to 2.
Value Resizer::getCubicWeights(Value distances, bool areNear) {
  double a = node.getFloat("cubic_coeff_a");
  std::array coefficients =
      areNear ? std::array{a + 2, -(a + 3), 0.0, 1.0} : std::array{a, -5 * a, 8 * a, -4 * a};
  Value weights = b.splatLike(distances, coefficients.front());
  for (double coefficient : llvm::drop_begin(coefficients))
    weights = apply<AddOp>(b, apply<MultiplyOp>(b, weights, distances), coefficient);
  return weights;
}

/// The elements at whole `positions`, with the edges repeated outside.
Value Resizer::sample(Value x, int64_t axis, Value positions) {
  Value indices = b.convert(apply<ReluOp>(b, positions), b.getBuilder().getI64Type());
  return b.make<GatherOp>(x, indices, axis);
}

Value Resizer::interpolate(Value x, int64_t axis, Value coordinates) {
  require(isa<FloatType>(getElementType(x)), "only floats can be interpolated");
  int64_t radius = mode == "cubic" ? 2 : 1;
  Value base = apply<FloorOp>(b, coordinates), sum;
  for (int64_t offset : llvm::seq_inclusive(1 - radius, radius)) {
    Value positions = apply<AddOp>(b, base, offset);
    Value distances = apply<AbsOp>(b, apply<SubtractOp>(b, positions, coordinates));
    Value weights = radius == 2 ? getCubicWeights(distances, offset == 0 || offset == 1)
                                : apply<SubtractOp>(b, b.splatLike(distances, 1), distances);
    Value samples = sample(x, axis, positions);
    weights = b.spread(b.convert(weights, getElementType(x)), b.getShape(samples), axis);
    Value term = apply<MultiplyOp>(b, samples, weights);
    sum = sum ? apply<AddOp>(b, sum, term) : term;
  }
  return sum;
}

Value Resizer::run() {
  Value input = node.getInput(0), x = mode == "nearest" ? input : widen(b, input);
  SymbolicShape repeats(getRank(x), b.getSize(1));
  for (const ResizedAxis &resized : readAxes()) {
    if (repeatsElements(resized))
      repeats[resized.axis] = b.floorDivide(resized.outputSize, resized.inputSize);
    else if (mode == "nearest")
      x = sample(x, resized.axis, getNearestPositions(resized));
    else
      x = interpolate(x, resized.axis, getSourceCoordinates(resized));
  }
  return b.convert(repeat(b, x, repeats, Repeat::EachElement), getElementType(input));
}

static Value importResize(OpEmitter &b, Node &node) { return Resizer(b, node).run(); }

ArrayRef<OpEntry> onnx_import::getResizeOps() {
  static constexpr OpEntry ops[] = {{"Resize", importResize}, {"Upsample", importResize}};
  return ops;
}
