//===- Node.h - One nGraph node as it is read -----------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_NODE_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_NODE_H

#include "Fields.h"

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::ng::ngraph {

/// What nodes may need from the rest of their file.
struct File {
  /// The records of a cpio archive.
  llvm::StringMap<StringRef> records;
  llvm::endianness byteOrder = llvm::endianness::native;
  /// The functions that have been read so far.
  llvm::StringMap<OwningOpRef<func::FuncOp>> functions;
  /// Files have no version, but this one has a key that v0.18 did not write yet.
  bool hasLaterKeys = false;
};

/// The values of a node's outputs.
struct Outputs : SmallVector<Value, 3> {
  Outputs() = default;
  Outputs(Value value) { push_back(value); }
  Outputs(ValueRange values) { append(values.begin(), values.end()); }
};

/// A node's attributes and inputs, and a builder at its location. Everything throws FormatError.
class Node : public Fields {
public:
  Node(Fields fields, int64_t version, SmallVector<Value> inputs, const File &file,
       GraphBuilder builder)
      : Fields(fields), version(version), inputs(std::move(inputs)), file(file), builder(builder) {}

  /// Creates an op as GraphBuilder::makeChecked does, and returns its results.
  template <typename Op, typename... Args>
  Outputs makeAll(Args &&...args) {
    Op op = builder.makeChecked<Op>(std::forward<Args>(args)...);
    if (!op)
      throw FormatError();
    return ValueRange(op->getResults());
  }

  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return makeAll<Op>(std::forward<Args>(args)...).front();
  }

  Type getType(StringRef key) { return getElementType(key, builder.getContext()); }
  /// The rank of an input, which must be known.
  int64_t getInputRank(unsigned position) const;
  /// The elements of an input, which must be an integer constant.
  Integers getConstantInput(unsigned position) const;
  /// The one element of the input at `position` if there is such an input, and else `key`.
  int64_t getIntegerOrInput(StringRef key, unsigned position) const;
  /// A set of axes of the first input, in ascending order. It is the input at `position` if there
  /// is such an input, and else `key`.
  Integers getAxes(StringRef key, unsigned position = -1) const;
  /// An axis of the first input. Later releases count a negative one from the end.
  int64_t normalizeAxis(int64_t axis) const;
  /// The function that `key` names.
  func::FuncOp getFunction(StringRef key) const;

  /// Broadcasts `tensor`, whose axes start at `firstAxis` of `shape`, stretching those of size 1.
  Value broadcastTo(Value tensor, ArrayRef<OpFoldResult> shape, int64_t firstAxis);
  /// Broadcasts a scalar to the shape of `like`.
  Value broadcastScalar(Value scalar, Value like);

  int64_t version;
  SmallVector<Value> inputs;
  const File &file;
  GraphBuilder builder;
};

/// How to read one op.
struct OpReader {
  /// The least and the most inputs.
  struct Arity {
    constexpr Arity(unsigned count) : least(count), most(count) {}
    constexpr Arity(unsigned least, unsigned most) : least(least), most(most) {}
    unsigned least, most;
  };

  StringRef name;
  Arity arity;
  Outputs (*read)(Node &);
  /// One name can mean different ops. This entry serves the versions from 0 to this one.
  int64_t lastVersion = 0;
};

constexpr unsigned kAnyCount = -1;

/// Reads an op that takes one input and has no attributes.
template <typename Op>
Outputs readUnary(Node &node) {
  return node.make<Op>(node.inputs[0]);
}

ArrayRef<OpReader> getElementwiseReaders();
ArrayRef<OpReader> getLaterReaders();
ArrayRef<OpReader> getMovementReaders();
ArrayRef<OpReader> getReductionReaders();
ArrayRef<OpReader> getStructureReaders();
ArrayRef<OpReader> getWindowReaders();

/// The type of a Parameter or a Constant.
TensorType getDeclaredType(const Fields &node, MLIRContext *context);

/// The op on two parameters that makes up the whole of the function that `key` names. The retired
/// ops that take functions are read only where they are that simple.
Operation *getScalarOp(const Node &node, StringRef key);

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_NODE_H
