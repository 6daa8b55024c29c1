//===- PairSums.h - Products with fewer multiplications -------------------===//
//
// Winograd's identity `a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1` moves work from the
// multipliers to the adders, since the last two terms are summed once for each row and column. It
// is accurate only if rows and columns have like norms, so each block of the depth is scaled by a
// power of two. That is exact, so a direct product of the scaled operands is still the direct one.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PAIRSUMS_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PAIRSUMS_H

#include "RegisterTile.h"

#include "ngdialect/Dialect/Gen/GenDialect.h"

namespace mlir::ng::cpu {

/// Whether a contraction of `input` with this shape gains from them. `rows` may be dynamic.
bool gainsFromPairSums(const CpuTarget &target, Value input, std::optional<int64_t> rows,
                       int64_t depth, int64_t columns);

/// Gives a contraction whose panels are `weights` its pair terms.
void switchToPairSums(gen::ContractionOp op, ArrayRef<float> weights);

/// What a kernel keeps and computes for some rows, beyond the loop of a tile.
class PairSums {
public:
  /// `terms` are the op's. It reserves scratch memory for `rowCount` rows.
  PairSums(KernelBuilder &b, Value terms, int64_t depth, int64_t rowCount);

  int64_t getBlockDepth() const { return blockDepth; }
  /// The elements that `scaleRow` writes.
  int64_t getPaddedDepth() const;

  /// The two steps that make a row ready. The first chooses its scales, and the second applies them
  /// on the way to `target`, which may be `source`, and notes its other terms.
  void measureRow(Index row, Address source);
  void scaleRow(Index row, Address source, Address target);
  /// One block's share of a tile from `firstRow` on. `panel` counts those of all groups.
  /// `isDirect` multiplies the scaled operands without the identity.
  Values multiply(RegisterTile tile, const TileOperands &operands, Index firstRow, Index panel,
                  Index block, bool isDirect);
  /// Whether a row's finished `sums` are large enough for their error bound.
  Value canKeep(ValueRange sums, Index row, Index panel);

private:
  /// Visits the blocks of a row, with their first step and their length.
  Values forEachBlock(Index row, ValueRange initial,
                      function_ref<Values(Address terms, Index, int64_t, ValueRange)> body);
  /// Visits `count` elements in runs of vectors, which are padded with zeros.
  Values forEachRun(Address source, int64_t count, ValueRange initial,
                    function_ref<Values(Index offset, Values run, Values carried)> body);
  /// Returns the square of the block's factor in the error bound.
  Value scaleBlock(Address source, Address target, int64_t count, Address terms);
  Address getColumnTerms(Index panel, Index block, int64_t term) const;

  KernelBuilder &b;
  int64_t depth, blockDepth, blockCount, width;
  Address columnTerms, rowTerms, rowBounds;
};

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_PAIRSUMS_H
