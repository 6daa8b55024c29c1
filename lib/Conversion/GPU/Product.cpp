//===- Product.cpp - Products and convolutions on a GPU -------------------===//
//
// A block streams both factors through a ring of stages in shared memory. At the end its warps
// leave their sums there too. Each thread then gathers neighbouring sums, from all warps and blocks
// that shared the summed axis and always in the same order, and applies the fused ops.
//
//===----------------------------------------------------------------------===//

#include "Anchors.h"
#include "Cluster.h"
#include "Factor.h"
#include "ProductTile.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

/// How many rows' results a thread has in flight.
constexpr int64_t kRowsPerBatch = 4;

namespace {
/// One factor's way into shared memory. Each thread moves the same quad of several rows.
struct Stream {
  Factor factor;
  SharedTile tile;
  int64_t rowsPerPass = 0;
  SmallVector<Factor::Row> rows;
  bool isAsynchronous = false;
};

class ProductKernel {
public:
  ProductKernel(KernelBuilder &b, gen::ContractionOp op, Method method, const ProductTile &tile);
  void emit();

private:
  Stream makeStream(const Factor &factor, int64_t tileRows, function_ref<Index(Index)> getRow);
  Address getTarget(const Stream &stream, size_t pass, Index stage);
  /// Starts to read a round. Returns what `land` has yet to store.
  Values fetch(const Stream &stream, Index round, Index stage);
  void land(const Stream &stream, ValueRange elements, Index stage);
  void endGroup();
  /// Waits until all but the latest groups of copies are visible to the block.
  void awaitCopies(int64_t pendingGroups);
  Values multiply(const WarpProduct &warp, Index slice);

  /// The row of the first factor and of the result, or a valid one in its place.
  std::pair<Value, Index> getRow(Index inTile);
  std::pair<Value, Index> getColumn(Index inTile);
  Values gather(Address sums);
  /// The direct sums of each of `rows` with each of `columns`.
  Values recompute(ArrayRef<Index> rows, ArrayRef<Index> columns);
  void writeResults(Address sums);

  KernelBuilder &b;
  gen::ContractionOp op;
  Method method;
  ProductTile tile;
  int64_t depth, columnCount, rounds;
  Index rowCount, group, firstRow, firstColumn, rank;
  /// This thread's quad within a stage, and the first row that it moves.
  Index quad, firstMoved;
  std::optional<Stream> left, right;
};
} // namespace

/// Keeps LLVM from taking a patch's index apart, which makes each address in the main loop cost
/// several 64-bit instructions.
static Index hide(KernelBuilder &b, Index index) {
  GraphBuilder &builder = b.getBuilder();
  if (index.getConstant() || !b.hasNarrowIndices)
    return index;
  Value word = b.make<arith::IndexCastOp>(builder.getI32Type(), b.getValue(index));
  word = emitPtx(b, "mov.b32 $0, $1;", "=r,r", word, word.getType());
  return b.getIndex(b.make<arith::IndexCastOp>(builder.getIndexType(), word));
}

ProductKernel::ProductKernel(KernelBuilder &b, gen::ContractionOp op, Method method,
                             const ProductTile &tile)
    : b(b), op(op), method(method), tile(tile), depth(getTensorType(op.getPanels()).getDimSize(2)),
      columnCount(getTensorType(op.getPanels()).getDimSize(1)), rounds(tile.countRounds(depth)),
      rowCount(
          gen::multiplyAll(ArrayRef<Index>(b.getShape(op)).drop_front(op.getBatch()).drop_back())) {
  Indices place =
      b.locateBlock({b.getShape(op.getPanels()).front(), b.divideUp(rowCount, tile.rows),
                     b.divideUp(columnCount, tile.columns), tile.cluster},
                    tile.cluster);
  group = b.pin(place[0]);
  firstRow = b.pin(place[1]) * tile.rows;
  firstColumn = b.pin(place[2]) * tile.columns;
  rank = b.pin(place[3]);
  int64_t quadsPerRow = tile.getStageDepth() / kQuad;
  quad = b.pin(b.remainder(b.thread, quadsPerRow));
  firstMoved = b.divide(b.thread, quadsPerRow);
}

