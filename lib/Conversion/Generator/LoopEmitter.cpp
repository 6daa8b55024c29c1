//===- LoopEmitter.cpp - Computes tensors element by element --------------===//
//
// This fuses by substituting indices: the element of a tensor is the body of the op that makes it,
// at that position. Upstream's elementwise fusion does the same for parallel ops alone. Here it
// also goes through reductions, slices, reshapes and `tensor.extract`, and leaves nothing to
// bufferize.
//
//===----------------------------------------------------------------------===//

#include "LoopEmitter.h"

#include "ngdialect/Conversion/ToLinalg.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

static AffineExpr flatten(ArrayRef<AffineExpr> position, ArrayRef<AffineExpr> shape,
                          MLIRContext *context) {
  AffineExpr offset = getAffineConstantExpr(0, context);
  for (auto [index, size] : llvm::zip_equal(position, shape))
    offset = offset * size + index;
  return offset;
}

/// The position in `target` of the element at `position` in `shape`, in row-major order.
static Position reshapePosition(ArrayRef<AffineExpr> position, ArrayRef<AffineExpr> shape,
                                ArrayRef<AffineExpr> target, MLIRContext *context) {
  Position result(target.size(), getAffineConstantExpr(0, context));
  // From the back, an axis that is made of whole axes needs no division.
  for (; !target.empty(); target = target.drop_back()) {
    auto isMadeOf = [&](size_t count) {
      return getElementCount(shape.take_back(count), context) == target.back();
    };
    size_t count = 0;
    while (count <= shape.size() && !isMadeOf(count))
      ++count;
    if (count > shape.size())
      break;
    result[target.size() - 1] = flatten(position.take_back(count), shape.take_back(count), context);
    position = position.drop_back(count);
    shape = shape.drop_back(count);
  }
  AffineExpr rest = flatten(position, shape, context);
  for (; !target.empty(); target = target.drop_back()) {
    bool isOutermost = getElementCount(target.drop_back(), context) == 1;
    result[target.size() - 1] = isOutermost ? rest : rest % target.back();
    if (isOutermost)
      break;
    rest = rest.floorDiv(target.back());
  }
  return result;
}

/// The tensor that `tensor` is a reshaped form of, or itself.
static Value skipReshapes(Value tensor) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

LoopEmitter::LoopEmitter(Block &source, GraphBuilder &builder) : b(builder), scopes(builder) {
  auto addArgument = [&](Type type) { return b.getBlock()->addArgument(type, b.getLoc()); };
  auto addBuffer = [&](Value tensor) {
    return addArgument(
        MemRefType::get(ShapedType::kDynamic, getStorageType(getElementType(tensor))));
  };
  for (BlockArgument argument : source.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    values.map(argument, type ? addBuffer(argument) : addArgument(b.getIndexType()));
    if (type)
      argumentShapes[argument] = llvm::map_to_vector(type.getShape(), [&](int64_t size) {
        return ShapedType::isStatic(size) ? b.getAffineConstantExpr(size)
                                          : scopes.getExpr(addArgument(b.getIndexType()));
      });
  }
  emitScalars(source, values, {});
  for (Value result : source.getTerminator()->getOperands()) {
    while (auto cast = result.getDefiningOp<tensor::CastOp>())
      result = cast.getSource();
    outputs.push_back({result, addBuffer(result), result.getDefiningOp<tensor::InsertSliceOp>()});
  }
}

void LoopEmitter::fail(const Twine &message) {
  if (!std::exchange(isFailed, true))
    b.emitError(message);
}

Value LoopEmitter::findBuffer(Value tensor) {
  Value origin = skipReshapes(tensor);
  return isa<BlockArgument>(origin) ? values.lookup(origin) : nullptr;
}

SymbolicShape LoopEmitter::getExprs(ArrayRef<OpFoldResult> indices) {
  return llvm::map_to_vector(indices, [&](OpFoldResult index) {
    std::optional<int64_t> constant = getConstantIntValue(index);
    return constant ? b.getAffineConstantExpr(*constant)
                    : scopes.getExpr(values.lookup(cast<Value>(index)));
  });
}

