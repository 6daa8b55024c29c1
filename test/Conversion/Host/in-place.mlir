// RUN: ng-opt %s --ng-cpu-fuse-library-calls --ng-fuse --ng-cpu-to-host --cse --split-input-file | FileCheck %s

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @elementwise_at_the_last_read()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.library_call "onednn"({{.*}}, %[[Y]])
// CHECK-NEXT:    ng_host.launch {{.*}}(%[[Y]], %[[Y]])
func.func @elementwise_at_the_last_read(%x: !m) -> !m {
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.tanh %0 : !m
  return %1 : !m
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @not_while_a_view_is_live()
// CHECK:         %[[PRODUCT:.+]] = ng_host.alloc
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK-NEXT:    ng_host.launch {{.*}}(%[[PRODUCT]], %[[Y]])
func.func @not_while_a_view_is_live(%x: !m) -> (!m, tensor<1x32xf32>) {
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %row = ng.slice %0 offsets [3, 0] sizes [1, 32] strides [1, 1] : !m -> tensor<1x32xf32>
  %1 = ng.tanh %0 : !m
  return %1, %row : !m, tensor<1x32xf32>
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @not_if_read_at_another_position()
// CHECK:         %[[PRODUCT:.+]] = ng_host.alloc
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK-NEXT:    ng_host.launch {{.*}}(%[[PRODUCT]], %[[Y]])
func.func @not_if_read_at_another_position(%x: !m) -> !m {
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.reverse %0 axes [0] : !m
  %2 = ng.maximum %0, %1 : !m
  return %2 : !m
}

// -----

// CHECK-LABEL: func.func @never_an_input_or_a_constant()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         %[[X:.+]] = ng_host.input 0
// CHECK:         %[[W:.+]] = ng_host.weight
// CHECK:         ng_host.launch {{.*}}(%[[X]], %[[W]], %[[Y]])
func.func @never_an_input_or_a_constant(%x: tensor<2xf32>) -> tensor<2xf32> {
  %w = ng.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = ng.add %x, %w : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @residual_sum()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.launch {{.*}}, %[[Y]])
// CHECK-NEXT:    ng_host.library_call "onednn"({{.*}}, %[[Y]]) {{.*}}accumulate
func.func @residual_sum(%x: !m) -> !m {
  %residual = ng.tanh %x : !m
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.add %0, %residual : !m
  return %1 : !m
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @no_product_accumulates_into_its_own_operand()
// CHECK-NOT:     accumulate
func.func @no_product_accumulates_into_its_own_operand(%x: !m) -> !m {
  %residual = ng.tanh %x : !m
  %0 = ng.dot %residual, %x : (!m, !m) -> !m
  %1 = ng.add %0, %residual : !m
  return %1 : !m
}

// -----

// The input in the middle is copied, and the offset still moves past it.

// CHECK-LABEL: func.func @concat_as_views()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         %[[FIRST:.+]] = ng_host.view %[[Y]][%c0]
// CHECK:         ng_host.launch {{.*}}, %[[FIRST]])
// CHECK:         %[[LAST:.+]] = ng_host.view %[[Y]][%c48]
// CHECK:         ng_host.launch {{.*}}, %[[LAST]])
// CHECK:         %[[MIDDLE:.+]] = ng_host.view %[[Y]][%c24]
// CHECK:         ng_host.copy %c24 from %{{.+}} to %[[MIDDLE]]
// CHECK-NOT:     ng_host.copy
func.func @concat_as_views(%x: tensor<1x2x3xf32>) -> tensor<1x6x3xf32> {
  %0 = ng.exp %x : tensor<1x2x3xf32>
  %1 = ng.tanh %x : tensor<1x2x3xf32>
  %2 = ng.concat %0, %x, %1 axis 1 : (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) -> tensor<1x6x3xf32>
  return %2 : tensor<1x6x3xf32>
}

// -----

// CHECK-LABEL: func.func @concat_at_batch_2_is_not_contiguous()
// CHECK-NOT:     ng_host.view
func.func @concat_at_batch_2_is_not_contiguous(%x: tensor<2x2x3xf32>) -> tensor<2x4x3xf32> {
  %0 = ng.exp %x : tensor<2x2x3xf32>
  %1 = ng.concat %0, %x axis 1 : (tensor<2x2x3xf32>, tensor<2x2x3xf32>) -> tensor<2x4x3xf32>
  return %1 : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: func.func @input_of_two_concats()
// CHECK:         ng_host.copy
func.func @input_of_two_concats(%x: tensor<2xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = ng.exp %x : tensor<2xf32>
  %1 = ng.tanh %x : tensor<2xf32>
  %2 = ng.concat %0, %1 axis 0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %3 = ng.concat %1, %0 axis 0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %2, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @slice_as_a_view()
// CHECK:         %[[ROWS:.+]] = ng_host.view %{{.+}}[%c128]
// CHECK:         ng_host.library_call "onednn"(%[[ROWS]],
func.func @slice_as_a_view(%x: tensor<40x32xf32>, %w: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %0 = ng.slice %x offsets [1, 0] sizes [32, 32] strides [1, 1] : tensor<40x32xf32> -> tensor<32x32xf32>
  %1 = ng.dot %0, %w : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  return %1 : tensor<32x32xf32>
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @rows_less_their_maximum()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.launch {{.*}}(%[[Y]], %[[Y]])
func.func @rows_less_their_maximum(%x: !m) -> !m {
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.max %0 axes [1] : !m -> tensor<32xf32>
  %2 = ng.broadcast %1 [32, 32] axes [1] : tensor<32xf32> -> !m
  %3 = ng.subtract %0, %2 : !m
  return %3 : !m
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @a_residual_input_is_not_overwritten()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         %[[RESIDUAL:.+]] = ng_host.input 1
// CHECK:         ng_host.library_call "onednn"({{.*}}, %[[RESIDUAL]], %[[Y]])
func.func @a_residual_input_is_not_overwritten(%x: !m, %residual: !m) -> !m {
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.add %0, %residual : !m
  return %1 : !m
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @a_live_residual_is_not_overwritten()
// CHECK:         %[[RESIDUAL:.+]] = ng_host.output 1
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.library_call "onednn"({{.*}}, %[[RESIDUAL]], %[[Y]])
func.func @a_live_residual_is_not_overwritten(%x: !m) -> (!m, !m) {
  %residual = ng.tanh %x : !m
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.add %0, %residual : !m
  return %1, %residual : !m, !m
}

// -----

!m = tensor<32x32xf32>

// CHECK-LABEL: func.func @a_sum_after_a_relu_stays_after_it()
// CHECK:         ng_host.library_call "onednn"{{.*}}postOps{{.*}}relu{{.*}}add
func.func @a_sum_after_a_relu_stays_after_it(%x: !m) -> !m {
  %residual = ng.tanh %x : !m
  %0 = ng.dot %x, %x : (!m, !m) -> !m
  %1 = ng.relu %0 : !m
  %2 = ng.add %1, %residual : !m
  return %2 : !m
}

// -----

// CHECK-LABEL: func.func @a_strided_slice_is_no_view()
// CHECK-NOT:     ng_host.view
// CHECK:         ng_host.launch
func.func @a_strided_slice_is_no_view(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = ng.slice %x offsets [0] sizes [4] strides [2] : tensor<8xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @a_view_of_an_input_is_copied_to_a_result()
// CHECK:         %[[PART:.+]] = ng_host.view %{{.+}}[%c8]
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.copy %c16 from %[[PART]] to %[[Y]]
func.func @a_view_of_an_input_is_copied_to_a_result(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = ng.slice %x offsets [2] sizes [4] strides [1] : tensor<8xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @a_view_of_a_constant_is_not_overwritten()
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         %[[W:.+]] = ng_host.weight
// CHECK:         ng_host.launch {{.*}}(%[[W]], {{.*}}, %[[Y]])
func.func @a_view_of_a_constant_is_not_overwritten(%x: tensor<2xf32>) -> tensor<2xf32> {
  %w = ng.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %0 = ng.slice %w offsets [1] sizes [2] strides [1] : tensor<4xf32> -> tensor<2xf32>
  %1 = ng.add %0, %x : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// CHECK-LABEL: func.func @an_update_from_other_bounds_is_not_in_place()
// CHECK:         %[[POWERS:.+]] = ng_host.alloc
// CHECK:         %[[Y:.+]] = ng_host.output 0
// CHECK:         ng_host.copy %c32 from %[[POWERS]] to %[[Y]]
// CHECK:         ng_host.launch {{.*}}(%[[POWERS]], {{.*}}, %[[Y]])
func.func @an_update_from_other_bounds_is_not_in_place(%x: tensor<8xf32>, %y: tensor<4xf32>) -> tensor<8xf32> {
  %0 = ng.exp %x : tensor<8xf32>
  %1 = ng.slice %0 offsets [0] sizes [4] strides [1] : tensor<8xf32> -> tensor<4xf32>
  %2 = ng.add %1, %y : tensor<4xf32>
  %3 = ng.replace_slice %0, %2 offsets [1] strides [1] : (tensor<8xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

!list = tensor<?xf32>

// CHECK-LABEL: func.func @appends_to_what_a_loop_carries(
// CHECK:         } do {
// CHECK:         ng_host.reserve %[[OLD:.+]] in 0 keep %[[OLD]]
// CHECK:         %[[GROWN:.+]] = ng_host.reserve %{{.+}} in 0 keep %[[OLD]]
// CHECK:         %[[END:.+]] = ng_host.view %[[GROWN]][%[[OLD]]]
// CHECK:         ng_host.copy %c8 from %{{.+}} to %[[END]]
// CHECK-NOT:     ng_host.copy
// CHECK:         scf.yield
func.func @appends_to_what_a_loop_carries(%start: !list, %pair: tensor<2xf32>) -> !list {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 99 : index
  %end = scf.while (%list = %start) : (!list) -> !list {
    %length = tensor.dim %list, %c0 : !list
    %goes_on = arith.cmpi slt, %length, %limit : index
    scf.condition(%goes_on) %list : !list
  } do {
  ^bb0(%list: !list):
    %longer = ng.concat %list, %pair axis 0 : (!list, tensor<2xf32>) -> !list
    scf.yield %longer : !list
  }
  return %end : !list
}
