// RUN: ng-opt %s --ng-select-attention | FileCheck %s

!query = tensor<2x5x8xf32>
!key = tensor<2x7x8xf32>
!value = tensor<2x7x3xf32>
!result = tensor<2x5x3xf32>

// CHECK-LABEL: func.func @keeps_the_attributes(
// CHECK-SAME:      %[[Q:[^:]+]]: {{[^,]+}}, %[[K:[^:]+]]: {{[^,]+}}, %[[V:[^:]+]]:
// CHECK-NEXT:    %[[INIT:.+]] = tensor.empty() : tensor<2x5x3xf32>
// CHECK-NEXT:    %[[Y:.+]] = ng_gen.attention %[[Q]], %[[K]], %[[V]], %[[INIT]] {
// CHECK-SAME:      scale = 2.500000e-01 {{.*}}zero_nan
// CHECK-NEXT:    return %[[Y]]
func.func @keeps_the_attributes(%q: !query, %k: !key, %v: !value) -> !result {
  %0 = ng.attention %q, %k, %v scale 0.25 zero_nan : (!query, !key, !value) -> !result
  return %0 : !result
}

// CHECK-LABEL: func.func @boolean_mask_becomes_bytes(
// CHECK:         %[[MASK:.+]] = ng.convert {{.*}} -> tensor<2x5x7xi8>
// CHECK:         ng_gen.attention {{.*}}, %[[MASK]] {
func.func @boolean_mask_becomes_bytes(%q: !query, %k: !key, %v: !value, %m: tensor<2x5x7xi1>) -> !result {
  %0 = ng.attention %q, %k, %v mask %m scale 0.25 : (!query, !key, !value, tensor<2x5x7xi1>) -> !result
  return %0 : !result
}

// CHECK-LABEL: func.func @takes_any_length(
// CHECK:         %[[LENGTH:.+]] = tensor.dim
// CHECK:         tensor.empty(%[[LENGTH]]) : tensor<?x8xf64>
// CHECK:         ng_gen.attention
func.func @takes_any_length(%x: tensor<?x8xf64>) -> tensor<?x8xf64> {
  %0 = ng.attention %x, %x, %x scale 0.25 : (tensor<?x8xf64>, tensor<?x8xf64>, tensor<?x8xf64>) -> tensor<?x8xf64>
  return %0 : tensor<?x8xf64>
}

// CHECK-LABEL: func.func @leaves_a_head_of_dynamic_size(
// CHECK-NEXT:    ng.attention
func.func @leaves_a_head_of_dynamic_size(%x: tensor<5x?xf32>) -> tensor<5x?xf32> {
  %0 = ng.attention %x, %x, %x scale 0.25 : (tensor<5x?xf32>, tensor<5x?xf32>, tensor<5x?xf32>) -> tensor<5x?xf32>
  return %0 : tensor<5x?xf32>
}

// CHECK-LABEL: func.func @leaves_narrow_floats(
// CHECK-NEXT:    ng.attention
func.func @leaves_narrow_floats(%x: tensor<5x8xf16>) -> tensor<5x8xf16> {
  %0 = ng.attention %x, %x, %x scale 0.25 : (tensor<5x8xf16>, tensor<5x8xf16>, tensor<5x8xf16>) -> tensor<5x8xf16>
  return %0 : tensor<5x8xf16>
}
