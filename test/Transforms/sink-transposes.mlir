// RUN: ng-opt %s --ng-sink-transposes | FileCheck %s

// CHECK-LABEL: func.func @elementwise_fork_and_join(
// CHECK-NOT:     ng.transpose
// CHECK:         ng.multiply {{.*}} : tensor<2x3x4xf32>
// CHECK-NEXT:    ng.transpose %{{.+}} [1, 2, 0]
// CHECK-NEXT:    return
func.func @elementwise_fork_and_join(%x: tensor<2x3x4xf32>, %y: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.transpose %y [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %2 = ng.exp %0 : tensor<3x4x2xf32>
  %3 = ng.add %0, %1 : tensor<3x4x2xf32>
  %4 = ng.multiply %2, %3 : tensor<3x4x2xf32>
  return %4 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func.func @swims_up_into_a_broadcast(
// CHECK-NEXT:    ng.broadcast %arg1 [2, 3, 4] axes [0, 1]
// CHECK-NEXT:    ng.negative
// CHECK-NEXT:    ng.add %arg0
// CHECK-NEXT:    ng.transpose
func.func @swims_up_into_a_broadcast(%x: tensor<2x3x4xf32>, %b: tensor<4xf32>) -> tensor<3x4x2xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.broadcast %b [3, 4, 2] axes [0, 2] : tensor<4xf32> -> tensor<3x4x2xf32>
  %2 = ng.negative %1 : tensor<3x4x2xf32>
  %3 = ng.add %0, %2 : tensor<3x4x2xf32>
  return %3 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func.func @reorders_the_input_of_a_broadcast(
// CHECK-NEXT:    %[[B:.+]] = ng.transpose %arg1 [1, 0]
// CHECK-NEXT:    ng.broadcast %[[B]] [2, 3, 4] axes [2]
// CHECK-NEXT:    ng.add %arg0
// CHECK-NEXT:    return
func.func @reorders_the_input_of_a_broadcast(%x: tensor<2x3x4xf32>, %b: tensor<3x2xf32>) -> tensor<2x3x4xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.broadcast %b [3, 4, 2] axes [1] : tensor<3x2xf32> -> tensor<3x4x2xf32>
  %2 = ng.add %0, %1 : tensor<3x4x2xf32>
  %3 = ng.transpose %2 [2, 0, 1] : tensor<3x4x2xf32> -> tensor<2x3x4xf32>
  return %3 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @movement(
// CHECK-NEXT:    ng.pad %arg0, %arg1 below [3, 1, 2] above [0, 0, 1] interior [1, 0, 0]
// CHECK-NEXT:    ng.slice %{{.+}} offsets [%arg2, 1, 0] sizes [2, 3, 4] strides [1, 1, 2]
// CHECK-NEXT:    ng.reverse %{{.+}} axes [0, 1]
// CHECK-NEXT:    ng.concat %{{.+}} axis 2
// CHECK-NEXT:    ng.max_pool %{{.+}} [1, 2, 3] <strides = [1, 1, 5]>
// CHECK-NEXT:    ng.transpose %{{.+}} [1, 2, 0]
func.func @movement(%x: tensor<2x3x4xf32>, %v: tensor<f32>, %i: index) -> tensor<2x2x2xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.pad %0, %v below [1, 2, 3] above [0, 1, 0] interior [0, 0, 1] : (tensor<3x4x2xf32>, tensor<f32>) -> tensor<4x7x6xf32>
  %2 = ng.slice %1 offsets [1, 0, %i] sizes [3, 4, 2] strides [1, 2, 1] : tensor<4x7x6xf32> -> tensor<3x4x2xf32>
  %3 = ng.reverse %2 axes [0, 2] : tensor<3x4x2xf32>
  %4 = ng.concat %3, %0 axis 1 : (tensor<3x4x2xf32>, tensor<3x4x2xf32>) -> tensor<3x8x2xf32>
  %5 = ng.max_pool %4 [2, 3, 1] <strides = [1, 5, 1]> : tensor<3x8x2xf32> -> tensor<2x2x2xf32>
  return %5 : tensor<2x2x2xf32>
}

// CHECK-LABEL: func.func @reductions(
// CHECK-NEXT:    %[[SUM:.+]] = ng.sum %arg0 axes [0]
// CHECK-NEXT:    %[[ARG:.+]] = ng.arg_max %arg0 axis 1
// CHECK-NEXT:    %[[T:.+]] = ng.transpose %[[ARG]] [1, 0]
// CHECK-NEXT:    return %[[SUM]], %[[T]]
func.func @reductions(%x: tensor<2x3x4xf32>) -> (tensor<3x4xf32>, tensor<4x2xi64>) {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.sum %0 axes [2] : tensor<3x4x2xf32> -> tensor<3x4xf32>
  %2 = ng.arg_max %0 axis 0 : tensor<3x4x2xf32> -> tensor<4x2xi64>
  return %1, %2 : tensor<3x4xf32>, tensor<4x2xi64>
}

// CHECK-LABEL: func.func @softmax_between_transposes(
// CHECK-NEXT:    %[[Y:.+]] = ng.softmax %arg0 axes [1]
// CHECK-NEXT:    return %[[Y]]
func.func @softmax_between_transposes(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.softmax %0 axes [0] : tensor<3x4x2xf32>
  %2 = ng.transpose %1 [2, 0, 1] : tensor<3x4x2xf32> -> tensor<2x3x4xf32>
  return %2 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @transposes_that_only_look_inverse(
// CHECK-NEXT:    ng.softmax %arg0 axes [1]
// CHECK-NEXT:    ng.transpose %{{.+}} [2, 0, 1]
func.func @transposes_that_only_look_inverse(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %1 = ng.softmax %0 axes [0] : tensor<2x2x2xf32>
  %2 = ng.transpose %1 [1, 2, 0] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  return %2 : tensor<2x2x2xf32>
}

// CHECK-LABEL: func.func @quantization(
// CHECK:         %[[SCALE:.+]] = ng.transpose %arg1 [1, 0]
// CHECK-NEXT:    ng.dequantize %arg0, %[[SCALE]], %{{.+}} axes [0, 1]
// CHECK-NEXT:    return
func.func @quantization(%x: tensor<2x3x4xi8>, %scale: tensor<3x2xf32>) -> tensor<2x3x4xf32> {
  %offset = ng.constant dense<1> : tensor<3x2xi8>
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xi8> -> tensor<3x4x2xi8>
  %1 = ng.dequantize %0, %scale, %offset axes [0, 2] : (tensor<3x4x2xi8>, tensor<3x2xf32>, tensor<3x2xi8>) -> tensor<3x4x2xf32>
  %2 = ng.transpose %1 [2, 0, 1] : tensor<3x4x2xf32> -> tensor<2x3x4xf32>
  return %2 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @several_results(
// CHECK-NEXT:    ng.top_k %arg0 axis 2
// CHECK-NEXT:    return
func.func @several_results(%x: tensor<2x3x4xf32>) -> (tensor<2x3x2xi64>, tensor<2x3x2xf32>) {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %i, %v = ng.top_k %0 axis 1 k 2 : tensor<3x4x2xf32> -> tensor<3x2x2xi64>, tensor<3x2x2xf32>
  %1 = ng.transpose %i [2, 0, 1] : tensor<3x2x2xi64> -> tensor<2x3x2xi64>
  %2 = ng.transpose %v [2, 0, 1] : tensor<3x2x2xf32> -> tensor<2x3x2xf32>
  return %1, %2 : tensor<2x3x2xi64>, tensor<2x3x2xf32>
}

// CHECK-LABEL: func.func @norm_and_dot_rows(
// CHECK-NEXT:    ng.rms_norm %arg0
// CHECK-NEXT:    ng.dot
// CHECK-NEXT:    ng.transpose %{{.+}} [1, 0, 2]
func.func @norm_and_dot_rows(%x: tensor<2x3x4xf32>, %s: tensor<4xf32>, %w: tensor<4x5xf32>) -> tensor<3x2x5xf32> {
  %0 = ng.transpose %x [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %1 = ng.rms_norm %0, %s axis 2 epsilon 0.1 : (tensor<3x2x4xf32>, tensor<4xf32>) -> tensor<3x2x4xf32>
  %2 = ng.dot %1, %w : (tensor<3x2x4xf32>, tensor<4x5xf32>) -> tensor<3x2x5xf32>
  return %2 : tensor<3x2x5xf32>
}

// CHECK-LABEL: func.func @stops_at_a_norm_over_other_axes(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.rms_norm
func.func @stops_at_a_norm_over_other_axes(%x: tensor<2x3x4xf32>, %s: tensor<2xf32>) -> tensor<3x4x2xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.rms_norm %0, %s axis 2 epsilon 0.1 : (tensor<3x4x2xf32>, tensor<2xf32>) -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func.func @lrn_keeps_its_channels(
// CHECK-NOT:     ng.transpose
// CHECK:         ng.sum_pool %{{.+}} [1, 1, 3]
func.func @lrn_keeps_its_channels(%x: tensor<2x3x4xf32>) -> tensor<2x4x3xf32> {
  %0 = ng.transpose %x [0, 2, 1] : tensor<2x3x4xf32> -> tensor<2x4x3xf32>
  %1 = ng.lrn %0 size 3 alpha 1.0 beta 0.5 bias 1.0 : tensor<2x4x3xf32>
  return %1 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @convolution_and_batch_norm(
// CHECK-NOT:     ng.transpose
// CHECK:         ng.convolution %arg0, %arg1 <> channels_last
// CHECK-NOT:     ng.transpose
func.func @convolution_and_batch_norm(%x: tensor<2x6x4xf32>, %w: tensor<5x4x3xf32>, %p: tensor<5xf32>) -> tensor<2x4x5xf32> {
  %0 = ng.transpose %x [0, 2, 1] : tensor<2x6x4xf32> -> tensor<2x4x6xf32>
  %1 = ng.convolution %0, %w <> : (tensor<2x4x6xf32>, tensor<5x4x3xf32>) -> tensor<2x5x4xf32>
  %2 = ng.batch_norm_inference %1, %p, %p, %p, %p epsilon 0.1 : (tensor<2x5x4xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) -> tensor<2x5x4xf32>
  %3 = ng.transpose %2 [0, 2, 1] : tensor<2x5x4xf32> -> tensor<2x4x5xf32>
  return %3 : tensor<2x4x5xf32>
}

// CHECK-LABEL: func.func @stops_at_a_convolution_in_another_order(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.convolution %{{.+}}, %arg1 <> :
func.func @stops_at_a_convolution_in_another_order(%x: tensor<4x2x6xf32>, %w: tensor<5x4x3xf32>) -> tensor<2x5x4xf32> {
  %0 = ng.transpose %x [1, 0, 2] : tensor<4x2x6xf32> -> tensor<2x4x6xf32>
  %1 = ng.convolution %0, %w <> : (tensor<2x4x6xf32>, tensor<5x4x3xf32>) -> tensor<2x5x4xf32>
  return %1 : tensor<2x5x4xf32>
}

// CHECK-LABEL: func.func @keeps_a_shared_transpose(
// CHECK-NEXT:    %[[T:.+]] = ng.transpose
// CHECK-NEXT:    ng.slice %[[T]]
func.func @keeps_a_shared_transpose(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2x2xf32>) {
  %0 = ng.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = ng.slice %0 offsets [0, 0] sizes [2, 2] strides [1, 1] : tensor<3x2xf32> -> tensor<2x2xf32>
  return %0, %1 : tensor<3x2xf32>, tensor<2x2xf32>
}

// CHECK-LABEL: func.func @adds_no_transposes(
// CHECK-NEXT:    %[[T:.+]] = ng.transpose %arg0
// CHECK-NEXT:    ng.concat %[[T]], %arg1
// CHECK-NEXT:    return
func.func @adds_no_transposes(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<6x2xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = ng.concat %0, %y axis 0 : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>
  return %1 : tensor<6x2xf32>
}

// CHECK-LABEL: func.func @stops_at_a_reshape(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.reshape
// CHECK-NEXT:    ng.exp
func.func @stops_at_a_reshape(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = ng.reshape %0 [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = ng.exp %1 : tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @transposed_dot(
// CHECK-NEXT:    ng.dot %arg1, %arg0
// CHECK-NEXT:    return
func.func @transposed_dot(%a: tensor<3x2xf32>, %b: tensor<4x3xf32>) -> tensor<4x2xf32> {
  %0 = ng.transpose %a [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %1 = ng.transpose %b [1, 0] : tensor<4x3xf32> -> tensor<3x4xf32>
  %2 = ng.dot %0, %1 : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %3 = ng.transpose %2 [1, 0] : tensor<2x4xf32> -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// CHECK-LABEL: func.func @keeps_a_dot_whose_operands_would_be_transposed(
// CHECK-NEXT:    ng.dot %arg0, %arg1
func.func @keeps_a_dot_whose_operands_would_be_transposed(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<4x2xf32> {
  %0 = ng.dot %a, %b : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = ng.transpose %0 [1, 0] : tensor<2x4xf32> -> tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// CHECK-LABEL: func.func @keeps_a_dot_of_other_ranks(
// CHECK-NEXT:    ng.dot %arg0, %arg1
func.func @keeps_a_dot_of_other_ranks(%a: tensor<3xf32>, %b: tensor<3x2x4xf32>) -> tensor<4x2xf32> {
  %0 = ng.dot %a, %b : (tensor<3xf32>, tensor<3x2x4xf32>) -> tensor<2x4xf32>
  %1 = ng.transpose %0 [1, 0] : tensor<2x4xf32> -> tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// CHECK-LABEL: func.func @max_pool_gradient(
// CHECK-NEXT:    ng.max_pool_backprop %arg0, %arg1 [1, 2, 1] <strides = [1, 2, 1]>
// CHECK-NEXT:    ng.transpose
func.func @max_pool_gradient(%x: tensor<2x4x6xf32>, %d: tensor<2x2x6xf32>) -> tensor<6x2x4xf32> {
  %0 = ng.transpose %x [2, 0, 1] : tensor<2x4x6xf32> -> tensor<6x2x4xf32>
  %1 = ng.transpose %d [2, 0, 1] : tensor<2x2x6xf32> -> tensor<6x2x2xf32>
  %2 = ng.max_pool_backprop %0, %1 [1, 1, 2] <strides = [1, 1, 2]> : (tensor<6x2x4xf32>, tensor<6x2x2xf32>) -> tensor<6x2x4xf32>
  return %2 : tensor<6x2x4xf32>
}

// CHECK-LABEL: func.func @keeps_the_ties_of_a_max_pool_gradient(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.max_pool_backprop
func.func @keeps_the_ties_of_a_max_pool_gradient(%x: tensor<4x3xf32>, %d: tensor<3x2xf32>) -> tensor<3x4xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<4x3xf32> -> tensor<3x4xf32>
  %1 = ng.transpose %d [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = ng.max_pool_backprop %0, %1 [2, 2] <> : (tensor<3x4xf32>, tensor<2x3xf32>) -> tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// CHECK-LABEL: func.func @avg_pool_gradient(
// CHECK-NEXT:    ng.avg_pool_backprop %arg0 input_shape [2, 4, 5] [1, 2, 1]
func.func @avg_pool_gradient(%d: tensor<2x3x5xf32>) -> tensor<5x2x4xf32> {
  %0 = ng.transpose %d [2, 0, 1] : tensor<2x3x5xf32> -> tensor<5x2x3xf32>
  %1 = ng.avg_pool_backprop %0 input_shape [5, 2, 4] [1, 1, 2] <> : tensor<5x2x3xf32> -> tensor<5x2x4xf32>
  return %1 : tensor<5x2x4xf32>
}

// CHECK-LABEL: func.func @transposed_convolution(
// CHECK:         %[[X:.+]] = ng.convolution %arg0, {{.*}} channels_last
// CHECK-NEXT:    return %[[X]]
func.func @transposed_convolution(%d: tensor<2x4x5xf32>, %w: tensor<5x3x3xf32>) -> tensor<2x6x3xf32> {
  %0 = ng.transpose %d [0, 2, 1] : tensor<2x4x5xf32> -> tensor<2x5x4xf32>
  %1 = ng.convolution_backprop_data %w, %0 [2, 3, 6] <> : (tensor<5x3x3xf32>, tensor<2x5x4xf32>) -> tensor<2x3x6xf32>
  %2 = ng.transpose %1 [0, 2, 1] : tensor<2x3x6xf32> -> tensor<2x6x3xf32>
  return %2 : tensor<2x6x3xf32>
}

// CHECK-LABEL: func.func @another_user_keeps_its_order(
// CHECK:         %[[SHARED:.+]] = ng.negative %arg1 : tensor<3x4x2xf32>
// CHECK:         return %{{.+}}, %[[SHARED]]
func.func @another_user_keeps_its_order(%x: tensor<2x3x4xf32>, %y: tensor<3x4x2xf32>) -> (tensor<3x4x2xf32>, tensor<3x4x2xf32>) {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.negative %y : tensor<3x4x2xf32>
  %2 = ng.add %0, %1 : tensor<3x4x2xf32>
  return %2, %1 : tensor<3x4x2xf32>, tensor<3x4x2xf32>
}
