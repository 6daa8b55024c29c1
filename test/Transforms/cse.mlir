// RUN: ng-opt %s --ng-share-constants --cse | FileCheck %s

// CHECK-LABEL: func.func @commutative(
// CHECK-NEXT:    %[[SUM:.+]] = ng.add
// CHECK-NEXT:    return %[[SUM]], %[[SUM]]
func.func @commutative(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = ng.add %a, %b : tensor<3xf32>
  %1 = ng.add %b, %a : tensor<3xf32>
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// A maximum gives its right operand for a NaN.
// CHECK-LABEL: func.func @keeps_swapped_operands(
// CHECK:         return %0, %1, %2, %3
func.func @keeps_swapped_operands(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0 = ng.subtract %a, %b : tensor<3xf32>
  %1 = ng.subtract %b, %a : tensor<3xf32>
  %2 = ng.maximum %a, %b : tensor<3xf32>
  %3 = ng.maximum %b, %a : tensor<3xf32>
  return %0, %1, %2, %3 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_other_attributes(
// CHECK:         return %0, %1
func.func @keeps_other_attributes(%x: tensor<3x3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = ng.sum %x axes [0] : tensor<3x3xf32> -> tensor<3xf32>
  %1 = ng.sum %x axes [1] : tensor<3x3xf32> -> tensor<3xf32>
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func.func @fusions(
// CHECK:         return %0, %0
func.func @fusions(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = ng.fusion(%x) : (tensor<3xf32>) -> tensor<3xf32> {
  ^bb0(%a: tensor<3xf32>):
    %y = ng.exp %a : tensor<3xf32>
    ng.yield %y : tensor<3xf32>
  }
  %1 = ng.fusion(%x) : (tensor<3xf32>) -> tensor<3xf32> {
  ^bb0(%a: tensor<3xf32>):
    %y = ng.exp %a : tensor<3xf32>
    ng.yield %y : tensor<3xf32>
  }
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_random_ops(
// CHECK:         return %0, %1
func.func @keeps_random_ops(%training: tensor<f32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = ng.generate_mask %training [4] seed 1 probability 0.5 : tensor<f32> -> tensor<4xf32>
  %1 = ng.generate_mask %training [4] seed 1 probability 0.5 : tensor<f32> -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @weights_by_bits(
// CHECK-NEXT:    %[[ZERO:.+]] = ng.constant dense_resource<zero>
// CHECK-NEXT:    %[[MINUS_ZERO:.+]] = ng.constant dense_resource<minus_zero>
// CHECK-NEXT:    return %[[ZERO]], %[[ZERO]], %[[MINUS_ZERO]]
func.func @weights_by_bits() -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %0 = ng.constant dense_resource<zero> : tensor<1xf32>
  %1 = ng.constant dense_resource<zero_again> : tensor<1xf32>
  %2 = ng.constant dense_resource<minus_zero> : tensor<1xf32>
  return %0, %1, %2 : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

{-#
  dialect_resources: {
    builtin: {
      zero: "0x0400000000000000",
      zero_again: "0x0400000000000000",
      minus_zero: "0x0400000000000080"
    }
  }
#-}
