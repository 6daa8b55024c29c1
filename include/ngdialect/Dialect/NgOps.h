//===- NgOps.h - The ops of the ng dialect --------------------------------===//

#ifndef NGDIALECT_DIALECT_NGOPS_H
#define NGDIALECT_DIALECT_NGOPS_H

#include "ngdialect/Dialect/NgDialect.h"
#include "ngdialect/Dialect/ShapeRules.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::ng {

class GraphBuilder;

/// An op that has a static `inferShapes`; see ShapeRules.
template <typename ConcreteType>
class InferShapes : public OpTrait::TraitBase<ConcreteType, InferShapes> {};

/// An op whose elements each depend on its operands' elements at the same position.
template <typename ConcreteType>
class Elementwise : public OpTrait::TraitBase<ConcreteType, Elementwise> {};

/// An op that only selects and rearranges the elements of its first operand.
template <typename ConcreteType>
class Rearranges : public OpTrait::TraitBase<ConcreteType, Rearranges> {};

// The shape rules that families of ops share.
LogicalResult inferElementwise(ValueRange operands, ShapeRules &rules);
LogicalResult inferComparison(ValueRange operands, ShapeRules &rules);
LogicalResult inferReduction(Value input, ArrayRef<int64_t> axes, ShapeRules &rules);
LogicalResult inferArgReduction(Value input, int64_t axis, Type indexType, ShapeRules &rules);
LogicalResult inferPool(Value input, ArrayRef<int64_t> sizes, WindowAttr window, ShapeRules &rules);

} // namespace mlir::ng

#include "ngdialect/Dialect/NgInterfaces.h.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/NgOps.h.inc"

#endif // NGDIALECT_DIALECT_NGOPS_H
