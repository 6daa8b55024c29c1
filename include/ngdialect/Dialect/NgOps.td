//===- NgOps.td - All ops of the ng dialect -------------------------------===//

#ifndef NGDIALECT_DIALECT_NGOPS_TD
#define NGDIALECT_DIALECT_NGOPS_TD

include "ngdialect/Dialect/AccumulationOps.td"
include "ngdialect/Dialect/ElementwiseOps.td"
include "ngdialect/Dialect/LayerOps.td"
include "ngdialect/Dialect/MovementOps.td"
include "ngdialect/Dialect/QuantizationOps.td"
include "ngdialect/Dialect/ReductionOps.td"
include "ngdialect/Dialect/StructureOps.td"
include "ngdialect/Dialect/WindowOps.td"

#endif // NGDIALECT_DIALECT_NGOPS_TD
