//===- NgDialect.cpp - The ng dialect and its attributes ------------------===//

#include "ngdialect/Dialect/NgDialect.h"

#include "ngdialect/Dialect/Model.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng;

#include "ngdialect/Dialect/NgDialect.cpp.inc"
#include "ngdialect/Dialect/NgEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "ngdialect/Dialect/NgAttrs.cpp.inc"

void NgDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "ngdialect/Dialect/NgAttrs.cpp.inc"
      >();
}

static LogicalResult verifySignatureAttribute(Operation *op, Type type, NamedAttribute attribute) {
  StringRef name = attribute.getName();
  if (name == NgDialect::kNameAttr) {
    if (!isa<StringAttr>(attribute.getValue()))
      return op->emitError() << "'" << name << "' must be a string";
    return success();
  }
  if (name == kStateAttr) {
    if (!isa<UnitAttr, IntegerAttr>(attribute.getValue()))
      return op->emitError() << "'" << name << "' must be an axis, or have no value";
    return success();
  }
  if (name != NgDialect::kDimsAttr)
    return op->emitError() << "unknown attribute '" << name << "'";
  auto dims = dyn_cast<ArrayAttr>(attribute.getValue());
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!dims || !tensor || int64_t(dims.size()) != tensor.getRank() ||
      !llvm::all_of(dims, llvm::IsaPred<StringAttr>))
    return op->emitError() << "'" << name << "' must hold one string for each axis of " << type;
  return success();
}

LogicalResult NgDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned index,
                                                  NamedAttribute attribute) {
  Type type = cast<FunctionOpInterface>(op).getArgumentTypes()[index];
  return verifySignatureAttribute(op, type, attribute);
}

LogicalResult NgDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned index,
                                                     NamedAttribute attribute) {
  Type type = cast<FunctionOpInterface>(op).getResultTypes()[index];
  return verifySignatureAttribute(op, type, attribute);
}

StringRef ng::getNodeName(Location loc) {
  auto name = loc->findInstanceOf<NameLoc>();
  return name ? name.getName().getValue() : "";
}

//===----------------------------------------------------------------------===//
// WindowAttr
//===----------------------------------------------------------------------===//

WindowAttr WindowAttr::get(MLIRContext *context, ArrayRef<WindowAxis> axes) {
  // A list of defaults is left out, so that equal windows are the same attribute.
  auto getList = [&](int64_t WindowAxis::*field) -> DenseI64ArrayAttr {
    auto list = llvm::map_to_vector(axes, [&](const WindowAxis &axis) { return axis.*field; });
    if (llvm::all_of(list, [&](int64_t entry) { return entry == WindowAxis().*field; }))
      return nullptr;
    return DenseI64ArrayAttr::get(context, list);
  };
  return get(context, getList(&WindowAxis::stride), getList(&WindowAxis::dilation),
             getList(&WindowAxis::dataDilation), getList(&WindowAxis::padBelow),
             getList(&WindowAxis::padAbove));
}

bool WindowAttr::hasRank(int64_t rank) const {
  auto lists = {getStrides(), getDilations(), getDataDilations(), getPadBelow(), getPadAbove()};
  return llvm::all_of(lists, [&](DenseI64ArrayAttr list) { return !list || list.size() == rank; });
}

SmallVector<WindowAxis> WindowAttr::getAxes(int64_t rank) const {
  SmallVector<WindowAxis> axes(rank);
  auto setField = [&](DenseI64ArrayAttr list, int64_t WindowAxis::*field) {
    if (list)
      for (auto [axis, entry] : llvm::zip_equal(axes, list.asArrayRef()))
        axis.*field = entry;
  };
  setField(getStrides(), &WindowAxis::stride);
  setField(getDilations(), &WindowAxis::dilation);
  setField(getDataDilations(), &WindowAxis::dataDilation);
  setField(getPadBelow(), &WindowAxis::padBelow);
  setField(getPadAbove(), &WindowAxis::padAbove);
  return axes;
}
