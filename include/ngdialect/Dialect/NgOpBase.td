//===- NgOpBase.td - Base classes of ng ops -------------------------------===//

#ifndef NGDIALECT_DIALECT_NGOPBASE_TD
#define NGDIALECT_DIALECT_NGOPBASE_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "ngdialect/Dialect/NgAttrs.td"
include "ngdialect/Dialect/NgInterfaces.td"

class Ng_Trait<string name, code declarations = "", code definitions = "">
    : NativeOpTrait<name, [], declarations, definitions> {
  let cppNamespace = "::mlir::ng";
}

// Derives the upstream shape interfaces from a static `inferShapes`.
def Ng_InferShapes : TraitList<[
  Ng_ShapeRulesOpInterface,
  InferTypeOpInterface,
  ReifyRankedShapedTypeOpInterface,
  Ng_Trait<"InferShapes", [{
    static ::llvm::LogicalResult inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &types);
    static bool isCompatibleReturnTypes(::mlir::TypeRange lhs, ::mlir::TypeRange rhs);
    ::llvm::LogicalResult stateShapeRules(ShapeRules &rules);
    ::llvm::LogicalResult reifyResultShapes(::mlir::OpBuilder &builder,
                                            ::mlir::ReifiedRankedShapedTypeDims &shapes);
  }], [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      ShapeRules rules(context);
      (void)inferShapes(Adaptor(operands, attributes, properties, regions), rules);
      return rules.getResultTypes(getOperationName(), location, types);
    }
    bool $cppClass::isCompatibleReturnTypes(::mlir::TypeRange lhs, ::mlir::TypeRange rhs) {
      return areCompatibleTensors(lhs, rhs);
    }
    ::llvm::LogicalResult $cppClass::stateShapeRules(ShapeRules &rules) {
      return inferShapes(Adaptor(*this), rules);
    }
    ::llvm::LogicalResult $cppClass::reifyResultShapes(
        ::mlir::OpBuilder &builder, ::mlir::ReifiedRankedShapedTypeDims &shapes) {
      return reifyByShapeRules(*this, builder, shapes);
    }
  }]>
]>;

defvar Ng_Composite = DeclareOpInterfaceMethods<Ng_DecomposableOpInterface>;

// An op whose operands and result share one shape, and whose elements each depend on the operands'
// at the same position. Upstream's trait would not let ranked and unranked operands mix.
def Ng_Elementwise : Ng_Trait<"Elementwise">;

// An op that only selects and rearranges the elements of its first operand.
def Ng_Rearranges : Ng_Trait<"Rearranges">;

class Ng_Op<string mnemonic, list<Trait> traits = []> : Op<Ng_Dialect, mnemonic, traits>;

// An op with tensor results. A family that shares its rules gives them as `sharedRules`.
class Ng_TensorOp<string mnemonic, list<Trait> traits = [], code sharedRules = "">
    : Ng_Op<mnemonic, traits # [Ng_InferShapes]> {
  // The usual ends of an assembly format.
  string unaryTypes = " attr-dict `:` type($input) `->` type($result)";
  string functionTypes = " attr-dict `:` functional-type(operands, results)";

  code extraDeclarations = "";
  let extraClassDeclaration =
      "static ::llvm::LogicalResult inferShapes(Adaptor op, ShapeRules &rules)" #
      !if(!empty(sharedRules), ";\n", " { return " # sharedRules # "; }\n") # extraDeclarations;
}

class Ng_PureOp<string mnemonic, list<Trait> traits = [], code sharedRules = "">
    : Ng_TensorOp<mnemonic, traits # [NoMemoryEffect], sharedRules>;

#endif // NGDIALECT_DIALECT_NGOPBASE_TD
