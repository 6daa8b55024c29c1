//===- Product.cpp - Some rows times a panel of weights -------------------===//

#include "Product.h"

#include "Anchors.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

constexpr int64_t kMinPairRows = 5;
/// Up to this depth, a trip through memory between a tile and its epilogue would show.
constexpr int64_t kMaxShallowDepth = 64;

Product::Product(KernelBuilder &b, Rows rows, Value panels, Value pairTerms,
                 std::optional<int64_t> totalRows)
    : b(b), rows(std::move(rows)), pairTerms(pairTerms), panels(*b.find(panels)),
      panelCount(getTensorType(panels).getDimSize(1)), depth(getTensorType(panels).getDimSize(2)),
      width(getTensorType(panels).getDimSize(3)), totalRows(totalRows),
      tile(RegisterTile::chooseRows(b.target, totalRows, width / b.lanes, bool(pairTerms))) {}

void Product::reserve(int64_t capacity, bool mayBeSmall) {
  int64_t tallest = mayBeSmall && !totalRows ? tile.getMaxRows(b.target) : 0;
  tiles.emplace(b, tile.rows, totalRows, capacity, tallest);
  // The last tile may reach beyond the block.
  capacity += tallest;
  if (pairTerms) {
    pairSums.emplace(b, pairTerms, rows.getDepth(), capacity);
    blockDepth = pairSums->getBlockDepth();
  } else {
    // Partial sums of blocks also keep a long sum accurate.
    constexpr int64_t kMaxBlockDepth = 512;
    blockDepth = llvm::divideCeil(depth, llvm::divideCeil(depth, kMaxBlockDepth));
    // Otherwise a tile may have more rows than are left.
    if (totalRows)
      inPlace = rows.find();
  }
  blockCount = llvm::divideCeil(depth, blockDepth);
  pitch = inPlace ? depth : getRowPitch(b, pairSums ? pairSums->getPaddedDepth() : depth);
  packed = b.allocate(inPlace ? 0 : capacity * pitch + b.lanes);
  partialSums = b.allocate(capacity * width);
}

void Product::prepare(Index group, Index count, function_ref<Index(Index)> getRow) {
  if (inPlace)
    return;
  std::optional<Address> source = pairSums ? rows.find() : std::nullopt;
  auto getTarget = [&](Index row) { return packed + row * pitch; };
  auto getSource = [&](Index row) {
    return source ? *source + getRow(row) * rows.getDepth() : getTarget(row);
  };
  // Each step takes a few rows, which stay in the first cache, and whose latencies overlap.
  int64_t batch = std::clamp<int64_t>(b.target.getL1Bytes() / 4 / (pitch * b.elementBytes), 1, 16);
  b.loop(b.divideUp(count, batch), [&](Index number) {
    auto forEachRow = [&](function_ref<void(Index)> step) {
      b.loop(b.minimum(batch, count - number * batch),
             [&](Index row) { step(number * batch + row); });
    };
    if (!source)
      forEachRow([&](Index row) { rows.copy(group, getRow(row), getTarget(row)); });
    if (!pairSums)
      return;
    forEachRow([&](Index row) { pairSums->measureRow(row, getSource(row)); });
    forEachRow([&](Index row) { pairSums->scaleRow(row, getSource(row), getTarget(row)); });
  });
}

TileOperands Product::getOperands(Address left, Index panel, Index block) {
  Index first = block * blockDepth;
  return {left + first, pitch, panels + (panel * depth + first) * width, width,
          depth % blockDepth == 0 ? blockDepth : b.minimum(blockDepth, depth - first)};
}

void Product::prefetchRows(Address source, Index row, Index panel, Index block,
                           TileOperands &operands) {
  operands.aheadPitch = llvm::divideCeil(tile.rows * rows.getAdvance(), panelCount * depth);
  operands.ahead =
      source + row * rows.getAdvance() +
      (b.remainder(panel, panelCount) * depth + block * blockDepth) * operands.aheadPitch;
}

Values Product::multiplyBlock(RegisterTile shape, const TileOperands &operands, Index row,
                              Index panel, Index block, bool isDirect) {
  return pairSums ? pairSums->multiply(shape, operands, row, panel, block, isDirect)
                  : multiplyTile(b, shape, operands);
}

static Values addAll(KernelBuilder &b, ValueRange x, ValueRange y) {
  return llvm::map_to_vector(llvm::zip_equal(x, y), [&](auto pair) {
    return b.add(std::get<0>(pair), std::get<1>(pair));
  });
}

Values Product::guard(Values sums, Address left, Index row, Index panel, int64_t columns) {
  auto redo = [&] {
    b.countRedone(columns);
    RegisterTile oneRow{1, int64_t(sums.size())};
    return b.loop(blockCount, Values(sums.size(), b.splat(0)), [&](Index block, ValueRange sums) {
      return addAll(b, sums,
                    multiplyBlock(oneRow, getOperands(left + row * pitch, panel, block), row, panel,
                                  block, /*isDirect=*/true));
    });
  };
  return b.choose(
      b.either(tiles->isAlone(), pairSums->canKeep(sums, row, panel)), [&] { return sums; }, redo);
}