std::pair<Value, Index> ProductKernel::getRow(Index inTile) {
  auto [isInside, row] =
      b.clamp(firstRow + inTile, rowCount, b.divideUp(rowCount, tile.rows) * tile.rows);
  return {isInside, op.getBatch() > 0 ? group * rowCount + row : row};
}

std::pair<Value, Index> ProductKernel::getColumn(Index inTile) {
  return b.clamp(firstColumn + inTile, columnCount, llvm::alignTo(columnCount, tile.columns));
}

//===----------------------------------------------------------------------===//
// The main loop
//===----------------------------------------------------------------------===//

Stream ProductKernel::makeStream(const Factor &factor, int64_t tileRows,
                                 function_ref<Index(Index)> getRow) {
  int64_t steps = std::min(tile.stages, rounds) * tile.slices * tile.steps;
  Stream stream{
      factor, {b, method, tileRows, steps}, b.block.threadCount * kQuad / tile.getStageDepth()};
  stream.isAsynchronous = b.target.isCuda() && b.elementType.isF32() && factor.hasAlignedQuads();
  for (int64_t row = 0; row < tileRows; row += stream.rowsPerPass) {
    Factor::Row &added = stream.rows.emplace_back(factor.getRow(getRow(firstMoved + row)));
    if (stream.isAsynchronous && !added.corner.empty())
      for (Index &index : llvm::concat<Index>(MutableArrayRef(added.start), added.corner))
        index = hide(b, index);
  }
  return stream;
}

Address ProductKernel::getTarget(const Stream &stream, size_t pass, Index stage) {
  Index step = b.divide(quad, kStepDepth / kQuad);
  return stream.tile.at(firstMoved + pass * stream.rowsPerPass,
                        stage * (tile.slices * tile.steps) + step,
                        quad * kQuad - step * kStepDepth);
}

Values ProductKernel::fetch(const Stream &stream, Index round, Index stage) {
  Index first = (rank * rounds + round) * tile.getStageDepth(), k = first + quad * kQuad;
  // If a stage lies under one tap of the window, the whole block finds that tap once.
  Index located = stream.factor.hasRunsOf(tile.getStageDepth()) ? first : k;
  int64_t bound = tile.cluster * rounds * tile.getStageDepth();
  Values elements;
  for (auto [pass, row] : llvm::enumerate(stream.rows)) {
    if (!stream.isAsynchronous) {
      elements.append(stream.factor.readQuad(row, k, bound));
      continue;
    }
    auto [source, exists] = stream.factor.locate(row, located, b.isBelow(located, depth, bound));
    source = source + (k - located);
    if (!row.corner.empty())
      source.index = hide(b, source.index);
    Address target = getTarget(stream, pass, stage);
    GraphBuilder &builder = b.getBuilder();
    // What is not read is filled with zeros.
    Value count =
        matchPattern(exists, m_One()) ? nullptr : b.getValue(b.select(exists, Index(kQuad), 0));
    nvgpu::DeviceAsyncCopyOp::create(builder, builder.getType<nvgpu::DeviceAsyncTokenType>(),
                                     target.buffer, b.getValue(target.index), source.buffer,
                                     b.getValue(source.index), builder.getIndexAttr(kQuad), count,
                                     /*bypassL1=*/builder.getUnitAttr());
  }
  return elements;
}

void ProductKernel::land(const Stream &stream, ValueRange elements, Index stage) {
  for (size_t pass = 0; pass * kQuad < elements.size(); ++pass)
    b.store(elements.slice(pass * kQuad, kQuad), getTarget(stream, pass, stage));
}

void ProductKernel::endGroup() {
  if (left->isAsynchronous || right->isAsynchronous)
    NVVM::CpAsyncCommitGroupOp::create(b.getBuilder());
}

