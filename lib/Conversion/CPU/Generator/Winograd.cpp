//===- Winograd.cpp - Convolutions with fewer multiplications -------------===//
//
// A tile of results is a product of polynomials, which is evaluated at 0, at infinity, and at some
// points and their negatives. Each point's values are one matrix product over the channels.
//
//===----------------------------------------------------------------------===//

#include "Winograd.h"

#include "../../Generator/Weights.h"
#include "Anchors.h"
#include "Guard.h"
#include "Product.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

constexpr int64_t kTaps = 3;

/// The positive points. For the larger tile, these have half the error of 1 and 2.
static SmallVector<double> getPoints(int64_t tileSize) {
  return tileSize == 2 ? SmallVector<double>{1} : SmallVector<double>{0.625, 1.5};
}

std::optional<WinogradTiling> WinogradTiling::choose(Value input, ArrayRef<int64_t> sizes,
                                                     WindowAttr window, int64_t groups,
                                                     Value result) {
  if (groups != 1)
    return std::nullopt;
  return choose(getTensorType(input).getShape().back(), sizes, window.getAxes(sizes.size()),
                getTensorType(result));
}

std::optional<WinogradTiling> WinogradTiling::choose(int64_t channels, ArrayRef<int64_t> sizes,
                                                     ArrayRef<WindowAxis> axes,
                                                     RankedTensorType result) {
  // With fewer tiles, reading the larger weights takes longer than the direct method.
  constexpr int64_t kMinTileCount = 12, kMinChannels = 16, kMaxChannels = 1024;
  ArrayRef<int64_t> shape = result.getShape();
  if (sizes != ArrayRef{kTaps, kTaps} || !result.getElementType().isF32() ||
      std::min(channels, shape.back()) < kMinChannels || channels > kMaxChannels ||
      llvm::any_of(axes,
                   [](const WindowAxis &axis) { return axis.stride != 1 || axis.dilation != 1; }))
    return std::nullopt;
  if (ShapedType::isDynamicShape(shape.slice(1, 2)))
    return WinogradTiling{4};
  for (int64_t size : {4, 2}) {
    int64_t count = llvm::divideCeil(shape[1], size) * llvm::divideCeil(shape[2], size);
    // Tiles that hang over the edge may waste all of the gain.
    if (count * (size + 2) * (size + 2) * 4 > shape[1] * shape[2] * kTaps * kTaps * 3)
      continue;
    if (ShapedType::isDynamic(shape[0]) && (size == 2 || count >= kMinTileCount))
      return WinogradTiling{size};
    if (count * shape[0] >= kMinTileCount)
      return WinogradTiling{size, count * shape[0]};
  }
  return std::nullopt;
}

int64_t WinogradTiling::chooseVectors(const CpuTarget &target, int64_t vectors) const {
  // Wide panels spread the cost of a pixel's guard, and narrow ones stream better from memory.
  constexpr int64_t kManyTiles = 32;
  int64_t least =
      count.value_or(kManyTiles) >= kManyTiles ? target.getVectorRegisterCount() / 10 : 1;
  // The norm of fewer columns is often small by chance, and the guard then fires for nothing.
  constexpr int64_t kMinColumns = 16, kElementBits = 32;
  least = std::max(least, kMinColumns * kElementBits / target.getVectorBits());
  return RegisterTile::choose(target, count, vectors, /*usesPairSums=*/false, least).vectors;
}

//===----------------------------------------------------------------------===//
// The weights
//===----------------------------------------------------------------------===//

/// For each point, the factor of each tap. The order is 0, each point and its negative, infinity.
static SmallVector<std::array<double, kTaps>> getFilterTransform(int64_t tileSize) {
  SmallVector<double> points{0};
  for (double point : getPoints(tileSize))
    points.append({point, -point});
  SmallVector<std::array<double, kTaps>> rows;
  for (double point : points) {
    double denominator = 1;
    for (double other : points)
      denominator *= other == point ? 1 : point - other;
    rows.push_back({1 / denominator, point / denominator, point * point / denominator});
  }
  rows.push_back({0, 0, 1});
  return rows;
}

