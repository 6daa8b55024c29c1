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

// CHECK-LABEL: func.func @bias_residual_and_activation_follow_an_anchor(
// CHECK-NEXT:    ng.fusion
// CHECK:           ng.convolution
// CHECK:           ng.relu
// CHECK-NOT:     ng.fusion
func.func @bias_residual_and_activation_follow_an_anchor(
    %x: tensor<1x2x5xf32>, %w: tensor<2x2x1xf32>, %b: tensor<2xf32>) -> tensor<1x2x5xf32> {
  %0 = ng.convolution %x, %w <> : (tensor<1x2x5xf32>, tensor<2x2x1xf32>) -> tensor<1x2x5xf32>
  %1 = ng.broadcast %b [1, 2, 5] axes [0, 2] : tensor<2xf32> -> tensor<1x2x5xf32>
  %2 = ng.add %1, %0 : tensor<1x2x5xf32>
  %3 = ng.add %2, %x : tensor<1x2x5xf32>
  %4 = ng.relu %3 : tensor<1x2x5xf32>
  return %4 : tensor<1x2x5xf32>
}

// CHECK-LABEL: func.func @a_shared_intermediate_is_a_second_result(
// CHECK-NEXT:    %[[BOTH:.+]]:2 = ng.fusion
// CHECK:           %[[PRODUCT:.+]] = ng.multiply
// CHECK:           ng.yield %{{.+}}, %[[PRODUCT]]
// CHECK:         return %[[BOTH]]#1, %[[BOTH]]#0
func.func @a_shared_intermediate_is_a_second_result(%a: tensor<6xf32>, %b: tensor<6xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %0 = ng.sigmoid %a : tensor<6xf32>
  %1 = ng.multiply %0, %b : tensor<6xf32>
  %2 = ng.tanh %1 : tensor<6xf32>
  return %1, %2 : tensor<6xf32>, tensor<6xf32>
}

// CHECK-LABEL: func.func @no_path_leaves_a_group_and_comes_back(
// CHECK:         %[[POWERS:.+]] = ng.fusion(%arg0)
// CHECK:           ng.exp
// CHECK:         ng.fusion(%[[POWERS]])
// CHECK:           ng.sum
// CHECK:         ng.fusion
// CHECK-NOT:       ng.exp
func.func @no_path_leaves_a_group_and_comes_back(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = ng.exp %x : tensor<4x8xf32>
  %1 = ng.sum %0 axes [0] : tensor<4x8xf32> -> tensor<8xf32>
  %2 = ng.broadcast %1 [4, 8] axes [0] : tensor<8xf32> -> tensor<4x8xf32>
  %3 = ng.divide %0, %2 : tensor<4x8xf32>
  return %3 : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @a_use_in_a_loop_keeps_a_value(
// CHECK:         %[[POWERS:.+]] = ng.fusion(%arg0)
// CHECK:         scf.for
// CHECK-NEXT:      ng.fusion(%{{.+}}, %[[POWERS]])
// CHECK-NOT:     ng.exp
func.func @a_use_in_a_loop_keeps_a_value(%x: tensor<6xf32>, %n: index) -> tensor<6xf32> {
  %0 = ng.exp %x : tensor<6xf32>
  %1 = scf.for %i = %n to %n step %n iter_args(%v = %x) -> tensor<6xf32> {
    %2 = ng.add %v, %0 : tensor<6xf32>
    scf.yield %2 : tensor<6xf32>
  }
  %3 = ng.multiply %0, %1 : tensor<6xf32>
  return %3 : tensor<6xf32>
}

// CHECK-LABEL: func.func @a_slice_is_updated_in_one_kernel(
// CHECK-NEXT:    ng.fusion
// CHECK:           ng.slice
// CHECK-NEXT:      ng.add
// CHECK-NEXT:      ng.replace_slice
// CHECK-NOT:     ng.fusion
func.func @a_slice_is_updated_in_one_kernel(%x: tensor<4x8xf32>, %y: tensor<4x2xf32>) -> tensor<4x8xf32> {
  %0 = ng.slice %x offsets [0, 1] sizes [4, 2] strides [1, 1] : tensor<4x8xf32> -> tensor<4x2xf32>
  %1 = ng.add %0, %y : tensor<4x2xf32>
  %2 = ng.replace_slice %x, %1 offsets [0, 1] strides [1, 1] : (tensor<4x8xf32>, tensor<4x2xf32>) -> tensor<4x8xf32>
  return %2 : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @relu_joins_a_batch_norm(
// CHECK:           ng.subtract
// CHECK-NOT:     ng.fusion
// CHECK:           ng.relu
// CHECK-NOT:     ng.fusion
func.func @relu_joins_a_batch_norm(%x: tensor<2x3x4xf32>, %p: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %0 = ng.batch_norm_inference %x, %p, %p, %p, %p epsilon 0.001
      : (tensor<2x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3x4xf32>
  %1 = ng.relu %0 : tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @two_activations_and_their_product(
// CHECK-NEXT:    ng.fusion
// CHECK:           ng.sigmoid
// CHECK-NEXT:      ng.tanh
// CHECK-NEXT:      ng.multiply
// CHECK-NOT:     ng.fusion
func.func @two_activations_and_their_product(%a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %0 = ng.sigmoid %a : tensor<6xf32>
  %1 = ng.tanh %b : tensor<6xf32>
  %2 = ng.multiply %0, %1 : tensor<6xf32>
  return %2 : tensor<6xf32>
}