void ProductKernel::awaitCopies(int64_t pendingGroups) {
  if (left->isAsynchronous || right->isAsynchronous)
    NVVM::CpAsyncWaitGroupOp::create(b.getBuilder(), pendingGroups);
  b.block.barrier();
}

Values ProductKernel::multiply(const WarpProduct &warp, Index slice) {
  int64_t ahead = rounds <= tile.stages ? rounds : tile.stages - 1;
  auto fill = [&](const Stream &stream, int64_t round) {
    land(stream, fetch(stream, round, round), round);
  };
  // Weights are on their way while the kernel before this one finishes.
  bool startsEarly = right->factor.isWeight();
  if (startsEarly)
    for (int64_t round : llvm::seq(ahead))
      fill(*right, round);
  b.block.awaitInputs();
  for (int64_t round : llvm::seq(ahead)) {
    if (!startsEarly)
      fill(*right, round);
    fill(*left, round);
    endGroup();
  }

  return b.loop(rounds, warp.getZeros(), [&](Index round, ValueRange carried) {
    awaitCopies(ahead - 1);
    Value hasMore = ahead < rounds ? b.isLess(round + ahead, rounds) : b.isLess(0, 0);
    Index next = b.pin(b.remainder(round + ahead, tile.stages));
    auto fetchNext = [&](const Stream &stream) {
      size_t count = stream.isAsynchronous ? 0 : stream.rows.size() * kQuad;
      return b.choose(
          hasMore, [&] { return fetch(stream, round + ahead, next); },
          [&] { return Values(count, b.scalar(0)); });
    };
    Values lefts = fetchNext(*left), rights = fetchNext(*right), sums = carried;
    endGroup();
    Index first = (b.pin(b.remainder(round, tile.stages)) * tile.slices + slice) * tile.steps;
    for (int64_t step : llvm::seq(tile.steps))
      sums = warp.step(left->tile, first + step, right->tile, first + step, sums);
    if (ahead < rounds) {
      land(*left, lefts, next);
      land(*right, rights, next);
    }
    return sums;
  });
}

//===----------------------------------------------------------------------===//
// The results
//===----------------------------------------------------------------------===//

Values ProductKernel::gather(Address sums) {
  Values total;
  for (int64_t part : llvm::seq(tile.cluster * tile.slices)) {
    Address address = sums + part % tile.slices * tile.rows * tile.getSumPitch(method);
    Values elements = tile.cluster == 1 ? b.load(address, kQuad)
                                        : loadQuadFromBlock(b, address, part / tile.slices);
    for (auto [element, earlier] : llvm::zip(elements, total))
      element = b.add(earlier, element);
    total = elements;
  }
  return total;
}

Values ProductKernel::recompute(ArrayRef<Index> rows, ArrayRef<Index> columns) {
  Values zeros(rows.size() * columns.size(), b.scalar(0));
  return b.loop(depth, zeros, [&](Index k, ValueRange carried) {
    Values weights = llvm::map_to_vector(columns, [&](Index column) {
      return right->factor.readElement(right->factor.getRow(group * columnCount + column), k);
    });
    Values sums;
    for (Index row : rows) {
      Value element = left->factor.readElement(left->factor.getRow(row), k);
      for (Value weight : weights)
        sums.push_back(b.fma(element, weight, carried[sums.size()]));
    }
    return sums;
  });
}

