//===- RefineShapes.cpp - Makes types more static -------------------------===//

#include "RefineShapes.h"

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ng {
#define GEN_PASS_DEF_REFINESHAPESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// All that two compatible types say.
static TensorType combineTypes(TensorType a, TensorType b) {
  if (!a.hasRank() || !b.hasRank())
    return a.hasRank() ? a : b;
  SmallVector<int64_t> shape(a.getShape());
  for (auto [size, other] : llvm::zip_equal(shape, b.getShape()))
    if (ShapedType::isDynamic(size))
      size = other;
  return a.clone(shape);
}

/// Whether `op` stays valid when an operand's type becomes more static.
static bool acceptsRefinedOperands(Operation *op) {
  return isa<ShapeRulesOpInterface, func::ReturnOp, tensor::DimOp>(op);
}

static void refineType(Value value, TensorType type) {
  Type original = value.getType();
  type = combineTypes(type, cast<TensorType>(original));
  if (type == original)
    return;
  value.setType(type);
  for (OpOperand &use : llvm::make_early_inc_range(value.getUses()))
    if (Operation *user = use.getOwner(); !acceptsRefinedOperands(user))
      use.set(GraphBuilder(user->getLoc(), user).castTo(value, original));
}

/// Parses `1x?x4`; a scalar is empty.
static FailureOr<SmallVector<int64_t>> parseShape(StringRef text) {
  SmallVector<int64_t> shape;
  if (text.empty())
    return shape;
  for (StringRef part : llvm::split(text, 'x')) {
    int64_t &size = shape.emplace_back(ShapedType::kDynamic);
    if (part != "?" && (part.getAsInteger(10, size) || size < 0))
      return failure();
  }
  return shape;
}

BlockArgument ng::findInput(func::FuncOp function, StringRef name) {
  unsigned count = function.getNumArguments();
  for (BlockArgument input : function.getArguments())
    if (getInputName(function, input.getArgNumber()) == name)
      return input;
  // NumPy calls the unnamed arrays of an archive arr_0, arr_1 and so on.
  StringRef number = name;
  number.consume_front("arr_");
  if (unsigned position = 0; !number.getAsInteger(10, position) && position < count)
    return function.getArgument(position);

  InFlightDiagnostic error = emitError(function.getLoc());
  error << "there is no input '" << name << "'; the inputs are ";
  llvm::interleaveComma(llvm::seq(count), error,
                        [&](unsigned position) { error << getInputName(function, position); });
  return nullptr;
}

LogicalResult ng::refineInput(func::FuncOp function, BlockArgument input, ArrayRef<int64_t> shape) {
  auto type = RankedTensorType::get(shape, getElementTypeOrSelf(input));
  if (areCompatibleTensors(type, input.getType())) {
    refineType(input, type);
    return success();
  }
  auto formatSize = [](int64_t size) {
    return ShapedType::isStatic(size) ? std::to_string(size) : "?";
  };
  return emitError(function.getLoc())
         << "input '" << getInputName(function, input.getArgNumber()) << "' is a "
         << input.getType() << ", so its shape cannot be "
         << (shape.empty() ? "empty" : llvm::join(llvm::map_to_vector(shape, formatSize), "x"));
}

static LogicalResult applyInputShape(func::FuncOp function, StringRef specification) {
  auto [name, text] = specification.rsplit('=');
  FailureOr<SmallVector<int64_t>> shape = parseShape(text);
  if (failed(shape) || !specification.contains('='))
    return emitError(function.getLoc())
           << "'" << specification << "' is not an input shape such as NAME=1x3x224x224";
  BlockArgument input = findInput(function, name);
  return input ? refineInput(function, input, *shape) : failure();
}

/// Gives every dimension of one name the size that any of them has.
static LogicalResult shareNamedSizes(func::FuncOp function) {
  auto forEachNamedAxis = [&](auto visit) {
    for (BlockArgument input : function.getArguments())
      if (auto names =
              function.getArgAttrOfType<ArrayAttr>(input.getArgNumber(), NgDialect::kDimsAttr))
        for (auto [axis, name] : llvm::enumerate(names.getAsValueRange<StringAttr>()))
          if (!name.empty())
            visit(input, axis, name);
  };
  llvm::StringMap<int64_t> sizes;
  LogicalResult result = success();
  forEachNamedAxis([&](Value input, unsigned axis, StringRef name) {
    int64_t size = getTensorType(input).getDimSize(axis);
    if (ShapedType::isStatic(size) && sizes.try_emplace(name, size).first->second != size)
      result = emitError(function.getLoc())
               << "the size '" << name << "' cannot be both " << sizes[name] << " and " << size;
  });
  forEachNamedAxis([&](Value input, unsigned axis, StringRef name) {
    if (!sizes.contains(name))
      return;
    SmallVector<int64_t> shape(getTensorType(input).getShape());
    shape[axis] = sizes[name];
    refineType(input, getTensorType(input).clone(shape));
  });
  return result;
}

/// Folds size arithmetic, and turns upstream's tensor constants into ours.
static void simplifyForeignOp(Operation *op, IRRewriter &rewriter) {
  rewriter.setInsertionPoint(op);
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    if (isa<TensorType>(constant.getType()))
      rewriter.replaceOpWithNewOp<ConstantOp>(op, cast<ElementsAttr>(constant.getValue()));
    return;
  }
  SmallVector<Value> folded;
  if (op->getNumRegions() == 0 && succeeded(rewriter.tryFold(op, folded)) && !folded.empty())
    rewriter.replaceOp(op, folded);
}

static LogicalResult refineOp(Operation *op, IRRewriter &rewriter) {
  if (acceptsRefinedOperands(op))
    for (OpOperand &operand : op->getOpOperands())
      while (auto cast = operand.get().getDefiningOp<tensor::CastOp>()) {
        if (combineTypes(cast.getSource().getType(), cast.getType()) != cast.getSource().getType())
          break;
        operand.set(cast.getSource());
      }
  if (!isa<ShapeRulesOpInterface>(op)) {
    simplifyForeignOp(op, rewriter);
    return success();
  }

  // Folding in place moves sizes that have become constant into the op's attributes.
  for (SmallVector<OpFoldResult> folded; folded.empty() && succeeded(op->fold(folded));) {
  }
  ShapeRules rules(op->getContext());
  (void)rules.read(op);
  SmallVector<Type> types;
  if (failed(rules.getResultTypes(op->getName().getStringRef(), op->getLoc(), types)))
    return failure();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
    refineType(result, cast<TensorType>(type));
  return success();
}

LogicalResult ng::propagateShapes(func::FuncOp function) {
  if (failed(shareNamedSizes(function)))
    return failure();
  IRRewriter rewriter(function.getContext());
  if (function.getBody()
          .walk([&](Operation *op) { return WalkResult(refineOp(op, rewriter)); })
          .wasInterrupted())
    return failure();
  Block &body = function.front();
  function.setFunctionType(rewriter.getFunctionType(
      body.getArgumentTypes(), function.getBody().back().getTerminator()->getOperandTypes()));
  return success();
}

namespace {
struct RefineShapesPass final : ng::impl::RefineShapesPassBase<RefineShapesPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> function = getEntryFunction(getOperation());
    if (failed(function) || failed(refine(*function)))
      signalPassFailure();
  }

  LogicalResult refine(func::FuncOp function) {
    for (StringRef specification : inputShapes)
      if (failed(applyInputShape(function, specification)))
        return failure();
    return propagateShapes(function);
  }
};
} // namespace
