//===- CallBuilder.cpp - What describing a library's call takes -----------===//

#include "CallBuilder.h"

using namespace mlir;
using namespace mlir::ng;
namespace json = llvm::json;

Dimensions ng::oneAxisEach(ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(axes, [](int64_t axis) { return SmallVector<int64_t>{axis}; });
}

double ng::estimateSize(Value tensor, ArrayRef<int64_t> axes, double dynamicSize) {
  double product = 1;
  for (int64_t axis : axes) {
    int64_t size = getTensorType(tensor).getDimSize(axis);
    product *= ShapedType::isStatic(size) ? size : dynamicSize;
  }
  return product;
}

bool CallBuilder::View::liesInOrder(ArrayRef<int64_t> order) const {
  SmallVector<int64_t> axes;
  for (int64_t dimension : order)
    llvm::append_range(axes, dimensions[dimension]);
  return llvm::is_sorted(axes);
}

CallBuilder::ProductDimensions::ProductDimensions(DotOp op) {
  int64_t batch = op.getBatch(), contract = op.getContract();
  int64_t rowsEnd = getRank(op.getLhs()) - contract;
  auto splitAt = [&](int64_t split, Value tensor) {
    Dimensions dimensions = oneAxisEach(getAxisRange(0, batch));
    dimensions.append({getAxisRange(batch, split), getAxisRange(split, getRank(tensor))});
    return dimensions;
  };
  lhs = splitAt(rowsEnd, op.getLhs());
  rhs = splitAt(batch + contract, op.getRhs());
  result = splitAt(rowsEnd, op);
}

bool CallBuilder::hasFilledTensors(Operation *op, Type elementType) {
  return llvm::all_of(
      llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()), [&](Type type) {
        auto tensor = dyn_cast<RankedTensorType>(type);
        return type.isIndex() || (tensor && tensor.getElementType() == elementType &&
                                  !llvm::is_contained(tensor.getShape(), 0));
      });
}

SmallVector<int64_t> CallBuilder::getRealAxes(Value tensor, ArrayRef<int64_t> axes) {
  return llvm::filter_to_vector(
      axes, [&](int64_t axis) { return getTensorType(tensor).getDimSize(axis) != 1; });
}

Dimensions CallBuilder::getImageDimensions(int64_t rank) {
  SmallVector<int64_t> order = getAxisRange(0, rank);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return oneAxisEach(order);
}

std::optional<CallBuilder::View> CallBuilder::findView(Value value,
                                                       const Dimensions &dimensions) const {
  View view{value, llvm::map_to_vector(dimensions, [&](ArrayRef<int64_t> axes) {
              return getRealAxes(value, axes);
            })};
  Operation *producer = value.getDefiningOp();
  if (!contains(value) || !producer->hasTrait<Rearranges>())
    return view;

  // The operand's axis for each axis of the value.
  SmallVector<int64_t> sources(getRank(value), -1);
  if (auto transpose = dyn_cast<TransposeOp>(producer))
    sources.assign(transpose.getPermutation());
  else
    for (auto [source, axis] :
         llvm::enumerate(getOtherAxes(sources.size(), cast<BroadcastOp>(producer).getAxes())))
      sources[axis] = source;

  view.buffer = producer->getOperand(0);
  SmallVector<int64_t> stored = getRealAxes(view.buffer, getAxisRange(0, getRank(view.buffer)));
  for (SmallVector<int64_t> &axes : view.dimensions) {
    for (int64_t &axis : axes)
      axis = sources[axis];
    if (llvm::all_of(axes, [](int64_t axis) { return axis < 0; }))
      axes.clear();
    else if (std::search(stored.begin(), stored.end(), axes.begin(), axes.end()) == stored.end())
      return std::nullopt;
  }
  return view;
}

CallBuilder::View CallBuilder::findViewInResult(TransposeOp op,
                                                const Dimensions &dimensions) const {
  View view{op, {}};
  ArrayRef<int64_t> permutation = op.getPermutation();
  for (ArrayRef<int64_t> axes : dimensions)
    view.dimensions.push_back(llvm::map_to_vector(getRealAxes(op.getInput(), axes), [&](auto axis) {
      return int64_t(llvm::find(permutation, axis) - permutation.begin());
    }));
  return view;
}

std::optional<CallBuilder::SideOperand> CallBuilder::findSideOperand(Value operand) const {
  std::optional<View> view = findView(operand, resultDimensions);
  if (!view || contains(view->buffer))
    return std::nullopt;
  SideOperand side{*view, /*isWhole=*/true, /*isPerChannel=*/true};
  for (auto [dimension, axes] : llvm::enumerate(view->dimensions)) {
    bool isComplete = axes.size() == getRealAxes(operand, resultDimensions[dimension]).size();
    side.isWhole &= isComplete;
    side.isPerChannel &= int64_t(dimension) == channelDimension ? isComplete : axes.empty();
  }
  return side;
}

json::Value CallBuilder::describe(const View &view) {
  json::Object description{{"word", call.words.size()}};
  call.words.push_back({view.buffer});
  json::Array shape, dimensions;
  for (auto [axis, size] : llvm::enumerate(getTensorType(view.buffer).getShape())) {
    shape.push_back(ShapedType::isStatic(size) ? size : -1);
    if (ShapedType::isDynamic(size))
      call.words.push_back({view.buffer, getAxisRange(axis, axis + 1)});
  }
  // A convolution's fast kernels know their layout by all its strides, even those of unit axes.
  bool keepsUnitAxes = llvm::any_of(group, llvm::IsaPred<ConvolutionOp>) &&
                       getRank(view.buffer) == std::ssize(resultDimensions) &&
                       llvm::equal(view.dimensions, resultDimensions, [&](auto &own, auto &axes) {
                         return own == getRealAxes(view.buffer, axes);
                       });
  for (ArrayRef<int64_t> axes : keepsUnitAxes ? resultDimensions : view.dimensions)
    dimensions.push_back(json::Array(axes));
  description["shape"] = std::move(shape);
  description["dimensions"] = std::move(dimensions);
  return description;
}

bool CallBuilder::addOperand(StringRef key, const std::optional<View> &view) {
  if (view)
    call.description[key] = describe(*view);
  return view.has_value();
}

bool CallBuilder::addWindow(WindowAttr window, int64_t spatialRank, int64_t groups) {
  json::Array strides, dilations, padBelow, padAbove;
  for (const WindowAxis &axis : window.getAxes(spatialRank)) {
    if (axis.dataDilation != 1 || axis.padBelow < 0 || axis.padAbove < 0)
      return false;
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
    padBelow.push_back(axis.padBelow);
    padAbove.push_back(axis.padAbove);
  }
  call.description["groups"] = groups;
  call.description["strides"] = std::move(strides);
  call.description["dilations"] = std::move(dilations);
  call.description["padBelow"] = std::move(padBelow);
  call.description["padAbove"] = std::move(padAbove);
  return true;
}