void cpu::switchToWinograd(gen::ContractionOp op, ArrayRef<float> weights, int64_t tileSize) {
  ArrayRef<int64_t> shape = getTensorType(op.getPanels()).getShape();
  auto transform = getFilterTransform(tileSize);
  int64_t pointCount = transform.size() * transform.size(), width = shape[3];
  int64_t channels = shape[2] / (kTaps * kTaps), tapLength = channels * width;
  // The share of a typical pixel's norm below which its error may pass 1e-5 of its own.
  double leastShare = tileSize == 4 ? 0.4 : 0.15;
  gen::NewWeights transformed({shape[1], pointCount, channels, width}), limits({shape[1]});
  parallelFor(op.getContext(), 0, shape[1], [&](size_t panel) {
    ArrayRef<float> taps = weights.slice(panel * shape[2] * width, shape[2] * width);
    float *target = transformed.data() + panel * pointCount * tapLength;
    for (const auto &down : transform)
      for (const auto &across : transform)
        for (int64_t element : llvm::seq(tapLength)) {
          double sum = 0;
          for (int64_t tap : llvm::seq(kTaps * kTaps))
            sum += down[tap / kTaps] * across[tap % kTaps] * taps[tap * tapLength + element];
          *target++ = sum;
        }
    double squares = llvm::accumulate(taps, 0.0, [](double sum, double x) { return sum + x * x; });
    limits.data()[panel] = leastShare * leastShare * squares / (pointCount * channels);
  });
  GraphBuilder b(op.getLoc(), op);
  auto winograd =
      gen::WinogradOp::create(b, op.getType(), op.getInput(), op.getPanels(), op.getInit(),
                              transformed.build(b), limits.build(b), op.getWindow());
  winograd->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  op.replaceAllUsesWith(winograd.getResult());
  op.erase();
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

namespace {
class WinogradKernel {
public:
  WinogradKernel(KernelBuilder &b, gen::WinogradOp op);
  void emit();

private:
  /// `x + factor y`
  Value addScaled(Value x, double factor, Value y);
  Values transformInputLine(ArrayRef<Value> line);
  Values transformResultLine(ArrayRef<Value> line);
  /// Transforms each column that `getColumn` gives, and then each row of the outcome.
  void transformTile(function_ref<Values(int64_t)> getColumn,
                     Values (WinogradKernel::*transformLine)(ArrayRef<Value>),
                     function_ref<void(int64_t position, Value)> store);

  /// The image, row and column of a tile's first result.
  Indices locate(Index tile);
  void transformInput(Index tile, Index slot);
  void multiplyPoints(Index count, Index panel, int64_t vectors);
  /// Writes the pixels that pass the guard, lists the others, and returns the list's new length.
  Value finishTile(Index tile, Index slot, Index panel, int64_t columns, Value failedCount);
  void redo(Index failedCount, Index panel, int64_t columns);

  KernelBuilder &b;
  gen::WinogradOp op;
  Indices inputShape, shape, grid;
  int64_t pointCount, channels, width, span, size;
  RegisterTile registers;
  std::optional<RowTiles> parts;
  Product direct;
  /// For each point and each tile of a block, the transformed input and its product with a panel.
  Address inputs, products;
  int64_t tilePitch = 0, inputPitch = 0, productPitch = 0;
  /// The squared norm of each tile's input.
  Address norms;
  Address zeros, pixels, failed;
};
} // namespace

WinogradKernel::WinogradKernel(KernelBuilder &b, gen::WinogradOp op)
    : b(b), op(op), inputShape(b.getShape(op.getInput())), shape(b.getShape(op)),
      pointCount(getTensorType(op.getTransformed()).getDimSize(1)),
      channels(getTensorType(op.getTransformed()).getDimSize(2)),
      width(getTensorType(op.getTransformed()).getDimSize(3)), span(std::sqrt(pointCount)),
      size(span - kTaps + 1),
      direct(b, Rows(b, op.getInput(), {kTaps, kTaps}, op.getWindow(), 1, op), op.getPanels(),
             /*pairTerms=*/nullptr, /*totalRows=*/std::nullopt) {
  grid = {shape[0], b.divideUp(shape[1], size), b.divideUp(shape[2], size)};
  registers = RegisterTile::chooseRows(b.target, multiplyAll(grid).getConstant(), width / b.lanes);
}

Value WinogradKernel::addScaled(Value x, double factor, Value y) {
  if (std::abs(factor) == 1)
    return factor > 0 ? b.add(x, y) : b.subtract(x, y);
  return b.fma(b.splat(factor), y, x);
}

Values WinogradKernel::transformInputLine(ArrayRef<Value> line) {
  SmallVector<double> points = getPoints(size);
  // Applies the product of `z^2 - p^2` over all points but one, where z moves along the line.
  auto annihilate = [&](int64_t first, double spared) {
    SmallVector<double> factors{1};
    for (double point : points) {
      if (point == spared)
        continue;
      factors.insert(factors.begin(), 0);
      for (size_t power : llvm::seq(factors.size() - 1))
        factors[power] -= point * point * factors[power + 1];
    }
    Value sum = line[first + 2 * (factors.size() - 1)];
    for (auto [power, factor] : llvm::enumerate(llvm::drop_end(factors)))
      sum = addScaled(sum, factor, line[first + 2 * power]);
    return sum;
  };
  Values results{annihilate(0, 0)};
  for (double point : points) {
    Value odd = annihilate(1, point), even = annihilate(2, point);
    results.append({addScaled(even, point, odd), addScaled(even, -point, odd)});
  }
  results.push_back(annihilate(1, 0));
  return results;
}

Values WinogradKernel::transformResultLine(ArrayRef<Value> line) {
  Values results(size);
  results.front() = line.front();
  results.back() = line.back();
  for (auto [number, point] : llvm::enumerate(getPoints(size))) {
    Value positive = line[2 * number + 1], negative = line[2 * number + 2];
    std::array parts{b.add(positive, negative), b.subtract(positive, negative)};
    for (auto [power, result] : llvm::enumerate(results)) {
      double factor = std::pow(point, power);
      result = result ? addScaled(result, factor, parts[power % 2])
                      : b.multiply(b.splat(factor), parts[power % 2]);
    }
  }
  return results;
}

void WinogradKernel::transformTile(function_ref<Values(int64_t)> getColumn,
                                   Values (WinogradKernel::*transformLine)(ArrayRef<Value>),
                                   function_ref<void(int64_t, Value)> store) {
  auto columns = llvm::map_to_vector(
      llvm::seq(span), [&](int64_t column) { return (this->*transformLine)(getColumn(column)); });
  for (int64_t position = 0; size_t row : llvm::seq(columns.front().size()))
    for (Value value : (this->*transformLine)(
             llvm::map_to_vector(columns, [&](const Values &column) { return column[row]; })))
      store(position++, value);
}

Indices WinogradKernel::locate(Index tile) {
  Indices position = b.delinearize(tile, grid);
  return {position[0], position[1] * size, position[2] * size};
}

void WinogradKernel::transformInput(Index tile, Index slot) {
  Indices corner = locate(tile);
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(2);
  Index top = corner[1] - axes[0].padBelow, left = corner[2] - axes[1].padBelow;
  Value image = b.find(op.getInput())->buffer;

  auto transformFrom = [&](function_ref<Address(Index row, Index column)> getPixel) {
    SmallVector<Address> sources;
    for (int64_t point : llvm::seq(pointCount))
      sources.push_back(getPixel(top + point / span, left + point % span));
    return b.forEachVector(channels, b.splat(0), [&](Index offset, Index lanes, ValueRange norm) {
      Value squares = norm.front();
      auto getColumn = [&](int64_t column) {
        auto line = llvm::map_to_vector(llvm::seq(span), [&](int64_t row) {
          return b.load(sources[row * span + column] + offset, lanes);
        });
        squares = b.add(squares, b.sumSquares(line));
        return line;
      };
      transformTile(getColumn, &WinogradKernel::transformInputLine,
                    [&](int64_t point, Value value) {
                      b.store(value, inputs + slot * tilePitch + offset + point * inputPitch);
                    });
      return Values{squares};
    });
  };
  auto getInside = [&](Index row, Index column) {
    return Address{image, ((corner[0] * inputShape[1] + row) * inputShape[2] + column) * channels};
  };
  auto isInside = [&](Index row, Index column) {
    return b.both(b.isWithin(row, inputShape[1]), b.isWithin(column, inputShape[2]));
  };
  auto getPadded = [&](Index row, Index column) {
    Value condition = isInside(row, column), index = b.getValue(getInside(row, column).index);
    return Address{b.select(condition, image, zeros.buffer),
                   b.getIndex(b.select(condition, index, b.getValue(0)))};
  };
  Values squares = b.choose(
      b.both(isInside(top, left), isInside(top + span - 1, left + span - 1)),
      [&] { return transformFrom(getInside); }, [&] { return transformFrom(getPadded); });
  b.store(b.sumLanes(squares.front()), norms + slot);
}

void WinogradKernel::multiplyPoints(Index count, Index panel, int64_t vectors) {
  b.loop(pointCount, [&](Index point) {
    Address weights =
        *b.find(op.getTransformed()) + (panel * pointCount + point) * channels * width;
    parts->forEach(count, [&](const RowTiles::Tile &part) {
      parts->withHeight(part, [&](const RowTiles::Tile &part) {
        TileOperands operands{inputs + part.first * tilePitch + point * inputPitch, tilePitch,
                              weights, width, channels};
        parts->prefetchWeights(part, operands);
        b.storeRows(multiplyTile(b, {part.height, vectors}, operands), vectors,
                    products + part.first * width + point * productPitch, width);
      });
    });
  });
}

Value WinogradKernel::finishTile(Index tile, Index slot, Index panel, int64_t columns,
                                 Value failedCount) {
  int64_t vectors = llvm::divideCeil(columns, b.lanes);
  b.loop(vectors, [&](Index vector) {
    Address source = products + slot * width + vector * b.lanes;
    auto getColumn = [&](int64_t column) {
      return llvm::map_to_vector(llvm::seq(span), [&](int64_t row) {
        return b.load(source + (row * span + column) * productPitch);
      });
    };
    transformTile(getColumn, &WinogradKernel::transformResultLine, [&](int64_t pixel, Value value) {
      b.store(value, pixels + vector * b.lanes + pixel * width);
    });
  });

  Value limit =
      b.multiply(b.loadScalar(norms + slot), b.loadScalar(*b.find(op.getLimits()) + panel));
  Indices corner = locate(tile);
  auto finishPixel = [&](Index down, Index across, Value failedCount) {
    Values sums = b.loadRow(pixels + (down * size + across) * width, vectors);
    Index row = (corner[0] * shape[1] + corner[1] + down) * shape[2] + corner[2] + across;
    auto keep = [&] { return b.writeRow(sums, row, panel * width, columns), Values{failedCount}; };
    auto reject = [&] {
      b.store(b.getValue(row), failed + b.getIndex(failedCount));
      return Values{b.getValue(b.getIndex(failedCount) + 1)};
    };
    return b.choose(exceedsLimit(b, sums, limit), keep, reject);
  };
  auto finishLine = [&](Index down, ValueRange failedCount) {
    return b.loop(
        b.minimum(size, shape[2] - corner[2]), failedCount,
        [&](Index across, ValueRange count) { return finishPixel(down, across, count[0]); });
  };
  return b.loop(b.minimum(size, shape[1] - corner[1]), failedCount, finishLine).front();
}

void WinogradKernel::redo(Index failedCount, Index panel, int64_t columns) {
  b.countRedone(failedCount * columns);
  b.loop(b.divideUp(failedCount, direct.getTileRows()), [&](Index number) {
    Index first = number * direct.getTileRows();
    Index count = b.minimum(direct.getTileRows(), failedCount - first);
    auto getRow = [&](Index row) { return b.getIndex(b.loadScalar(failed + first + row)); };
    direct.prepare(0, count, getRow);
    direct.multiply(0, count, 0, panel, columns, [&](Index row, ValueRange sums) {
      b.writeRow(sums, getRow(row), panel * width, columns);
    });
  });
}

void WinogradKernel::emit() {
  int64_t columnCount = *shape.back().getConstant();
  tilePitch = getRowPitch(b, channels);
  int64_t tileBytes = pointCount * (tilePitch + width) * b.elementBytes;
  // Weights that come from afar are worth more tiles than the second cache would like.
  bool weightsFit =
      pointCount * channels * columnCount * b.elementBytes <= b.target.getL2Bytes() * 5 / 8;
  int64_t budget = b.target.getL2Bytes() * (weightsFit ? 2 : 7) / 8;
  RowBlocks blocks(b, multiplyAll(grid), registers.rows,
                   llvm::alignTo(budget / tileBytes, registers.rows));
  int64_t capacity = blocks.getCapacity();
  parts.emplace(b, registers.rows, multiplyAll(grid).getConstant(), capacity);
  inputPitch = getRowPitch(b, capacity * tilePitch);
  productPitch = getRowPitch(b, capacity * width);
  inputs = b.allocate(pointCount * inputPitch);
  products = b.allocate(pointCount * productPitch);
  norms = b.allocate(capacity);
  zeros = b.allocate(llvm::alignTo(channels, b.lanes));
  pixels = b.allocate(size * size * width);
  failed = b.allocate(capacity * size * size, b.getBuilder().getIndexType());
  direct.reserve(direct.getTileRows());

  Index panelCount = b.getShape(op.getTransformed()).front();
  int64_t work = capacity * pointCount * channels * registers.vectors;
  b.forEachItem({blocks.getCount(), panelCount}, work, [&](ArrayRef<Index> item) {
    auto [first, count] = blocks.getRows(item[0]);
    Index panel = item[1];
    b.when(b.either(b.startsRange(), b.isEqual(panel, 0)), [&] {
      b.forEachVector(channels, [&](Index offset, Index) { b.store(b.splat(0), zeros + offset); });
      b.loop(count, [&](Index slot) { transformInput(first + slot, slot); });
    });
    b.withPartSize(panel, width, columnCount, [&](int64_t columns) {
      multiplyPoints(count, panel, llvm::divideCeil(columns, b.lanes));
      Values failedCount = b.loop(count, b.getValue(0), [&](Index slot, ValueRange failedCount) {
        return Values{finishTile(first + slot, slot, panel, columns, failedCount.front())};
      });
      redo(b.getIndex(failedCount.front()), panel, columns);
    });
  });
}

void cpu::emitKernel(KernelBuilder &b, gen::WinogradOp op) { WinogradKernel(b, op).emit(); }