void Product::multiply(Index firstRow, Index count, Index group, Index panel, int64_t columns,
                       Finish finish, function_ref<void(Index)> foresee) {
  Address left = inPlace ? *inPlace + firstRow * pitch : packed;
  int64_t vectors = llvm::divideCeil(columns, b.lanes);
  panel = group * panelCount + panel;
  std::optional<Address> frontier =
      areWeightsNear && totalRows != 1 ? rows.findFrontier(firstRow + count) : std::nullopt;
  bool finishesInRegisters = !pairSums && depth <= kMaxShallowDepth && totalRows;

  auto multiplyTile = [&](const RowTiles::Tile &part, Index block) {
    Index first = part.first;
    int64_t height = part.height;
    TileOperands operands = getOperands(left + first * pitch, panel, block);
    if (frontier)
      prefetchRows(*frontier, first, panel, block, operands);
    else if (totalRows != 1)
      tiles->prefetchWeights(part, operands);
    // Few rows wait for their loads, or for the weights, either way.
    Values sums = multiplyBlock({height, vectors}, operands, first, panel, block,
                                /*isDirect=*/part.isAlone || height < kMinPairRows);
    auto forEachRow = [&](Finish body) {
      for (int64_t row : llvm::seq(height))
        body(first + row, ArrayRef(sums).slice(row * vectors, vectors));
    };
    if (finishesInRegisters)
      return forEachRow(finish);
    auto keep = [&](Index row, ValueRange sums) { b.storeRow(sums, partialSums + row * width); };
    auto accumulate = [&](Index row, ValueRange sums) {
      keep(row, addAll(b, sums, b.loadRow(partialSums + row * width, vectors)));
    };
    b.when(b.isEqual(block, 0), [&] { forEachRow(keep); }, [&] { forEachRow(accumulate); });
  };
  auto finishRow = [&](Index row) {
    Values sums = b.loadRow(partialSums + row * width, vectors);
    finish(row, pairSums ? guard(sums, left, row, panel, columns) : sums);
  };
  b.loop(blockCount, [&](Index block) {
    tiles->forEach(count, [&](const RowTiles::Tile &part) {
      auto inLastBlock = [&](function_ref<void(Index)> body) {
        b.when(b.isEqual(block, blockCount - 1),
               [&] { b.loop(part.rows, [&](Index row) { body(part.first + row); }); });
      };
      if (foresee)
        inLastBlock(foresee);
      tiles->withHeight(part, [&](const RowTiles::Tile &part) { multiplyTile(part, block); });
      if (!finishesInRegisters)
        inLastBlock(finishRow);
    });
  });
}

Rows cpu::getRows(KernelBuilder &b, gen::ContractionOp op) {
  int64_t groups = op.getBatch() == 0 ? getTensorType(op.getPanels()).getDimSize(0) : 1;
  return {b, op.getInput(), op.getSizes(), op.getWindow(), groups, op};
}

int64_t Product::chooseBlockRows() {
  int64_t rowBytes = rows.getDepth() * b.elementBytes;
  areWeightsNear = panelCount * width * rowBytes <= b.target.getL2Bytes() / 4;
  // Weights that stay in the second cache are cheap to read again, so the rows can use the first.
  if (areWeightsNear)
    return std::clamp<int64_t>(b.target.getL1Bytes() / 2 / rowBytes, 8, 64);
  // This many hide the time that weights take to arrive. Two threads then share a short sequence by
  // its rows, which stay with them from layer to layer.
  constexpr int64_t kEnoughRows = 112;
  return std::min(kEnoughRows, b.target.getL2Bytes() * 5 / 8 / rowBytes);
}

void cpu::emitKernel(KernelBuilder &b, gen::ContractionOp op) {
  Indices shape = b.getShape(op), panels = b.getShape(op.getPanels());
  Index rowCount = multiplyAll(ArrayRef(shape).drop_front(op.getBatch()).drop_back());
  Product product(b, getRows(b, op), op.getPanels(), op.getPairTerms(), rowCount.getConstant());
  int64_t width = product.getPanelWidth(), columnCount = *shape.back().getConstant();
  if (op.getBatch() == 0)
    columnCount /= *panels.front().getConstant();
  RowBlocks blocks(b, rowCount, product.getTileRows(), product.chooseBlockRows());
  // Sequences are often short, and images are not.
  product.reserve(blocks.getCapacity(), /*mayBeSmall=*/shape.size() <= 3);

  bool isResultFar = multiplyAll(shape).getConstant() > 2 * b.target.getL2Bytes() / b.elementBytes;
  // A convolution's groups lie side by side, so a thread should have all of them for its rows.
  bool isBatched = op.getBatch() > 0;
  Indices counts{panels[0], blocks.getCount(), panels[1]};
  if (!isBatched)
    std::swap(counts[0], counts[1]);
  b.forEachItem(counts, blocks.getCapacity() * product.getRowWork(), [&](ArrayRef<Index> item) {
    Index group = item[isBatched ? 0 : 1], panel = item[2];
    auto [first, count] = blocks.getRows(item[isBatched ? 1 : 0]);
    Index firstRow = isBatched ? group * rowCount + first : first;
    Index firstColumn = (isBatched ? 0 : group * columnCount) + panel * width;
    b.when(b.either(b.startsRange(), b.isEqual(panel, 0)),
           [&] { product.prepare(group, count, [&](Index row) { return firstRow + row; }); });
    b.withPartSize(panel, width, columnCount, [&](int64_t columns) {
      auto foresee = [&](Index row) { b.prefetchResults(firstRow + row, firstColumn, columns); };
      product.multiply(
          firstRow, count, group, panel, columns,
          [&](Index row, ValueRange sums) {
            b.writeRow(sums, firstRow + row, firstColumn, columns);
          },
          isResultFar ? function_ref<void(Index)>(foresee) : nullptr);
    });
  });
}
