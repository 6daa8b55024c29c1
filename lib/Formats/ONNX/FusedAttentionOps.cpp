//===- FusedAttentionOps.cpp - ONNX Runtime's fused attention -------------===//
//
// Shapes here have a batch of B, H heads of D elements, S queries and T keys.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// From `[B, S, H * D]` to `[B, H, S, D]`.
static Value splitHeads(OpEmitter &b, Value x, AffineExpr headCount) {
  SymbolicShape shape = b.getShape(x);
  requireCount(shape, 3, "the shape of a sequence");
  x = b.reshape(x, {shape[0], shape[1], headCount, b.floorDivide(shape[2], headCount)});
  return b.transpose(x, {0, 2, 1, 3});
}

static Value mergeHeads(OpEmitter &b, Value x) {
  return b.flatten(b.transpose(x, {0, 2, 1, 3}), 2, 4);
}

/// Successive parts of the last axis.
static Values splitWidth(OpEmitter &b, Value x, ArrayRef<AffineExpr> widths) {
  return splitAxis(b, x, getRank(x) - 1, widths);
}

static Value toBias(OpEmitter &b, Value isAllowed, Type type, double penalty) {
  return apply<SelectOp>(b, isAllowed, b.splat({}, type, 0), penalty);
}

/// `bias` is optional, and broadcasts to `[B, H, S, T]`.
static Value attend(OpEmitter &b, Node &node, Value query, Value key, Value value, Value bias) {
  SymbolicShape shape = b.getShape(query);
  requireCount(b.getShape(key), 4, "the shape of the keys");
  double scale = node.getFloat("scale");
  if (scale == 0) {
    require(getStaticSize(shape[3]) > 0, "a head needs a static size");
    scale = 1 / std::sqrt(*getStaticSize(shape[3]));
  }
  shape[3] = b.getShape(key)[2];
  return mergeHeads(b, b.make<AttentionOp>(query, key, value,
                                           bias ? broadcastTo(b, bias, shape) : nullptr, scale));
}

//===----------------------------------------------------------------------===//
// Attention and MultiHeadAttention
//===----------------------------------------------------------------------===//

/// Which keys a mask lets through. It holds flags, or lengths and perhaps starts after them.
static Value readKeyMask(OpEmitter &b, Value mask, AffineExpr batch, AffineExpr keyCount) {
  require(1 <= getRank(mask) && getRank(mask) <= 3, "a mask of rank {0} is not supported",
          getRank(mask));
  if (getRank(mask) > 1)
    return b.unsqueeze(apply<GreaterOp>(b, mask, 0), getAxisRange(1, 5 - getRank(mask)));
  bool hasStarts = b.getShape(mask).front() == SymbolicShapes::normalize(batch * 2);
  AffineExpr one = b.getSize(1);
  Value bounds =
      b.reshape(b.convert(mask, b.getI64Type()), {one + hasStarts, batch, one, one, one});
  Value keys = b.getPositions(keyCount, 0), isKept = apply<LessOp>(b, keys, b.pick(bounds, 0, 0));
  return hasStarts ? apply<AndOp>(b, isKept, apply<GreaterEqOp>(b, keys, b.pick(bounds, 0, 1)))
                   : isKept;
}

static Value attendWithMasks(OpEmitter &b, Node &node, Value query, Value key, Value value,
                             Value mask, Value bias) {
  Type type = getElementType(query);
  SymbolicShape shape = b.getShape(query);
  AffineExpr keyCount = b.getShape(key)[2];
  double penalty = node.getFloat("mask_filter_value", -10000);
  if (mask)
    bias = addIfGiven(b, toBias(b, readKeyMask(b, mask, shape[0], keyCount), type, penalty), bias);
  if (node.getInt("unidirectional")) {
    SymbolicShape matrix{shape[2], keyCount};
    Value last =
        apply<AddOp>(b, b.getPositions(matrix, 0), b.fromSize(keyCount - shape[2], b.getI64Type()));
    Value isPast = apply<LessEqOp>(b, b.getPositions(matrix, 1), last);
    bias = addIfGiven(b, toBias(b, isPast, type, -INFINITY), bias);
  }
  return attend(b, node, query, key, value, bias);
}