SymbolicShape LoopEmitter::getShape(Value tensor) {
  RankedTensorType type = getTensorType(tensor);
  if (type.hasStaticShape())
    return getAffineConstantExprs(type.getShape(), b.getContext());
  if (isa<BlockArgument>(tensor))
    return argumentShapes.at(tensor);
  SymbolicShape shape =
      TypeSwitch<Operation *, SymbolicShape>(tensor.getDefiningOp())
          .Case([&](DestinationStyleOpInterface op) {
            return getShape(op.getTiedOpOperand(cast<OpResult>(tensor))->get());
          })
          .Case<tensor::EmptyOp, tensor::ExtractSliceOp>(
              [&](auto op) { return getExprs(op.getMixedSizes()); })
          .Case([&](tensor::ExpandShapeOp op) { return getExprs(op.getMixedOutputShape()); })
          .Case([&](tensor::CastOp op) { return getShape(op.getSource()); })
          .Case([&](tensor::CollapseShapeOp op) {
            SymbolicShape parts = getShape(op.getSrc());
            return llvm::map_to_vector(op.getReassociationIndices(), [&](ArrayRef<int64_t> axes) {
              return getElementCount(ArrayRef(parts).slice(axes.front(), axes.size()),
                                     b.getContext());
            });
          });
  for (auto [size, constant] : llvm::zip_equal(shape, type.getShape()))
    if (ShapedType::isStatic(constant))
      size = b.getAffineConstantExpr(constant);
  return shape;
}

Position LoopEmitter::getSlicedPosition(OffsetSizeAndStrideOpInterface slice,
                                        ArrayRef<AffineExpr> position) {
  Position whole = getExprs(slice.getMixedOffsets());
  for (auto [index, step, stride] :
       llvm::zip_equal(whole, position, getExprs(slice.getMixedStrides())))
    index = index + step * stride;
  return whole;
}

Value LoopEmitter::getElement(Value tensor, ArrayRef<AffineExpr> position) {
  return scopes.getElement(tensor, position, [&] { return computeElement(tensor, position); });
}

Value LoopEmitter::computeElement(Value tensor, ArrayRef<AffineExpr> position) {
  Operation *op = tensor.getDefiningOp();
  auto undefined = [&] { return b.make<arith::ConstantOp>(b.getZeroAttr(getElementType(tensor))); };
  // The code for an element of an empty tensor never runs.
  if (isa_and_present<tensor::EmptyOp>(op) ||
      llvm::is_contained(getTensorType(tensor).getShape(), 0))
    return undefined();
  if (!op || skipReshapes(tensor) != tensor)
    return computeReshaped(tensor, position);
  if (Value assumed = values.lookupOrNull(tensor))
    return assumed;
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    return b.make<arith::ConstantOp>(splat.getSplatValue<TypedAttr>());
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](linalg::FillOp op) { return values.lookup(op.value()); })
      .Case([&](linalg::GenericOp op) {
        return computeGeneric(op, cast<OpResult>(tensor).getResultNumber(), position);
      })
      .Case([&](tensor::ExtractSliceOp op) {
        return getElement(op.getSource(), getSlicedPosition(op, position));
      })
      .Default([&](Operation *op) {
        fail("'" + op->getName().getStringRef() + "' cannot be computed element by element");
        return undefined();
      });
}

Value LoopEmitter::computeReshaped(Value tensor, ArrayRef<AffineExpr> position) {
  Value origin = skipReshapes(tensor);
  SymbolicShape shape = getShape(tensor);
  if (!isa<BlockArgument>(origin))
    return getElement(origin, reshapePosition(position, shape, getShape(origin), b.getContext()));
  return b.make<memref::LoadOp>(values.lookup(origin),
                                scopes.materialize(flatten(position, shape, b.getContext())));
}

Value LoopEmitter::computeGeneric(linalg::GenericOp op, unsigned result,
                                  ArrayRef<AffineExpr> position) {
  Position loops(op.getNumLoops());
  AffineMap map = op.getIndexingMapMatchingResult(op->getResult(result));
  for (auto [axis, index] : llvm::enumerate(position))
    loops[map.getDimPosition(axis)] = index;
  SmallVector<Value> initial;
  for (OpOperand &init : op.getDpsInitsMutable())
    initial.push_back(op.getNumReductionLoops() > 0 || op.payloadUsesValueFromOperand(&init)
                          ? getElement(init.get(), position)
                          : nullptr);
  return emitReductionLoops(op, loops, initial)[result];
}

/// Opens a loop for each of `loops` that has no index yet, and emits the body within them.
SmallVector<Value> LoopEmitter::emitReductionLoops(linalg::GenericOp op, Position &loops,
                                                   ValueRange carried) {
  if (AffineExpr *open = llvm::find(loops, AffineExpr()); open != loops.end()) {
    Value operand;
    unsigned axis = 0;
    (void)op.mapIterationSpaceDimToOperandDim(open - loops.begin(), operand, axis);
    return scopes.buildLoop(getShape(operand)[axis], carried,
                            [&](AffineExpr index, ValueRange carried) {
                              *open = index;
                              return emitReductionLoops(op, loops, carried);
                            });
  }

  IRMapping mapping = values;
  mapping.map(op.getRegionOutputArgs(), carried);
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    Position position =
        llvm::map_to_vector(op.getMatchingIndexingMap(input).getResults(),
                            [&](AffineExpr index) { return index.replaceDims(loops); });
    mapping.map(op.getMatchingBlockArgument(input), getElement(input->get(), position));
  }
  return emitScalars(*op.getBody(), mapping, loops);
}

