//===- WriteOps.cpp - The nGraph node that each op is written as ----------===//
//
// An op takes its form in v0.13.0 wherever that release can express it, and else a later form that
// the reader takes back.
//
//===----------------------------------------------------------------------===//

#include "Literals.h"
#include "Writer.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

using Form = std::optional<NodeForm>;

namespace {
/// Collects the attributes of a NodeForm.
class FormBuilder {
public:
  explicit FormBuilder(StringRef op) : form{op} {}

  FormBuilder &set(const Twine &key, Json value) {
    form.attributes[key.str()] = std::move(value);
    return *this;
  }
  FormBuilder &setList(const Twine &key, ArrayRef<int64_t> list) { return set(key, list.vec()); }
  FormBuilder &setType(const Twine &key, Type type) {
    return set(key, spellElementType(type).str());
  }
  /// JSON has no numbers that are not finite.
  FormBuilder &setReal(const Twine &key, double value) {
    return set(key, std::isfinite(value) ? Json(value) : Json(spellReal(value)));
  }
  FormBuilder &setField(const Twine &key, ArrayRef<WindowAxis> axes, int64_t WindowAxis::*field) {
    return setList(key, llvm::map_to_vector(axes, std::mem_fn(field)));
  }
  FormBuilder &setInputs(ValueRange inputs) {
    form.inputs = inputs;
    return *this;
  }
  FormBuilder &addConstantInput(ElementsAttr value) {
    form.constantInput = value;
    return *this;
  }

  operator Form() { return std::move(form); }

private:
  NodeForm form;
};
} // namespace

