//===- Depthwise.cpp - Convolutions of each channel by itself -------------===//
//
// A work item is a band of rows, a strip of columns and a panel of channels. The input rows under
// the window are staged in a ring, with their padding, so the inner loop tests no bounds. If they
// come from a contraction in the same kernel, its wide result never reaches memory.
//
//===----------------------------------------------------------------------===//

#include "Anchors.h"
#include "Product.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

constexpr int64_t kMaxStripWidth = 128, kDynamicStripWidth = 32, kMaxBandRows = 28;
constexpr int64_t kMaxPanelVectors = 4;

namespace {
class DepthwiseKernel {
public:
  DepthwiseKernel(KernelBuilder &b, gen::DepthwiseOp op);
  void emit();

private:
  /// The part of the tensors that a work item covers.
  struct Item {
    Index image, panel;
    int64_t channels;
    /// The columns of the result.
    Index first, count;
    /// The columns of a staged row that are not padding, and the input's column for the first.
    Index begin, end, source;
  };

  void clear(Address row, Index begin, Index end, const Item &item);
  void stageRow(Index row, Address target, const Item &item);
  /// Fills the lanes of each group with that of one of its channels.
  Value spreadMember(Value vector, int64_t member);
  /// `oldest` counts the staged rows before the window.
  void computeRow(Index row, Index oldest, const Item &item);
  void emitItem(Index band, const Item &item);
  Address getStagedRow(Index number) { return ring + b.remainder(number, ringRows) * ringPitch; }
  /// How far the window of `count` results reaches along an axis.
  Index getReach(int64_t axis, Index count) const {
    return (count - 1) * axes[axis].stride + (sizes[axis] - 1) * axes[axis].dilation + 1;
  }

  KernelBuilder &b;
  gen::DepthwiseOp op;
  SmallVector<WindowAxis> axes;
  ArrayRef<int64_t> sizes;
  Indices inputShape, shape;
  int64_t groupSize, channels;
  gen::ContractionOp producer;
  std::optional<Product> product;
  int64_t width, stripWidth, bandRows = 0, tileWidth, stagedWidth, ringRows, ringPitch;
  Index stripCount;
  Address ring;
};
} // namespace

/// How many neighbouring results to keep in registers.
static int64_t chooseTileWidth(const CpuTarget &target, int64_t stripWidth, int64_t taps) {
  int64_t most = std::clamp<int64_t>(target.getVectorRegisterCount() / 2 - taps + 3, 4, 16);
  return llvm::divideCeil(stripWidth, llvm::divideCeil(stripWidth, most));
}

DepthwiseKernel::DepthwiseKernel(KernelBuilder &b, gen::DepthwiseOp op)
    : b(b), op(op), axes(op.getWindow().getAxes(2)),
      sizes(getTensorType(op.getFilters()).getShape()), inputShape(b.getShape(op.getInput())),
      shape(b.getShape(op)), groupSize(sizes[2]), channels(sizes[3]) {
  std::optional<int64_t> columns = shape[2].getConstant();
  stripWidth = columns ? llvm::divideCeil(*columns, llvm::divideCeil(*columns, kMaxStripWidth))
                       : kDynamicStripWidth;
  stripCount = b.divideUp(shape[2], stripWidth);
  tileWidth = chooseTileWidth(b.target, stripWidth, sizes[1]);
  stagedWidth = *getReach(1, llvm::alignTo(stripWidth, tileWidth)).getConstant();
  width = b.lanes * std::min<int64_t>(kMaxPanelVectors, llvm::divideCeil(channels, b.lanes));
  for (gen::ContractionOp contraction : op->getBlock()->getOps<gen::ContractionOp>())
    producer = contraction;
  if (producer)
    width = getTensorType(producer.getPanels()).getShape().back();
  ringRows = *getReach(0, 1).getConstant();
  ringPitch = getRowPitch(b, stagedWidth * width);
  ring = b.allocate(ringRows * ringPitch);
}

void DepthwiseKernel::clear(Address row, Index begin, Index end, const Item &item) {
  Values zeros(llvm::divideCeil(item.channels, b.lanes), b.splat(0));
  b.loop(end - begin, [&](Index column) { b.storeRow(zeros, row + (begin + column) * width); });
}

void DepthwiseKernel::stageRow(Index row, Address target, const Item &item) {
  Index first = (item.image * inputShape[1] + row) * inputShape[2] + item.source;
  Index count = item.end - item.begin;
  auto stagePixel = [&](Index pixel, ValueRange sums) {
    for (int64_t offset = 0; offset < item.channels; offset += b.lanes) {
      Value vector = b.derive(op.getInput(), producer ? producer.getResult() : nullptr,
                              producer ? sums[offset / b.lanes] : nullptr, first + pixel,
                              item.panel * width + offset, item.channels - offset);
      b.store(vector, target + (item.begin + pixel) * width + offset);
    }
  };
  if (!producer)
    return b.loop(count, [&](Index pixel) { stagePixel(pixel, {}); });
  product->prepare(0, count, [&](Index pixel) { return first + pixel; });
  product->multiply(first, count, 0, item.panel, item.channels, stagePixel);
}

Value DepthwiseKernel::spreadMember(Value vector, int64_t member) {
  auto sources = llvm::map_to_vector(
      llvm::seq(b.lanes), [&](int64_t lane) { return lane / groupSize * groupSize + member; });
  return groupSize == 1 ? vector : b.make<vector::ShuffleOp>(vector, vector, sources);
}