void ProductKernel::writeResults(Address sums) {
  int64_t quadsPerRow = tile.columns / kQuad, rowsPerPass = b.block.threadCount / quadsPerRow;
  int64_t share = tile.rows / tile.cluster, passes = llvm::divideCeil(share, rowsPerPass);
  int64_t batch = std::min(passes, kRowsPerBatch), runLength = columnCount % kQuad == 0 ? kQuad : 1;
  Index line = b.divide(b.thread, quadsPerRow),
        inTile = b.pin(b.thread - line * quadsPerRow) * kQuad;
  SmallVector<Value> areColumnsInside;
  Indices columns;
  for (int64_t offset = 0; offset < kQuad; offset += runLength) {
    auto [isInside, column] = getColumn(inTile + offset);
    areColumnsInside.push_back(isInside);
    for (int64_t lane : llvm::seq(runLength))
      columns.push_back(column + lane);
  }

  auto writeBatch = [&](Index number) {
    Values elements, areRowsInside;
    Indices rows;
    for (int64_t pass : llvm::seq(batch)) {
      Index own = rank * share + line + (number * batch + pass) * rowsPerPass;
      auto [isInside, row] = getRow(own);
      areRowsInside.push_back(isInside);
      rows.push_back(row);
      elements.append(gather(sums + own * tile.getSumPitch(method) + inTile));
    }
    if (method != Method::Direct)
      elements = b.choose(
          b.areFinite(elements), [&] { return elements; },
          [&] { return recompute(rows, columns); });
    SmallVector<KernelBuilder::Run> runs;
    for (size_t first = 0; first < elements.size(); first += runLength)
      runs.push_back(
          {rows[first / kQuad],
           columns[first % kQuad] + (op.getBatch() > 0 ? 0 : group * columnCount),
           Values(ArrayRef(elements).slice(first, runLength)),
           b.both(areRowsInside[first / kQuad], areColumnsInside[first % kQuad / runLength])});
    b.write(runs);
  };
  b.when(b.isBelow(line, share, rowsPerPass), [&] { b.loop(passes / batch, writeBatch); });
}

void ProductKernel::emit() {
  int64_t groups = op.getBatch() > 0 ? 1 : getTensorType(op.getPanels()).getDimSize(0);
  Factor input = op.getSizes().empty()
                     ? Factor(b, op.getInput(), depth)
                     : Factor(b, op.getInput(), op.getSizes(), op.getWindow(), groups, group, op);
  left.emplace(makeStream(input, tile.rows, [&](Index row) { return getRow(row).second; }));
  right.emplace(makeStream({b, op.getPanels(), depth}, tile.columns,
                           [&](Index row) { return group * columnCount + getColumn(row).second; }));

  Indices place =
      b.delinearize(b.divide(b.thread, kWarpSize),
                    {tile.slices, tile.rows / tile.warpRows, tile.columns / tile.warpColumns});
  WarpProduct warp(b, method, tile.warpRows, tile.warpColumns, place[1] * tile.warpRows,
                   place[2] * tile.warpColumns);
  Values sums = multiply(warp, place[0]);

  awaitCopies(0);
  b.block.releaseAll();
  int64_t pitch = tile.getSumPitch(method);
  Address gathered = b.allocate(tile.slices * tile.rows * pitch);
  warp.forEachRun(sums, [&](Index row, Index column, ValueRange run) {
    b.store(run, gathered + (place[0] * tile.rows + row) * pitch + column);
  });
  tile.cluster > 1 ? publishToCluster(b) : b.block.barrier();
  writeResults(gathered);
  // A block's shared memory ends with it.
  if (tile.cluster > 1)
    awaitCluster(b);
}

void simt::emitKernel(const KernelSite &site, gen::ContractionOp op) {
  ArrayRef<int64_t> panels = getTensorType(op.getPanels()).getShape();
  if (panels.back() != 1)
    return site.emitter.fail("a GPU needs panels of one column");
  Type type = getElementType(op);
  bool mayRound = type.isF32() && (site.method == Method::Tf32 || op.getSplit());
  Method method = mayRound ? site.method : Method::Direct;
  int64_t rows = estimateSize(getTensorType(op).getShape().drop_front(op.getBatch()).drop_back());
  bool copiesDirectly = site.target.isCuda() && type.isF32() && panels[2] % kQuad == 0 &&
                        site.emitter.findBuffer(op.getInput());
  ProductTile tile = ProductTile::choose(site.target, method,
                                         {estimateSize(panels.front()), rows, panels[2], panels[1],
                                          type.getIntOrFloatBitWidth() / 8, copiesDirectly});
  KernelBuilder b = site.start(op, tile.getThreadCount());
  ProductKernel(b, op, method, tile).emit();
}
