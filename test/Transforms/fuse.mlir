// RUN: ng-opt %s --ng-decompose --ng-fuse | FileCheck %s

// CHECK-LABEL: func.func @softmax_over_rows_is_one_kernel(
// CHECK:         ng.fusion(%arg0)
// CHECK-NOT:     ng.fusion
func.func @softmax_over_rows_is_one_kernel(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %y = ng.softmax %x axes [1] : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @a_column_sum_is_not_repeated_for_each_row(
// CHECK:         %[[SUM:.+]] = ng.fusion(%arg0)
// CHECK:           ng.sum
// CHECK:         ng.fusion(%[[SUM]], %arg0)
func.func @a_column_sum_is_not_repeated_for_each_row(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = ng.sum %x axes [0] : tensor<4x8xf32> -> tensor<8xf32>
  %1 = ng.broadcast %0 [4, 8] axes [0] : tensor<8xf32> -> tensor<4x8xf32>
  %2 = ng.divide %x, %1 : tensor<4x8xf32>
  return %2 : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @arithmetic_stays_out_of_a_window(
// CHECK:         ng.fusion
// CHECK:           ng.exp
// CHECK:         ng.fusion
// CHECK:           ng.sum_pool
// CHECK-NEXT:      ng.relu
func.func @arithmetic_stays_out_of_a_window(%x: tensor<8xf32>) -> tensor<6xf32> {
  %0 = ng.exp %x : tensor<8xf32>
  %1 = ng.sum_pool %0 [3] <> : tensor<8xf32> -> tensor<6xf32>
  %2 = ng.relu %1 : tensor<6xf32>
  return %2 : tensor<6xf32>
}

// CHECK-LABEL: func.func @a_contiguous_slice_needs_no_kernel(
// CHECK-NEXT:    ng.slice
// CHECK-NEXT:    ng.reshape
// CHECK-NEXT:    ng.fusion
// CHECK:           ng.slice
func.func @a_contiguous_slice_needs_no_kernel(%x: tensor<4x8xf32>) -> (tensor<16xf32>, tensor<4x2xf32>) {
  %0 = ng.slice %x offsets [1, 0] sizes [2, 8] strides [1, 1] : tensor<4x8xf32> -> tensor<2x8xf32>
  %1 = ng.reshape %0 [16] : tensor<2x8xf32> -> tensor<16xf32>
  %2 = ng.slice %x offsets [0, 1] sizes [4, 2] strides [1, 1] : tensor<4x8xf32> -> tensor<4x2xf32>
  return %1, %2 : tensor<16xf32>, tensor<4x2xf32>
}

// CHECK-LABEL: func.func @inputs_of_a_concat_are_computed_in_place(
// CHECK:         tensor.empty() : tensor<2x7xf32>
// CHECK:           ng.exp
// CHECK-NEXT:      ng.replace_slice {{.*}} offsets [0, 0]
// CHECK:           ng.replace_slice {{.*}} offsets [0, 3]
func.func @inputs_of_a_concat_are_computed_in_place(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) -> tensor<2x7xf32> {
  %0 = ng.exp %a : tensor<2x3xf32>
  %1 = ng.concat %0, %b axis 1 : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x7xf32>
  return %1 : tensor<2x7xf32>
}