static Values importAttention(OpEmitter &b, Node &node) {
  AffineExpr headCount = b.getSize(node.getCount("num_heads"));
  Value projected = multiplyMatrices(b, node.getInput(0), node.getInput(1, /*minRank=*/2));
  projected = addIfGiven(b, projected, node.getOptionalInput(2));
  SymbolicShape widths = node.getSizes("qkv_hidden_sizes");
  if (widths.empty())
    widths.assign(3, b.getShape(projected).back().floorDiv(3));
  requireCount(widths, 3, "qkv_hidden_sizes");
  Values parts = splitWidth(b, projected, widths);
  for (Value &part : parts)
    part = splitHeads(b, part, headCount);
  if (Value past = node.getOptionalInput(4)) {
    requireCount(b.getShape(past), 5, "the shape of past");
    for (int64_t part : {1, 2})
      parts[part] = b.concat({b.pick(past, 0, part - 1), parts[part]}, 2);
  }
  Values outputs{attendWithMasks(b, node, parts[0], parts[1], parts[2], node.getOptionalInput(3),
                                 node.getOptionalInput(5))};
  if (node.getOutputCount() > 1)
    outputs.push_back(b.concat({b.unsqueeze(parts[1], 0), b.unsqueeze(parts[2], 0)}, 0));
  return outputs;
}

static Values importMultiHeadAttention(OpEmitter &b, Node &node) {
  AffineExpr headCount = b.getSize(node.getCount("num_heads"));
  // An input of rank 5 interleaves several of the three, as [B, S, H, count, D].
  Values parts;
  while (parts.size() < 3) {
    Value input = node.getInput(parts.size(), /*minRank=*/3);
    if (getRank(input) != 5)
      parts.push_back(input);
    else
      for (int64_t part : llvm::seq<int64_t>(3 - parts.size()))
        parts.push_back(b.flatten(b.pick(input, 3, part), 2, 4));
  }

  // Keys and values of rank 4 come from a cache, and have their biases already.
  Value biases = node.getOptionalInput(3);
  AffineExpr offset = b.getSize(0);
  for (auto [position, part] : llvm::enumerate(parts)) {
    AffineExpr width = b.getShape(part).back();
    if (getRank(part) != 4) {
      if (biases)
        part = apply<AddOp>(b, part,
                            b.sliceAlong(b.flatten(biases, 0, getRank(biases)), 0, offset, width));
      part = splitHeads(b, part, headCount);
    }
    offset = offset + b.getShape(part).back() * headCount;
    if (Value past = position == 0 ? nullptr : node.getOptionalInput(5 + position))
      part = b.concat({past, part}, 2);
  }
  return {attendWithMasks(b, node, parts[0], parts[1], parts[2], node.getOptionalInput(4),
                          node.getOptionalInput(5)),
          parts[1], parts[2]};
}

//===----------------------------------------------------------------------===//
// RotaryEmbedding and GroupQueryAttention
//===----------------------------------------------------------------------===//

/// Turns pairs of the first elements of each head of `x`, `[B, H, S, D]`, by the angles of their
/// `positions`, `[B, S]`. The node's inputs from `cosines` on are the tables of those.
static Value rotate(OpEmitter &b, Node &node, Value x, Value positions, size_t cosines,
                    bool isInterleaved) {
  auto lookUp = [&](size_t table) {
    requireCount(b.getShape(node.getInput(table)), 2, "the shape of a table of angles");
    return b.unsqueeze(b.make<GatherOp>(node.getInput(table), positions, 0), 1);
  };
  Value cosine = lookUp(cosines), sine = lookUp(cosines + 1);
  SymbolicShape shape = b.getShape(x);
  AffineExpr pairCount = b.getShape(cosine).back(), rest = shape.back() - pairCount * 2;
  Values parts = splitWidth(b, x, {pairCount * 2, rest});
  int64_t pairAxis = isInterleaved ? 4 : 3;
  shape.back() = pairCount;
  shape.insert(shape.begin() + pairAxis, b.getSize(2));
  Value pairs = b.reshape(parts.front(), shape);
  Value first = b.pick(pairs, pairAxis, 0), second = b.pick(pairs, pairAxis, 1);
  Value real =
      apply<SubtractOp>(b, apply<MultiplyOp>(b, first, cosine), apply<MultiplyOp>(b, second, sine));
  Value imaginary =
      apply<AddOp>(b, apply<MultiplyOp>(b, first, sine), apply<MultiplyOp>(b, second, cosine));
  pairs = b.concat({b.unsqueeze(real, pairAxis), b.unsqueeze(imaginary, pairAxis)}, pairAxis);
  parts.front() = b.flatten(pairs, 3, 5);
  return rest == 0 ? parts.front() : b.concat(parts, 3);
}

