//===- OpEmitter.cpp - Building ng ops from an untrusted model ------------===//

#include "OpEmitter.h"

#include "Node.h"

#include "ngdialect/Dialect/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Operation *OpEmitter::createOrFail(function_ref<Operation *()> create) {
  std::string message;
  ScopedDiagnosticHandler handler(getContext(),
                                  [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  Operation *op = create();
  require(op, "{0}", message);
  known.visit(op);
  return op;
}

static bool isStatic(ArrayRef<AffineExpr> sizes) {
  return llvm::all_of(sizes, llvm::IsaPred<AffineConstantExpr>);
}

Value OpEmitter::simplify(Value tensor) {
  if (!KnownValues::isSmall(tensor))
    return tensor;
  if (isConstant(tensor))
    return constant(known.getConstant(tensor));
  std::optional<SymbolicShape> sizes = known.getSizes(tensor);
  if (!sizes || !isStatic(*sizes))
    return tensor;
  return convert(reshape(fromSizes(*sizes), getShape(tensor)), getElementType(tensor));
}

static SymbolicShape normalize(ArrayRef<AffineExpr> sizes) {
  return llvm::map_to_vector(sizes, SymbolicShapes::normalize);
}

//===----------------------------------------------------------------------===//
// Constants and sizes
//===----------------------------------------------------------------------===//

Value OpEmitter::constant(ElementsAttr elements) {
  auto op = ConstantOp::create(builder, elements);
  known.visit(op);
  return op;
}

Value OpEmitter::splat(ArrayRef<AffineExpr> shape, Type elementType, double value) {
  return spread(constant(makeSplat(RankedTensorType::get({}, elementType), value)), shape, {});
}

Value OpEmitter::splatLike(Value like, double value) {
  return splat(getShape(like), getElementType(like), value);
}

Value OpEmitter::iota(ArrayRef<AffineExpr> shape, int64_t axis, Type elementType) {
  auto [constants, values] = getMixedSizes(shape);
  return make<IotaOp>(values, constants, axis, elementType);
}

Value OpEmitter::fromFloats(ArrayRef<double> numbers) {
  auto values = llvm::to_vector_of<float>(numbers);
  return constant(
      DenseElementsAttr::get(RankedTensorType::get(values.size(), getF32Type()), ArrayRef(values)));
}

Value OpEmitter::fromInts(ArrayRef<int64_t> numbers) {
  ArrayRef data(reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(int64_t));
  return constant(makeElements(RankedTensorType::get(numbers.size(), builder.getI64Type()), data));
}

Value OpEmitter::fromSizes(ArrayRef<AffineExpr> sizes) {
  auto type = RankedTensorType::get(sizes.size(), builder.getI64Type());
  Sizes indices = materialize(sizes);
  if (std::optional<SmallVector<int64_t>> numbers = getConstantIntValues(indices))
    return fromInts(*numbers);
  auto elements = llvm::map_to_vector(indices, [&](OpFoldResult index) {
    return builder.make<arith::IndexCastOp>(type.getElementType(), builder.asValue(index));
  });
  Value tensor = builder.make<tensor::FromElementsOp>(type, elements);
  known.setSizes(tensor, normalize(sizes));
  return tensor;
}

Value OpEmitter::fromSize(AffineExpr size, Type elementType) {
  return convert(reshape(fromSizes(size), {}), elementType);
}

template <typename Element>
SmallVector<Element> OpEmitter::readElements(Value tensor, Type elementType, StringRef role) {
  if (llvm::is_contained(getTensorType(tensor).getShape(), 0))
    return {};
  tensor = convert(tensor, elementType);
  require(isConstant(tensor), "{0} must be known before the model runs", role);
  SmallVector<char> storage;
  ArrayRef<char> data = getElementData(known.getConstant(tensor), storage);
  SmallVector<Element> elements(data.size() / sizeof(Element));
  llvm::copy(data, reinterpret_cast<char *>(elements.data()));
  return elements;
}

SmallVector<int64_t> OpEmitter::readInts(Value tensor, StringRef role) {
  return readElements<int64_t>(tensor, builder.getI64Type(), role);
}

SmallVector<double> OpEmitter::readFloats(Value tensor, StringRef role) {
  return readElements<double>(tensor, builder.getF64Type(), role);
}

SymbolicShape OpEmitter::readSizes(Value tensor, StringRef role) {
  if (isConstant(tensor) && isa<IntegerType>(getElementType(tensor)))
    return getAffineConstantExprs(readInts(tensor, role), getContext());
  if (std::optional<SymbolicShape> sizes = known.getSizes(tensor))
    return *sizes;
  // Each element becomes code.
  constexpr int64_t kMaxCount = 1024;
  RankedTensorType type = getTensorType(tensor);
  require(type.hasStaticShape() && type.getNumElements() <= kMaxCount,
          "{0} must have a static length of at most {1}, but is a {2}", role, kMaxCount, type);
  return known.readSizes(
      type.getElementType().isSignlessInteger() ? tensor : convert(tensor, builder.getI64Type()));
}

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

Value OpEmitter::convert(Value tensor, Type elementType) {
  return getElementType(tensor) == elementType ? tensor : make<ConvertOp>(tensor, elementType);
}

Value OpEmitter::transpose(Value tensor, ArrayRef<int64_t> permutation) {
  if (llvm::equal(permutation, llvm::seq(getRank(tensor))))
    return tensor;
  return make<TransposeOp>(tensor, permutation);
}

Value OpEmitter::reshape(Value tensor, ArrayRef<AffineExpr> shape) {
  if (getShape(tensor) == normalize(shape))
    return tensor;
  auto [constants, values] = getMixedSizes(shape);
  return make<ReshapeOp>(tensor, values, constants);
}

Value OpEmitter::flatten(Value tensor, int64_t begin, int64_t end) {
  SymbolicShape shape = getShape(tensor);
  AffineExpr count = getElementCount(ArrayRef(shape).slice(begin, end - begin), getContext());
  shape.insert(shape.erase(shape.begin() + begin, shape.begin() + end), count);
  return reshape(tensor, shape);
}

Value OpEmitter::unsqueeze(Value tensor, ArrayRef<int64_t> axes) {
  SymbolicShape shape = getShape(tensor);
  for (int64_t axis : axes)
    shape.insert(shape.begin() + normalizeAxis(axis, shape.size() + 1), getSize(1));
  return reshape(tensor, shape);
}

Value OpEmitter::slice(Value tensor, ArrayRef<AffineExpr> offsets, ArrayRef<AffineExpr> sizes,
                       ArrayRef<int64_t> strides) {
  auto isZero = [](AffineExpr offset) { return offset == 0; };
  if (getShape(tensor) == normalize(sizes) && llvm::all_of(offsets, isZero))
    return tensor;
  auto [staticOffsets, dynamicOffsets] = getMixedSizes(offsets);
  auto [staticSizes, dynamicSizes] = getMixedSizes(sizes);
  return make<SliceOp>(tensor, dynamicOffsets, dynamicSizes, staticOffsets, staticSizes, strides);
}

Value OpEmitter::sliceAlong(Value tensor, int64_t axis, AffineExpr offset, AffineExpr size) {
  SymbolicShape sizes = getShape(tensor), offsets(sizes.size(), getSize(0));
  offsets[axis] = offset;
  sizes[axis] = size;
  return slice(tensor, offsets, sizes, SmallVector<int64_t>(sizes.size(), 1));
}

Value OpEmitter::pick(Value tensor, int64_t axis, int64_t position) {
  SymbolicShape shape = getShape(tensor);
  AffineExpr offset = position < 0 ? shape[axis] + position : getSize(position);
  shape.erase(shape.begin() + axis);
  return reshape(sliceAlong(tensor, axis, offset, getSize(1)), shape);
}

Value OpEmitter::concat(ValueRange tensors, int64_t axis) {
  return tensors.size() == 1 ? tensors.front() : make<ConcatOp>(tensors, axis);
}

Value OpEmitter::spread(Value tensor, ArrayRef<AffineExpr> shape, ArrayRef<int64_t> keptAxes) {
  if (getShape(tensor) == normalize(shape))
    return tensor;
  auto [constants, values] = getMixedSizes(shape);
  return make<BroadcastOp>(tensor, values, constants, getOtherAxes(shape.size(), keptAxes));
}
