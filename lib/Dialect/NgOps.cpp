//===- NgOps.cpp - Generated op code and its syntax -----------------------===//

#include "ngdialect/Dialect/NgOps.h"

#include "Bytecode.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::ng;

/// Parses one type for all of `types`, or `(operands) -> result`.
static ParseResult parseSharedTypeList(OpAsmParser &parser, ArrayRef<Type *> types) {
  SMLoc loc = parser.getCurrentLocation();
  Type type;
  if (parser.parseType(type))
    return failure();
  SmallVector<Type> parsed(types.size(), type);
  if (auto function = dyn_cast<FunctionType>(type)) {
    if (function.getNumInputs() != types.size() - 1 || function.getNumResults() != 1)
      return parser.emitError(loc) << "expected " << types.size() - 1 << " operands and 1 result";
    parsed.assign(function.getInputs());
    parsed.push_back(function.getResult(0));
  }
  for (auto [target, source] : llvm::zip_equal(types, parsed))
    *target = source;
  return success();
}

template <typename... Types>
static ParseResult parseSharedType(OpAsmParser &parser, Types &...types) {
  return parseSharedTypeList(parser, {&types...});
}

template <typename... Types>
static void printSharedType(OpAsmPrinter &printer, Operation *, Types... pack) {
  SmallVector<Type> types{pack...};
  if (llvm::all_equal(types))
    printer << types.front();
  else
    printer.printFunctionalType(ArrayRef(types).drop_back(), ArrayRef(types).take_back());
}

/// Parses a result type, which also gives the attribute that its element type is inferred from.
static ParseResult parseTypeOfElements(OpAsmParser &parser, Type &type, TypeAttr &elementType) {
  if (parser.parseType(type))
    return failure();
  elementType = TypeAttr::get(getElementTypeOrSelf(type));
  return success();
}

static void printTypeOfElements(OpAsmPrinter &printer, Operation *, Type type, TypeAttr) {
  printer << type;
}

#include "ngdialect/Dialect/NgInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/NgOps.cpp.inc"

namespace {
struct NgInlinerInterface final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const override { return true; }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override { return true; }
};
} // namespace

void NgDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ngdialect/Dialect/NgOps.cpp.inc"
      >();
  registerAttributes();
  addInterfaces<NgInlinerInterface>();
  addBytecodeInterface(*this);
}

Operation *NgDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                          Location loc) {
  if (auto elements = dyn_cast<ElementsAttr>(value))
    return ConstantOp::create(builder, loc, type, elements);
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