void DepthwiseKernel::computeRow(Index row, Index oldest, const Item &item) {
  Index firstPixel = (item.image * shape[1] + row) * shape[2] + item.first;
  bool hasWholeTiles = item.count.getConstant().value_or(tileWidth + 1) % tileWidth == 0;
  auto computeTile = [&](Index tile, Index offset, Index laneCount) {
    Index channel = item.panel * width + offset, start = tile * tileWidth;
    auto addTaps = [&](int64_t member, Index tapRow, ValueRange carried) {
      Values sums = carried;
      Address source = getStagedRow(oldest + tapRow * axes[0].dilation) + offset +
                       start * axes[1].stride * width;
      auto taps = llvm::map_to_vector(llvm::seq(sizes[1]), [&](int64_t tap) {
        return b.load(*b.find(op.getFilters()) +
                          ((tapRow * sizes[1] + tap) * groupSize + member) * channels + channel,
                      laneCount);
      });
      // Each input is loaded once, for all the results that it is a part of.
      for (int64_t column : llvm::seq(*getReach(1, tileWidth).getConstant())) {
        Value input = spreadMember(b.load(source + column * width), member);
        for (auto [number, tap] : llvm::enumerate(taps)) {
          auto [result, rest] =
              std::div(column - int64_t(number) * axes[1].dilation, axes[1].stride);
          if (rest == 0 && result >= 0 && result < tileWidth)
            sums[result] = b.fma(input, tap, sums[result]);
        }
      }
      return sums;
    };
    Values sums(tileWidth, b.splat(0));
    for (int64_t member : llvm::seq(groupSize))
      sums = b.loop(sizes[0], sums, std::bind_front(addTaps, member));
    for (auto [number, sum] : llvm::enumerate(sums))
      b.when(hasWholeTiles ? b.isEqual(0, 0) : b.isLess(start + number, item.count),
             [&] { b.write(sum, firstPixel + start + number, channel, laneCount); });
  };
  b.loop(b.divideUp(item.count, tileWidth), [&](Index tile) {
    b.forEachVector(item.channels,
                    [&](Index offset, Index laneCount) { computeTile(tile, offset, laneCount); });
  });
}

void DepthwiseKernel::emitItem(Index band, const Item &item) {
  b.loop(ringRows, [&](Index slot) {
    clear(ring + slot * ringPitch, 0, item.begin, item);
    clear(ring + slot * ringPitch, item.end, stagedWidth, item);
  });
  Index top = band * bandRows;
  b.loop(getReach(0, b.minimum(bandRows, shape[1] - top)), [&](Index number) {
    Index row = top * axes[0].stride - axes[0].padBelow + number;
    Address target = getStagedRow(number);
    b.when(
        b.isWithin(row, inputShape[1]), [&] { stageRow(row, target, item); },
        [&] { clear(target, item.begin, item.end, item); });
    Index oldest = number - (ringRows - 1);
    b.when(b.both(b.isLess(-1, oldest), b.isEqual(b.remainder(oldest, axes[0].stride), 0)),
           [&] { computeRow(top + b.divide(oldest, axes[0].stride), oldest, item); });
  });
}

void DepthwiseKernel::emit() {
  auto locateStrip = [&](Index strip) {
    Item item;
    item.first = strip * stripWidth;
    item.count = b.minimum(stripWidth, shape[2] - item.first);
    Index left = item.first * axes[1].stride - axes[1].padBelow;
    item.begin = b.minimum(b.maximum(0, left * -1), stagedWidth);
    item.end = b.maximum(item.begin, b.minimum(stagedWidth, inputShape[2] - left));
    item.source = left + item.begin;
    return item;
  };
  int64_t work = stripWidth * sizes[0] * sizes[1] * groupSize * width / b.lanes;
  if (producer) {
    Item only = locateStrip(stripCount - 1);
    std::optional<int64_t> count =
        stripCount.getConstant() == 1 ? (only.end - only.begin).getConstant() : std::nullopt;
    product.emplace(b, getRows(b, producer), producer.getPanels(), nullptr, count);
    product->reserve(
        llvm::alignTo(std::max<int64_t>(count.value_or(stagedWidth), 1), product->getTileRows()));
    work += stagedWidth * axes[0].stride * product->getRowWork();
  }

  // Bands overlap by the window's height, so there are few, but an even number.
  int64_t rows = shape[1].getConstant().value_or(kMaxBandRows);
  int64_t bandCount = llvm::divideCeil(rows, kMaxBandRows);
  bandRows = llvm::divideCeil(rows, bandCount == 1 ? 1 : llvm::alignTo(bandCount, 2));
  Indices counts{shape[0], b.divideUp(shape[1], bandRows), stripCount, b.divideUp(channels, width)};
  b.forEachItem(counts, work * bandRows, [&](ArrayRef<Index> position) {
    Item item = locateStrip(position[2]);
    item.image = position[0];
    item.panel = position[3];
    b.withPartSize(item.panel, width, channels, [&](int64_t count) {
      item.channels = count;
      emitItem(position[1], item);
    });
  });
}

void cpu::emitKernel(KernelBuilder &b, gen::DepthwiseOp op) { DepthwiseKernel(b, op).emit(); }
