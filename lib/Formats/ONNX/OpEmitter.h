//===- OpEmitter.h - Building ng ops from an untrusted model --------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_OPEMITTER_H
#define NGDIALECT_LIB_FORMATS_ONNX_OPEMITTER_H

#include "ImportError.h"
#include "KnownValues.h"

namespace mlir::ng::onnx_import {

/// Builds the ops of one function. Unlike a GraphBuilder it takes any arguments, and fails the
/// import on invalid ones. Sizes are symbolic, and a small result that is known becomes a constant.
class OpEmitter : public SizeAlgebra {
public:
  explicit OpEmitter(GraphBuilder &builder)
      : SizeAlgebra(builder), builder(builder), known(*this) {}

  /// For types, attributes, and ops that are known to be valid.
  GraphBuilder &getBuilder() { return builder; }
  MLIRContext *getContext() { return builder.getContext(); }
  Type getI64Type() { return builder.getI64Type(); }
  Type getF32Type() { return builder.getF32Type(); }
  Type getF64Type() { return builder.getF64Type(); }
  /// A block that belongs to no op yet. If it is never moved to one, it lasts until the import
  /// ends, since the analyses refer to its values.
  Block *makeBlock() { return &looseBlocks.emplaceBlock(); }

  /// Creates an op, with the arguments of GraphBuilder::makeChecked.
  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return cast<Op>(
        createOrFail([&] { return builder.makeChecked<Op>(std::forward<Args>(args)...); }));
  }
  /// The same for an op with one result.
  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return simplify(create<Op>(std::forward<Args>(args)...).getResult());
  }

  //===--------------------------------------------------------------------===//
  // Constants and sizes. `role` says in an error what the tensor is for.
  //===--------------------------------------------------------------------===//

  Value constant(ElementsAttr elements);
  Value splat(ArrayRef<AffineExpr> shape, Type elementType, double value);
  Value splatLike(Value like, double value);
  Value iota(ArrayRef<AffineExpr> shape, int64_t axis, Type elementType);
  Value getPositions(ArrayRef<AffineExpr> shape, int64_t axis) {
    return iota(shape, axis, getI64Type());
  }
  /// An `f32` tensor of rank 1.
  Value fromFloats(ArrayRef<double> numbers);
  // An `i64` tensor of rank 1.
  Value fromInts(ArrayRef<int64_t> numbers);
  Value fromSizes(ArrayRef<AffineExpr> sizes);
  /// A tensor of rank 0.
  Value fromSize(AffineExpr size, Type elementType);

  bool isConstant(Value tensor) const { return known.isConstant(tensor); }
  /// Whether each element is known as a size, without reading it when the model runs.
  bool holdsSizes(Value tensor) { return known.getSizes(tensor).has_value(); }
  SmallVector<int64_t> readInts(Value tensor, StringRef role);
  SmallVector<double> readFloats(Value tensor, StringRef role);
  /// The elements of a tensor with a static shape. Those that do not follow from constants and
  /// shapes are read when the model runs, so they may be anything: an op that takes them checks
  /// them.
  SymbolicShape readSizes(Value tensor, StringRef role);
  AffineExpr readSize(Value tensor, StringRef role) {
    return getOnly(readSizes(tensor, role), role);
  }

  //===--------------------------------------------------------------------===//
  // Data movement. These return their operand if there is nothing to do.
  //===--------------------------------------------------------------------===//

  Value convert(Value tensor, Type elementType);
  Value transpose(Value tensor, ArrayRef<int64_t> permutation);
  Value reshape(Value tensor, ArrayRef<AffineExpr> shape);
  /// Merges the axes `[begin, end)` into one.
  Value flatten(Value tensor, int64_t begin, int64_t end);
  /// Adds axes of size 1 at the ascending positions `axes` of the result.
  Value unsqueeze(Value tensor, ArrayRef<int64_t> axes);
  Value slice(Value tensor, ArrayRef<AffineExpr> offsets, ArrayRef<AffineExpr> sizes,
              ArrayRef<int64_t> strides);
  Value sliceAlong(Value tensor, int64_t axis, AffineExpr offset, AffineExpr size);
  /// Takes one position along an axis, which is removed.
  Value pick(Value tensor, int64_t axis, int64_t position);
  Value concat(ValueRange tensors, int64_t axis);
  /// Broadcasts to `shape`, of which `tensor` has the `keptAxes`.
  Value spread(Value tensor, ArrayRef<AffineExpr> shape, ArrayRef<int64_t> keptAxes);

private:
  Operation *createOrFail(function_ref<Operation *()> create);
  Value simplify(Value tensor);
  template <typename Element>
  SmallVector<Element> readElements(Value tensor, Type elementType, StringRef role);

  GraphBuilder &builder;
  KnownValues known;
  Region looseBlocks;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_OPEMITTER_H
