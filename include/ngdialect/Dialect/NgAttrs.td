//===- NgAttrs.td - Attributes of ng ops ----------------------------------===//

#ifndef NGDIALECT_DIALECT_NGATTRS_TD
#define NGDIALECT_DIALECT_NGATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "ngdialect/Dialect/NgBase.td"

let cppNamespace = "::mlir::ng" in {

// The values are nGraph's codes.
def Ng_RoundMode : I32EnumAttr<"RoundMode", "rounding mode", [
  I32EnumAttrCase<"NearestTowardInfinity", 0, "nearest_toward_infinity">,
  I32EnumAttrCase<"NearestTowardZero", 1, "nearest_toward_zero">,
  I32EnumAttrCase<"NearestUpward", 2, "nearest_upward">,
  I32EnumAttrCase<"NearestDownward", 3, "nearest_downward">,
  I32EnumAttrCase<"NearestTowardEven", 4, "nearest_toward_even">,
  I32EnumAttrCase<"TowardInfinity", 5, "toward_infinity">,
  I32EnumAttrCase<"TowardZero", 6, "toward_zero">,
  I32EnumAttrCase<"Up", 7, "up">,
  I32EnumAttrCase<"Down", 8, "down">]>;

// On booleans, `max` is "or" and `min` is "and".
def Ng_Combiner : I32EnumAttr<"Combiner", "way to combine two elements", [
  I32EnumAttrCase<"Sum", 0, "sum">,
  I32EnumAttrCase<"Product", 1, "product">,
  I32EnumAttrCase<"Max", 2, "max">,
  I32EnumAttrCase<"Min", 3, "min">]>;

def Ng_BorderMode : I32EnumAttr<"BorderMode", "border mode", [
  I32EnumAttrCase<"Edge", 1, "edge">,
  I32EnumAttrCase<"Reflect", 2, "reflect">,
  I32EnumAttrCase<"Symmetric", 3, "symmetric">]>;

} // cppNamespace

def Ng_WindowAttr : AttrDef<Ng_Dialect, "Window"> {
  let mnemonic = "window";
  let summary = "How a window moves over a tensor";
  let description = [{
    Each list has one entry for each axis that the window moves along, or is left out for its
    default. Along an axis, `data_dilations - 1` holes first go between neighbours. The axis is then
    padded, or cropped by a negative padding. The window's elements lie `dilations` apart, and it
    moves by `strides` for as long as it fits.
  }];
  let parameters = (ins
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$strides,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$dilations,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$data_dilations,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$pad_below,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$pad_above);
  let builders = [AttrBuilder<(ins "::llvm::ArrayRef<WindowAxis>":$axes)>];
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    /// Whether each list that is present has `rank` entries.
    bool hasRank(int64_t rank) const;
    /// The lists by axis, with their defaults filled in.
    ::llvm::SmallVector<WindowAxis> getAxes(int64_t rank) const;
  }];
}

#endif // NGDIALECT_DIALECT_NGATTRS_TD
