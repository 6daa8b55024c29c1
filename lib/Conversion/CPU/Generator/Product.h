//===- Product.h - Some rows times a panel of weights ---------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PRODUCT_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PRODUCT_H

#include "PairSums.h"
#include "RowTiles.h"
#include "Rows.h"

namespace mlir::ng::cpu {

/// Multiplies a block of rows, which stays in cache, by one panel after another.
class Product {
public:
  /// Takes a row's number within the block, and its finished vectors.
  using Finish = function_ref<void(Index row, ValueRange vectors)>;

  /// Tiles cover `totalRows` rows in all, which are consecutive if that is static. `pairTerms` may
  /// be null.
  Product(KernelBuilder &b, Rows rows, Value panels, Value pairTerms,
          std::optional<int64_t> totalRows);

  int64_t getTileRows() const { return tile.rows; }
  int64_t getPanelWidth() const { return width; }
  /// The vector instructions that a row takes with one panel.
  int64_t getRowWork() const { return rows.getDepth() * tile.vectors; }

  /// How many rows a block should have, if all weights are read again for each.
  int64_t chooseBlockRows();
  /// Reserves memory for blocks of up to `capacity` rows, a multiple of the tile's. More code
  /// is worth having if a dynamic total `mayBeSmall`.
  void reserve(int64_t capacity, bool mayBeSmall = false);
  /// Makes a block of `count` rows ready, of which `getRow` gives the numbers.
  void prepare(Index group, Index count, function_ref<Index(Index)> getRow);
  /// Multiplies the block, which starts at `firstRow`, by the first `columns` of a panel.
  /// `foresee` gets each row one tile before `finish` does.
  void multiply(Index firstRow, Index count, Index group, Index panel, int64_t columns,
                Finish finish, function_ref<void(Index)> foresee = nullptr);

private:
  /// The operands of one block of the depth, for the rows from `left` on.
  TileOperands getOperands(Address left, Index panel, Index block);
  /// Between them, the tiles of all panels fetch the next block of rows, which is at `source`.
  void prefetchRows(Address source, Index row, Index panel, Index block, TileOperands &operands);
  Values multiplyBlock(RegisterTile shape, const TileOperands &operands, Index row, Index panel,
                       Index block, bool isDirect);
  Values guard(Values sums, Address left, Index row, Index panel, int64_t columns);

  KernelBuilder &b;
  Rows rows;
  Value pairTerms;
  Address panels;
  int64_t panelCount, depth, width;
  std::optional<int64_t> totalRows;
  RegisterTile tile;

  std::optional<RowTiles> tiles;
  std::optional<PairSums> pairSums;
  /// Set if the rows are used where they are, and else they are copied to `packed`.
  std::optional<Address> inPlace;
  Address packed, partialSums;
  bool areWeightsNear = false;
  int64_t pitch = 0, blockDepth = 0, blockCount = 0;
};

/// The rows of a contraction.
Rows getRows(KernelBuilder &b, gen::ContractionOp op);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PRODUCT_H