SmallVector<Value> LoopEmitter::emitScalars(Block &block, IRMapping &mapping,
                                            ArrayRef<AffineExpr> loops) {
  auto getIndices = [&](ValueRange indices) {
    return llvm::map_to_vector(indices,
                               [&](Value index) { return scopes.getExpr(mapping.lookup(index)); });
  };
  for (Operation &op : block.without_terminator()) {
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      continue;
    auto defineIndex = [&](AffineExpr index) {
      mapping.map(op.getResult(0), scopes.materialize(index));
    };
    TypeSwitch<Operation *>(&op)
        .Case([&](linalg::IndexOp op) { defineIndex(loops[op.getDim()]); })
        .Case([&](tensor::DimOp op) {
          defineIndex(getShape(op.getSource())[*op.getConstantIndex()]);
        })
        .Case([&](affine::AffineApplyOp op) {
          defineIndex(op.getMap().getResult(0).replaceDimsAndSymbols(
              getIndices(op.getDimOperands()), getIndices(op.getSymbolOperands())));
        })
        .Case([&](tensor::ExtractOp op) {
          mapping.map(op.getResult(), getElement(op.getTensor(), getIndices(op.getIndices())));
        })
        .Case([&](scf::IfOp op) {
          auto copy = scf::IfOp::create(b, op.getResultTypes(), mapping.lookup(op.getCondition()),
                                        /*withElseRegion=*/true);
          for (auto [from, to] : llvm::zip_equal(op->getRegions(), copy->getRegions()))
            scopes.buildGuarded(&to.front(), [&] {
              scf::YieldOp::create(b, emitScalars(from.front(), mapping, loops));
            });
          mapping.map(op.getResults(), copy.getResults());
        })
        .Default([&](Operation *op) { b.clone(*op, mapping); });
  }
  return llvm::map_to_vector(block.getTerminator()->getOperands(),
                             [&](Value value) { return mapping.lookupOrNull(value); });
}

SmallVector<Value> LoopEmitter::computeResults(ArrayRef<AffineExpr> position) {
  return llvm::map_to_vector(
      outputs, [&](Output &output) { return getElement(output.getWritten(), position); });
}

void LoopEmitter::storeResults(ArrayRef<AffineExpr> position, ValueRange elements) {
  for (auto [output, element] : llvm::zip_equal(outputs, elements)) {
    Position whole =
        output.insert ? getSlicedPosition(output.insert, position) : Position(position);
    memref::StoreOp::create(
        b, element, output.buffer,
        scopes.materialize(flatten(whole, getShape(output.tensor), b.getContext())));
  }
}

void LoopEmitter::storeFrom(Position outer) {
  SymbolicShape shape = getWrittenShape();
  if (outer.size() == shape.size())
    return storeResults(outer);
  scopes.buildLoop(shape[outer.size()], {}, [&](AffineExpr index, ValueRange) {
    outer.push_back(index);
    storeFrom(outer);
    return SmallVector<Value>();
  });
}

LogicalResult
ng::emitKernelBody(func::FuncOp kernel, function_ref<bool(Operation *)> isAnchor,
                   function_ref<void(GraphBuilder &, LoopEmitter &, Operation *)> emit) {
  if (!kernel.getBody().hasOneBlock() || kernel.getNumResults() == 0 ||
      !llvm::all_of(kernel.getResultTypes(), llvm::IsaPred<RankedTensorType>) ||
      failed(verifyCompatibleShapes(kernel.getResultTypes())))
    return kernel.emitOpError("must be one block that returns tensors of one shape");
  Block &source = kernel.front(), &loops = kernel.getBody().emplaceBlock();
  GraphBuilder b(kernel.getLoc(), &loops, loops.end());
  LoopEmitter emitter(source, b);
  auto reversed = llvm::make_pointer_range(llvm::reverse(source));
  auto anchor = llvm::find_if(reversed, isAnchor);
  emit(b, emitter, anchor == reversed.end() ? nullptr : *anchor);
  if (emitter.hasFailed())
    return failure();
  func::ReturnOp::create(b);
  source.erase();
  kernel.setFunctionType(b.getFunctionType(loops.getArgumentTypes(), {}));
  return success();
}
