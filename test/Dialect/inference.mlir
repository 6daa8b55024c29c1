// Each result is declared vaguely, and comes out as precise as its operands allow.
// RUN: ng-opt %s --split-input-file --ng-refine-shapes | FileCheck %s

// CHECK-LABEL: func.func @operands_merge(
// CHECK:         ng.add {{.*}} -> tensor<2x3xf32>{{$}}
func.func @operands_merge(%x: tensor<?x3xf32>, %y: tensor<2x?xf32>) {
  %0 = ng.add %x, %y : (tensor<?x3xf32>, tensor<2x?xf32>) -> tensor<?x?xf32>
  return
}

// -----

// CHECK-LABEL: func.func @rank_from_one_operand(
// CHECK:         ng.less {{.*}} -> tensor<?x3xi1>{{$}}
func.func @rank_from_one_operand(%x: tensor<*xf32>, %y: tensor<?x3xf32>) {
  %0 = ng.less %x, %y : (tensor<*xf32>, tensor<?x3xf32>) -> tensor<*xi1>
  return
}

// -----

// CHECK-LABEL: func.func @transpose_gives_a_rank(
// CHECK:         ng.transpose {{.*}} -> tensor<?x?xf32>{{$}}
func.func @transpose_gives_a_rank(%x: tensor<*xf32>) {
  %0 = ng.transpose %x [1, 0] : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @transpose(
// CHECK:         ng.transpose {{.*}} -> tensor<4x?x3xf32>{{$}}
func.func @transpose(%x: tensor<?x3x4xf32>) {
  %0 = ng.transpose %x [2, 0, 1] : tensor<?x3x4xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @reshape_of_unknown_rank(
// CHECK:         ng.reshape {{.*}} -> tensor<2x3xf32>{{$}}
func.func @reshape_of_unknown_rank(%x: tensor<*xf32>) {
  %0 = ng.reshape %x [2, 3] : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @slice_is_static(
// CHECK:         ng.slice {{.*}} -> tensor<2xf32>{{$}}
func.func @slice_is_static(%x: tensor<?xf32>) {
  %0 = ng.slice %x offsets [1] sizes [2] strides [3] : tensor<?xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @concat(
// CHECK:         ng.concat {{.*}} -> tensor<2x?xf32>{{$}}
func.func @concat(%x: tensor<?x3xf32>, %y: tensor<2x?xf32>) {
  %0 = ng.concat %x, %y axis 1 : (tensor<?x3xf32>, tensor<2x?xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @concat_of_unknown_rank(
// CHECK:         ng.concat {{.*}} -> tensor<?x3xf32>{{$}}
func.func @concat_of_unknown_rank(%x: tensor<*xf32>, %y: tensor<2x3xf32>) {
  %0 = ng.concat %x, %y axis 0 : (tensor<*xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @pad(
// CHECK:         ng.pad {{.*}} -> tensor<?x6xf32>{{$}}
func.func @pad(%x: tensor<?x3xf32>, %y: tensor<f32>) {
  %0 = ng.pad %x, %y below [1, 1] above [1, -2] interior [0, 2] : (tensor<?x3xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @gather(
// CHECK:         ng.gather {{.*}} -> tensor<5x?x2x?xf32>{{$}}
func.func @gather(%x: tensor<5x6x?xf32>, %y: tensor<?x2xi64>) {
  %0 = ng.gather %x, %y axis 1 : (tensor<5x6x?xf32>, tensor<?x2xi64>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @lengths_give_the_batch(
// CHECK:         ng.reverse_sequence {{.*}} -> tensor<?x4xf32>{{$}}
func.func @lengths_give_the_batch(%x: tensor<?x?xf32>, %y: tensor<4xi32>) {
  %0 = ng.reverse_sequence %x, %y batch_axis 1 sequence_axis 0 : (tensor<?x?xf32>, tensor<4xi32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @one_hot(
// CHECK:         ng.one_hot {{.*}} -> tensor<7x?xf32>{{$}}
func.func @one_hot(%x: tensor<?xf32>) {
  %0 = ng.one_hot %x axis 0 depth 7 : tensor<?xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @reduction(
// CHECK:         ng.sum {{.*}} -> tensor<2x4xf32>{{$}}
func.func @reduction(%x: tensor<2x?x4xf32>) {
  %0 = ng.sum %x axes [1] : tensor<2x?x4xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @reduction_of_unknown_rank(
// CHECK:         ng.max {{.*}} -> tensor<*xf32>{{$}}
func.func @reduction_of_unknown_rank(%x: tensor<*xf32>) {
  %0 = ng.max %x axes [1] : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @shape_of(
// CHECK:         ng.shape_of {{.*}} -> tensor<3xui64>{{$}}
func.func @shape_of(%x: tensor<?x?x3xf32>) {
  %0 = ng.shape_of %x : tensor<?x?x3xf32> -> tensor<*xui64>
  return
}

// -----

// CHECK-LABEL: func.func @top_k(
// CHECK:         ng.top_k {{.*}} -> tensor<?x3xi32>, tensor<?x3xf32>{{$}}
func.func @top_k(%x: tensor<?x?xf32>) {
  %0:2 = ng.top_k %x axis 1 k 3 : tensor<?x?xf32> -> tensor<*xi32>, tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @dot(
// CHECK:         ng.dot {{.*}} -> tensor<8x2x?xf32>{{$}}
func.func @dot(%x: tensor<?x2x?xf32>, %y: tensor<8x5x?xf32>) {
  %0 = ng.dot %x, %y batch 1 : (tensor<?x2x?xf32>, tensor<8x5x?xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @dot_of_unknown_rank(
// CHECK:         ng.dot {{.*}} -> tensor<*xf32>{{$}}
func.func @dot_of_unknown_rank(%x: tensor<*xf32>, %y: tensor<5x3xf32>) {
  %0 = ng.dot %x, %y : (tensor<*xf32>, tensor<5x3xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @convolution(
// CHECK:         ng.convolution {{.*}} -> tensor<?x8x4x?xf32>{{$}}
func.func @convolution(%x: tensor<?x?x9x?xf32>, %y: tensor<8x3x3x3xf32>) {
  %0 = ng.convolution %x, %y <strides = [2, 2]> : (tensor<?x?x9x?xf32>, tensor<8x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @rank_from_the_filters(
// CHECK:         ng.convolution {{.*}} -> tensor<?x?x8xf32>{{$}}
func.func @rank_from_the_filters(%x: tensor<*xf32>, %y: tensor<8x3x3xf32>) {
  %0 = ng.convolution %x, %y <> channels_last : (tensor<*xf32>, tensor<8x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @pool(
// CHECK:         ng.avg_pool {{.*}} -> tensor<?x0x3xf32>{{$}}
func.func @pool(%x: tensor<?x0x7xf32>) {
  %0 = ng.avg_pool %x [1, 1, 2] <strides = [1, 1, 2]> : tensor<?x0x7xf32> -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @parameters_give_the_channels(
// CHECK:         ng.batch_norm_training {{.*}} -> (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>){{$}}
func.func @parameters_give_the_channels(%x: tensor<?x?xf32>, %v: tensor<3xf32>) {
  %0:3 = ng.batch_norm_training %x, %v, %v epsilon 0.1 : (tensor<?x?xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}
