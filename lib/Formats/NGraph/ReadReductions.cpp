//===- ReadReductions.cpp - Reads reductions, products and normalizations -===//

#include "Node.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

template <typename Op>
static Outputs readReduction(Node &node) {
  return node.make<Op>(node.inputs[0], node.getAxes("reduction_axes", 1));
}

template <typename Reduction, typename Binary>
static Value reduceFromStart(Node &node, Binary) {
  Value total = node.make<Reduction>(node.inputs[0], node.getAxes("reduction_axes"));
  return node.make<Binary>(node.broadcastScalar(node.inputs[1], total), total);
}

static Outputs readReduce(Node &node) {
  return TypeSwitch<Operation *, Value>(getScalarOp(node, "function"))
      .Case([&](AddOp op) { return reduceFromStart<SumOp>(node, op); })
      .Case([&](MultiplyOp op) { return reduceFromStart<ProductOp>(node, op); })
      .Case([&](MaximumOp op) { return reduceFromStart<MaxOp>(node, op); })
      .Case([&](MinimumOp op) { return reduceFromStart<MinOp>(node, op); })
      .Case([&](AndOp op) { return reduceFromStart<AllOp>(node, op); })
      .Case([&](OrOp op) { return reduceFromStart<AnyOp>(node, op); })
      .Default([](Operation *) -> Value {
        refuse("the function must be one of Add, Multiply, Maximum, Minimum, And and Or");
      });
}

template <typename Op>
static Outputs readArgReduction(Node &node) {
  return node.make<Op>(node.inputs[0], node.getInteger("axis"), node.getType("index_element_type"));
}

static Outputs readTopK(Node &node) {
  enum Order { Unsorted, ByIndex, ByValue };
  int64_t axis = node.normalizeAxis(node.getIntegerOrInput("top_k_axis", 2));
  Type indexType = node.getType("index_element_type");
  bool largest = node.getFlag("compute_max");
  // Before v0.18, the maximum form put the later of equal elements first.
  bool tiesToLast = largest && node.inputs.size() == 1 && !node.file.hasLaterKeys;
  Outputs top = node.makeAll<TopKOp>(node.inputs[0], axis, node.getIntegerOrInput("k", 1),
                                     indexType, largest, tiesToLast);
  if (node.getChoice("sort", {"none", "index", "value"}, ByValue) != ByIndex)
    return top;
  Value indices = node.makeAll<TopKOp>(top[0], axis, /*k=*/0, indexType)[1];
  return ValueRange{indices, node.make<GatherElementsOp>(node.inputs[0], indices, axis)};
}

static Outputs readDot(Node &node) {
  bool hasScalar = getKnownRank(node.inputs[0]) == 0 || getKnownRank(node.inputs[1]) == 0;
  return node.make<DotOp>(node.inputs[0], node.inputs[1],
                          node.getInteger("reduction_axes_count", hasScalar ? 0 : 1));
}

static Outputs readBatchMatMul(Node &node) {
  return node.make<DotOp>(node.inputs[0], node.inputs[1], /*contract=*/1, /*batch=*/1);
}

static Outputs readSoftmax(Node &node) {
  if (node.version == 0)
    return node.make<SoftmaxOp>(node.inputs[0], node.getAxes("softmax_axes", 1));
  int64_t axis = node.getInteger(node.either("softmax_axis", "axis"));
  return node.make<SoftmaxOp>(node.inputs[0], Integers{node.normalizeAxis(axis)});
}

static Outputs readLrn(Node &node) {
  auto normalizeChannels = [&](Value input) {
    return node.make<LrnOp>(input, node.getInteger(node.either("nsize", "size")),
                            node.getReal("alpha"), node.getReal("beta"), node.getReal("bias"));
  };
  Integers axes = node.inputs.size() == 1 ? Integers{1} : node.getAxes("axes", 1);
  if (axes == Integers{1})
    return normalizeChannels(node.inputs[0]);
  Integers swap = getAxisRange(0, node.getInputRank(0));
  if (axes.size() != 1 || swap.size() < 2 || !llvm::is_contained(swap, axes[0]))
    refuse("the second input must name one axis of the first");
  std::swap(swap[1], swap[axes[0]]);
  return node.builder.transpose(normalizeChannels(node.builder.transpose(node.inputs[0], swap)),
                                swap);
}

/// A file lists gamma and beta before the input. `Rest` are the positions of the other inputs.
template <typename Op, unsigned... Rest>
static Outputs readBatchNorm(Node &node) {
  return node.makeAll<Op>(node.inputs[2], node.inputs[0], node.inputs[1], node.inputs[Rest]...,
                          node.getReal(node.either("eps", "epsilon")));
}

static Outputs readRetiredBatchNorm(Node &node) {
  if (node.inputs.size() == 3)
    return readBatchNorm<BatchNormTrainingOp>(node);
  if (node.inputs.size() != 5 || node.getFlag("training", true))
    refuse("BatchNorm needs 3 inputs, or 5 if 'training' is false");
  return readBatchNorm<BatchNormInferenceOp, 3, 4>(node);
}

ArrayRef<OpReader> ngraph::getReductionReaders() {
  static constexpr OpReader kReaders[] = {
      {"All", {1, 2}, readReduction<AllOp>},
      {"Any", {1, 2}, readReduction<AnyOp>},
      {"ArgMax", 1, readArgReduction<ArgMaxOp>},
      {"ArgMin", 1, readArgReduction<ArgMinOp>},
      {"BatchMatMul", 2, readBatchMatMul},
      {"BatchNorm", {3, 5}, readRetiredBatchNorm},
      {"BatchNormBackprop", 6, readBatchNorm<BatchNormTrainingBackpropOp, 3, 4, 5>},
      {"BatchNormInference", 5, readBatchNorm<BatchNormInferenceOp, 3, 4>},
      {"BatchNormTraining", 3, readBatchNorm<BatchNormTrainingOp>},
      {"BatchNormTrainingBackprop", 6, readBatchNorm<BatchNormTrainingBackpropOp, 3, 4, 5>},
      {"Dot", 2, readDot},
      {"LRN", {1, 2}, readLrn},
      {"Max", {1, 2}, readReduction<MaxOp>},
      {"Min", {1, 2}, readReduction<MinOp>},
      {"Product", {1, 2}, readReduction<ProductOp>},
      {"Reduce", 2, readReduce},
      {"Softmax", {1, 2}, readSoftmax, 1},
      {"Sum", {1, 2}, readReduction<SumOp>},
      {"TopK", {1, 3}, readTopK},
  };
  return kReaders;
}
