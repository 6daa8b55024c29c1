//===- Depthwise.cpp - Depthwise convolutions on a GPU --------------------===//
//
// A thread computes a few channels of a few pixels along a line, which share most of their inputs.
//
//===----------------------------------------------------------------------===//

#include "Anchors.h"

#include <map>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

constexpr int64_t kThreadCount = 128, kMaxUnrolledTaps = 25;

namespace {
class DepthwiseKernel {
public:
  DepthwiseKernel(KernelBuilder &b, gen::DepthwiseOp op);
  void emit();

private:
  /// Adds one line of the window.
  Values addLine(Index line, ValueRange carried);

  KernelBuilder &b;
  gen::DepthwiseOp op;
  ArrayRef<int64_t> filters;
  SmallVector<WindowAxis> axes;
  Indices input, result;
  int64_t channels, lanes, pixels = 1;
  Index image, y, x, channel;
};
} // namespace

DepthwiseKernel::DepthwiseKernel(KernelBuilder &b, gen::DepthwiseOp op)
    : b(b), op(op), filters(getTensorType(op.getFilters()).getShape()),
      axes(op.getWindow().getAxes(2)), input(b.getShape(op.getInput())), result(b.getShape(op)),
      channels(filters.back()), lanes(channels % kQuad == 0 ? kQuad : 1) {
  // More work for each thread saves loads, as long as there are threads enough.
  int64_t threads = estimateSize(getTensorType(op).getShape()) / lanes;
  while (pixels < 4 && threads / (2 * pixels) >= b.target.unitCount * 256)
    pixels *= 2;
}

Values DepthwiseKernel::addLine(Index line, ValueRange carried) {
  auto checkBounds = [&](Index index, size_t axis) {
    // The last thread of a line may have pixels beyond it.
    bool mayLeave = axes[axis].padBelow > 0 || axes[axis].padAbove > 0 || (axis == 1 && pixels > 1);
    return mayLeave ? b.isWithin(index, input[1 + axis]) : b.always();
  };
  Index row = y * axes[0].stride + line * axes[0].dilation - axes[0].padBelow;
  Value hasRow = checkBounds(row, 0);
  std::map<int64_t, Values> loaded;
  auto getInputs = [&](int64_t offset) -> const Values & {
    auto [entry, isNew] = loaded.try_emplace(offset);
    if (!isNew)
      return entry->second;
    Index column = x * axes[1].stride + offset - axes[1].padBelow;
    auto read = [&] { return b.read(op.getInput(), {image, row, column, channel}, lanes); };
    return entry->second = b.choose(b.both(hasRow, checkBounds(column, 1)), read,
                                    [&] { return Values(lanes, b.scalar(0)); });
  };

  Values sums = carried;
  for (int64_t tap : llvm::seq(filters[1])) {
    Values weights =
        b.load(*b.find(op.getFilters()) + (line * filters[1] + tap) * channels + channel, lanes);
    for (int64_t pixel : llvm::seq(pixels))
      for (auto [lane, element] :
           llvm::enumerate(getInputs(pixel * axes[1].stride + tap * axes[1].dilation)))
        sums[pixel * lanes + lane] = b.fma(element, weights[lane], sums[pixel * lanes + lane]);
  }
  return sums;
}

void DepthwiseKernel::emit() {
  Indices counts{result[0], result[1], b.divideUp(result[2], pixels), channels / lanes};
  Index total = gen::multiplyAll(counts);
  Index number =
      b.locateBlock(b.divideUp(total, b.block.threadCount)).front() * b.block.threadCount +
      b.thread;
  b.block.awaitInputs();
  b.when(b.isLess(number, total), [&] {
    Indices place = b.delinearize(number, counts);
    image = b.pin(place[0]);
    y = b.pin(place[1]);
    x = b.pin(place[2]) * pixels;
    channel = b.pin(place[3]) * lanes;
    Values sums(pixels * lanes, b.scalar(0));
    if (filters[0] * filters[1] > kMaxUnrolledTaps)
      sums = b.loop(filters[0], sums,
                    [&](Index line, ValueRange carried) { return addLine(line, carried); });
    else
      for (int64_t line : llvm::seq(filters[0]))
        sums = addLine(line, sums);

    SmallVector<KernelBuilder::Run> runs;
    for (int64_t pixel : llvm::seq(pixels)) {
      auto [isInside, column] = b.clamp(x + pixel, result[2], counts[2] * pixels);
      runs.push_back({(image * result[1] + y) * result[2] + column, channel,
                      Values(ArrayRef(sums).slice(pixel * lanes, lanes)), isInside});
    }
    b.write(runs);
  });
}

void simt::emitKernel(const KernelSite &site, gen::DepthwiseOp op) {
  if (getTensorType(op.getFilters()).getDimSize(2) != 1)
    return site.emitter.fail("a GPU needs groups of one channel");
  KernelBuilder b = site.start(op, std::min(kThreadCount, site.target.maxThreads));
  DepthwiseKernel(b, op).emit();
}