Json ngraph::getShapeJson(TensorType type) {
  if (!type.hasRank())
    return nullptr;
  Json shape = Json::array();
  for (int64_t size : type.getShape())
    shape.push_back(ShapedType::isStatic(size) ? Json(size) : Json());
  return shape;
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

static Form writeDivide(DivideOp op) {
  // Later releases round down unless they are told not to.
  return getElementType(op).isSignlessInteger()
             ? Form(FormBuilder("Divide").set("pythondiv", false))
             : FormBuilder("Divide");
}

static Form writeFloorDivide(FloorDivideOp) { return FormBuilder("Divide").set("pythondiv", true); }

static Form writeConvert(ConvertOp op) {
  return FormBuilder("Convert").setType("target_type", op.getElementType());
}

static Form writeQuantize(QuantizeOp op) {
  return FormBuilder("Quantize")
      .setType("type", getElementType(op))
      .setList("axes", op.getAxes())
      .set("round_mode", int(op.getRoundMode()));
}

static Form writeDequantize(DequantizeOp op) {
  return FormBuilder("Dequantize")
      .setType("type", getElementType(op))
      .setList("axes", op.getAxes());
}

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

static Form writeTranspose(TransposeOp op) {
  if (!op.getType().hasStaticShape())
    return FormBuilder("Transpose")
        .addConstantInput(Builder(op).getI64TensorAttr(op.getPermutation()));
  return FormBuilder("Reshape")
      .setList("input_order", op.getPermutation())
      .setList("output_shape", op.getType().getShape());
}

static Form writeReshape(ReshapeOp op) {
  return FormBuilder("Reshape")
      .setList("input_order", getAxisRange(0, getKnownRank(op.getInput()).value_or(0)))
      .setList("output_shape", op.getStaticShape());
}

static Form writeBroadcast(BroadcastOp op) {
  return FormBuilder("Broadcast")
      .setList("shape", op.getStaticShape())
      .setList("axes", op.getAxes());
}

static Form writeBroadcastLike(BroadcastLikeOp op) {
  return FormBuilder("BroadcastLike").setList("initial_axes", op.getAxes());
}

static Form writeBounds(StringRef name, ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> strides) {
  Integers lower, upper;
  for (auto [offset, size, stride] : llvm::zip_equal(offsets, sizes, strides)) {
    lower.push_back(size == 0 ? 0 : offset);
    upper.push_back(size == 0 ? 0 : offset + (size - 1) * stride + 1);
  }
  return FormBuilder(name)
      .setList("lower_bounds", lower)
      .setList("upper_bounds", upper)
      .setList("strides", strides);
}

static Form writeSlice(SliceOp op) {
  return writeBounds("Slice", op.getStaticOffsets(), op.getStaticSizes(), op.getStrides());
}

static Form writeReplaceSlice(ReplaceSliceOp op) {
  TensorType update = op.getUpdate().getType();
  if (!update.hasStaticShape())
    return std::nullopt;
  return writeBounds("ReplaceSlice", op.getStaticOffsets(), update.getShape(), op.getStrides());
}

static Form writeConcat(ConcatOp op) { return FormBuilder("Concat").set("axis", op.getAxis()); }

static Form writePad(PadOp op) {
  return FormBuilder("Pad")
      .setList("padding_below", op.getBelow())
      .setList("padding_above", op.getAbove())
      .setList("padding_interior", op.getInterior());
}

static Form writeBorderPad(BorderPadOp op) {
  return FormBuilder("Pad")
      .addConstantInput(makeSplat(RankedTensorType::get({}, getElementType(op)), 0))
      .setList("padding_below", op.getBelow())
      .setList("padding_above", op.getAbove())
      .set("pad_mode", int(op.getMode()));
}

static Form writeReverse(ReverseOp op) {
  return FormBuilder("Reverse").setList("reversed_axes", op.getAxes());
}

static Form writeReverseSequence(ReverseSequenceOp op) {
  return FormBuilder("ReverseSequence")
      .set("batch_axis", op.getBatchAxis())
      .set("sequence_axis", op.getSequenceAxis());
}

static Form writeOneHot(OneHotOp op) {
  if (!op.getType().hasRank() || op.getType().isDynamicDim(op.getAxis()))
    return std::nullopt;
  return FormBuilder("OneHot")
      .set("shape", getShapeJson(op.getType()))
      .set("one_hot_axis", op.getAxis());
}

static Form writeGather(GatherOp op) { return FormBuilder("Gather").set("axis", op.getAxis()); }

//===----------------------------------------------------------------------===//
// Reductions and normalizations
//===----------------------------------------------------------------------===//

static Form writeReduction(StringRef name, Operation *op) {
  return FormBuilder(name).setList("reduction_axes", cast<ReductionOpInterface>(op).getAxes());
}

template <typename Op>
static Form writeArgReduction(StringRef name, Operation *op) {
  return FormBuilder(name)
      .set("axis", cast<Op>(op).getAxis())
      .setType("index_element_type", cast<Op>(op).getIndexType());
}

static Form writeTopK(TopKOp op) {
  if (op.getTiesToLast() && !op.getLargest())
    return std::nullopt;
  FormBuilder form("TopK");
  // Only the releases that take `k` as an input put the earlier of equal maxima first.
  if (op.getLargest() && !op.getTiesToLast())
    form.addConstantInput(Builder(op).getI64TensorAttr(op.getK()));
  return form.set("top_k_axis", op.getAxis())
      .setType("index_element_type", op.getIndexType())
      .set("k", op.getK())
      .set("compute_max", op.getLargest());
}

static Form writeDot(DotOp op) {
  if (op.getBatch() == 0)
    return FormBuilder("Dot").set("reduction_axes_count", op.getContract());
  if (op.getBatch() == 1 && op.getContract() == 1 && getKnownRank(op.getLhs()) == 3 &&
      getKnownRank(op.getRhs()) == 3)
    return FormBuilder("BatchMatMul");
  return std::nullopt;
}

static Form writeSoftmax(SoftmaxOp op) {
  return FormBuilder("Softmax").setList("softmax_axes", op.getAxes());
}

static Form writeLrn(LrnOp op) {
  return FormBuilder("LRN")
      .setReal("alpha", op.getAlpha())
      .setReal("beta", op.getBeta())
      .setReal("bias", op.getBias())
      .set("nsize", op.getSize());
}

template <typename Op>
static Form writeBatchNorm(StringRef name, Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  std::rotate(inputs.begin(), inputs.begin() + 1, inputs.begin() + 3);
  return FormBuilder(name).setInputs(inputs).setReal("eps", cast<Op>(op).getEpsilon());
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

static FormBuilder writeMovement(StringRef name, ArrayRef<WindowAxis> axes, StringRef suffix = "") {
  return FormBuilder(name)
      .setField("window_movement_strides" + suffix, axes, &WindowAxis::stride)
      .setField("padding_below" + suffix, axes, &WindowAxis::padBelow)
      .setField("padding_above" + suffix, axes, &WindowAxis::padAbove);
}

static FormBuilder writeConvolutionWindow(StringRef name, WindowAttr window, int64_t rank,
                                          StringRef suffix = "") {
  SmallVector<WindowAxis> axes = window.getAxes(rank - 2);
  return writeMovement(name, axes, suffix)
      .setField("window_dilation_strides" + suffix, axes, &WindowAxis::dilation)
      .setField("data_dilation_strides" + suffix, axes, &WindowAxis::dataDilation);
}

static Form writeConvolution(ConvolutionOp op) {
  std::optional<int64_t> rank = getKnownRank(op.getFilters());
  rank = rank ? rank : getKnownRank(op.getInput());
  if (op.getChannelsLast() || !rank)
    return std::nullopt;
  if (op.getGroups() == 1)
    return writeConvolutionWindow("Convolution", op.getWindow(), *rank);
  return writeConvolutionWindow("GroupConvolution", op.getWindow(), *rank)
      .set("groups", op.getGroups());
}

static Form writeConvolutionBackpropData(ConvolutionBackpropDataOp op) {
  if (op.getGroups() != 1)
    return std::nullopt;
  ArrayRef<int64_t> shape = op.getStaticShape();
  return writeConvolutionWindow("ConvolutionBackpropData", op.getWindow(), shape.size(), "_forward")
      .setList("data_batch_shape", shape);
}

static Form writeConvolutionBackpropFilters(ConvolutionBackpropFiltersOp op) {
  ArrayRef<int64_t> shape = op.getFiltersShape();
  return writeConvolutionWindow("ConvolutionBackpropFilters", op.getWindow(), shape.size(),
                                "_forward")
      .setList("filters_shape", shape);
}

bool ngraph::isSpatialPool(ArrayRef<int64_t> sizes, WindowAttr window) {
  SmallVector<WindowAxis> axes = window.getAxes(sizes.size());
  return sizes.size() > 2 && sizes[0] == 1 && sizes[1] == 1 && axes[0] == WindowAxis() &&
         axes[1] == WindowAxis();
}

template <typename Op>
static Form writePool(StringRef name, Operation *operation) {
  auto op = cast<Op>(operation);
  ArrayRef<int64_t> sizes = op.getSizes();
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(sizes.size());
  if (!isSpatialPool(sizes, op.getWindow()) ||
      llvm::any_of(axes, [](const WindowAxis &axis) { return axis.dilation != 1; }))
    return std::nullopt;
  FormBuilder form = writeMovement(name, ArrayRef(axes).drop_front(2));
  if constexpr (requires { op.getIncludePadding(); })
    form.set("include_padding_in_avg_computation", op.getIncludePadding());
  if constexpr (std::same_as<Op, AvgPoolBackpropOp>)
    form.setList("forward_arg_shape", op.getInputShape());
  return form.setList("window_shape", sizes.drop_front(2));
}

//===----------------------------------------------------------------------===//
// The rest, and the table
//===----------------------------------------------------------------------===//

static Form writeGenerateMask(GenerateMaskOp op) {
  return FormBuilder("GenerateMask")
      .setList("output_shape", op.getShape())
      .setType("type", op.getElementType())
      .set("seed", uint64_t(op.getSeed()))
      .setReal("probability", op.getProbability());
}

static Form writeScalarConstantLike(ScalarConstantLikeOp op) {
  return FormBuilder("ScalarConstantLike")
      .setType("element_type", getElementType(op))
      .setReal("value", op.getValue());
}

static Form writePlain(StringRef name, Operation *) { return FormBuilder(name); }

using OpWriter = std::pair<TypeID, std::function<Form(Operation *)>>;

template <typename Op>
static OpWriter by(Form (*write)(Op)) {
  return {TypeID::get<Op>(), [=](Operation *op) { return write(cast<Op>(op)); }};
}

template <typename Op>
static OpWriter as(StringRef name, Form (*write)(StringRef, Operation *) = writePlain) {
  return {TypeID::get<Op>(), std::bind_front(write, name)};
}

static const auto &getWriters() {
  static const OpWriter kWriters[] = {
      as<AbsOp>("Abs"),
      as<AcosOp>("Acos"),
      as<AddOp>("Add"),
      as<AllOp>("All", writeReduction),
      as<AllReduceOp>("AllReduce"),
      as<AndOp>("And"),
      as<AnyOp>("Any", writeReduction),
      as<ArgMaxOp>("ArgMax", writeArgReduction<ArgMaxOp>),
      as<ArgMinOp>("ArgMin", writeArgReduction<ArgMinOp>),
      as<AsinOp>("Asin"),
      as<AtanOp>("Atan"),
      as<AvgPoolBackpropOp>("AvgPoolBackprop", writePool<AvgPoolBackpropOp>),
      as<AvgPoolOp>("AvgPool", writePool<AvgPoolOp>),
      as<BatchNormInferenceOp>("BatchNormInference", writeBatchNorm<BatchNormInferenceOp>),
      as<BatchNormTrainingBackpropOp>("BatchNormTrainingBackprop",
                                      writeBatchNorm<BatchNormTrainingBackpropOp>),
      as<BatchNormTrainingOp>("BatchNormTraining", writeBatchNorm<BatchNormTrainingOp>),
      as<CeilingOp>("Ceiling"),
      as<CosOp>("Cos"),
      as<CoshOp>("Cosh"),
      as<EmbeddingLookupOp>("EmbeddingLookup"),
      as<EqualOp>("Equal"),
      as<ErfOp>("Erf"),
      as<ExpOp>("Exp"),
      as<FloorOp>("Floor"),
      as<GreaterEqOp>("GreaterEq"),
      as<GreaterOp>("Greater"),
      as<LessEqOp>("LessEq"),
      as<LessOp>("Less"),
      as<LogOp>("Log"),
      as<MaxOp>("Max", writeReduction),
      as<MaxPoolBackpropOp>("MaxPoolBackprop", writePool<MaxPoolBackpropOp>),
      as<MaxPoolOp>("MaxPool", writePool<MaxPoolOp>),
      as<MaximumOp>("Maximum"),
      as<MinOp>("Min", writeReduction),
      as<MinimumOp>("Minimum"),
      as<MultiplyOp>("Multiply"),
      as<NegativeOp>("Negative"),
      as<NotEqualOp>("NotEqual"),
      as<NotOp>("Not"),
      as<OrOp>("Or"),
      as<PowerOp>("Power"),
      as<ProductOp>("Product", writeReduction),
      as<QuantizedAvgPoolOp>("QuantizedAvgPool", writePool<QuantizedAvgPoolOp>),
      as<ReluBackpropOp>("ReluBackprop"),
      as<ReluOp>("Relu"),
      as<RemainderOp>("Remainder"),
      as<RoundOp>("Round"),
      as<SelectOp>("Select"),
      as<ShapeOfOp>("ShapeOf"),
      as<SigmoidBackpropOp>("SigmoidBackprop"),
      as<SigmoidOp>("Sigmoid"),
      as<SignOp>("Sign"),
      as<SinOp>("Sin"),
      as<SinhOp>("Sinh"),
      as<SqrtOp>("Sqrt"),
      as<StopGradientOp>("StopGradient"),
      as<SubtractOp>("Subtract"),
      as<SumOp>("Sum", writeReduction),
      as<TanOp>("Tan"),
      as<TanhOp>("Tanh"),
      as<XorOp>("Xor"),
      by(writeBorderPad),
      by(writeBroadcast),
      by(writeBroadcastLike),
      by(writeConcat),
      by(writeConvert),
      by(writeConvolution),
      by(writeConvolutionBackpropData),
      by(writeConvolutionBackpropFilters),
      by(writeDequantize),
      by(writeDivide),
      by(writeDot),
      by(writeFloorDivide),
      by(writeGather),
      by(writeGenerateMask),
      by(writeLrn),
      by(writeOneHot),
      by(writePad),
      by(writeQuantize),
      by(writeReplaceSlice),
      by(writeReshape),
      by(writeReverse),
      by(writeReverseSequence),
      by(writeScalarConstantLike),
      by(writeSlice),
      by(writeSoftmax),
      by(writeTopK),
      by(writeTranspose),
  };
  static const DenseMap<TypeID, OpWriter::second_type> writers(std::begin(kWriters),
                                                               std::end(kWriters));
  return writers;
}

Form ngraph::getNodeForm(Operation *op) {
  auto writer = getWriters().find(op->getName().getTypeID());
  // nGraph has no sizes that are computed as the model runs.
  if (writer == getWriters().end() ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return std::nullopt;
  return writer->second(op);
}