static Value importRotaryEmbedding(OpEmitter &b, Node &node) {
  Value input = node.getInput(0, /*minRank=*/3), x = input, positions = node.getInput(1);
  AffineExpr turnedWidth = b.getShape(node.getInput(2, /*minRank=*/2)).back() * 2;
  if (int64_t declared = node.getInt("rotary_embedding_dim"))
    b.checkEqual(b.getSize(declared), turnedWidth, "{} elements turn, but the tables serve {}");
  require(turnedWidth != 0 && node.getFloat("scale", 1) == 1,
          "the tables must be filled, and scale 1");
  int64_t headCount = node.getInt("num_heads");
  if (getRank(x) != 4)
    x = splitHeads(
        b, x, headCount > 0 ? b.getSize(headCount) : b.floorDivide(b.getShape(x)[2], turnedWidth));
  // A single position is that of the first element.
  if (getRank(positions) != 2)
    positions = apply<AddOp>(b, b.getPositions({b.getSize(1), b.getShape(x)[2]}, 1),
                             b.reshape(positions, {}));
  x = rotate(b, node, x, positions, 2, node.getInt("interleaved"));
  return getRank(input) == 4 ? x : mergeHeads(b, x);
}

static Values importGroupQueryAttention(OpEmitter &b, Node &node) {
  int64_t headCount = node.getCount("num_heads"), groupCount = node.getCount("kv_num_heads");
  require(headCount % groupCount == 0, "num_heads must be a multiple of kv_num_heads");
  require(node.getInt("smooth_softmax") != 1, "smooth_softmax is not supported");
  Values parts{node.getInput(0, /*minRank=*/3), node.getOptionalInput(1), node.getOptionalInput(2)};
  if (!parts[1] || !parts[2]) {
    AffineExpr width = b.getShape(parts[0]).back().floorDiv(headCount + 2 * groupCount);
    parts = splitWidth(b, parts[0], {width * headCount, width * groupCount, width * groupCount});
  }
  for (auto [position, part] : llvm::enumerate(parts))
    part = splitHeads(b, part, b.getSize(position == 0 ? headCount : groupCount));

  // A prompt starts at 0 and may be padded at its end. Later steps end at each sequence's last key.
  Type i64 = b.getI64Type(), type = getElementType(parts[0]);
  AffineExpr one = b.getSize(1), batch = b.getShape(parts[0])[0],
             stepCount = b.getShape(parts[0])[2];
  AffineExpr total = b.readSize(node.getInput(6), "total_sequence_length");
  Value lastKeys = b.reshape(b.convert(node.getInput(5), i64), {batch, one});
  Value starts =
      apply<MultiplyOp>(b, apply<SubtractOp>(b, lastKeys, b.fromSize(stepCount - 1, i64)),
                        b.fromSize(b.isLess(stepCount, total), i64));
  Value positions = apply<AddOp>(b, starts, b.getPositions(stepCount, 0));
  bool isInterleaved = node.getInt("rotary_interleaved");
  if (node.getInt("do_rotary"))
    for (Value &part : MutableArrayRef(parts).drop_back())
      part = rotate(b, node, part, node.getOptionalInput(9) ? node.getInput(9) : positions, 7,
                    isInterleaved);

  Values outputs(1);
  for (size_t position : {1, 2}) {
    Value &part = parts[position], cache = node.getOptionalInput(2 + position);
    if (!cache)
      cache = b.sliceAlong(part, 2, b.getSize(0), b.getSize(0));
    requireCount(b.getShape(cache), 4, "the shape of a cache");
    cache = padAxis(b, cache, 2, b.getSize(0), b.max(total - b.getShape(cache)[2], b.getSize(0)),
                    b.splat({}, type, 0));
    outputs.push_back(writeToCache(b, cache, part, 2, positions));
    part = repeat(b, b.sliceAlong(outputs.back(), 2, b.getSize(0), total),
                  {one, b.getSize(headCount / groupCount), one, one}, Repeat::EachElement);
  }

  Value keys = b.getPositions(total, 0),
        own = b.unsqueeze(apply<MinimumOp>(b, positions, lastKeys), {1, 3});
  Value isVisible = apply<LessEqOp>(b, keys, own);
  if (int64_t window = node.getInt("local_window_size"); window > 0)
    isVisible =
        apply<AndOp>(b, isVisible, apply<GreaterOp>(b, keys, apply<SubtractOp>(b, own, window)));
  Value bias = addIfGiven(b, toBias(b, isVisible, type, -INFINITY), node.getOptionalInput(10));
  outputs.front() = attend(b, node, parts[0], parts[1], parts[2], bias);
  return outputs;
}

ArrayRef<OpEntry> onnx_import::getFusedAttentionOps() {
  static constexpr OpEntry ops[] = {
      {"com.microsoft.Attention", importAttention},
      {"com.microsoft.GroupQueryAttention", importGroupQueryAttention},
      {"com.microsoft.MultiHeadAttention", importMultiHeadAttention},
      {"com.microsoft.RotaryEmbedding", importRotaryEmbedding},
  };
  return ops;
}
