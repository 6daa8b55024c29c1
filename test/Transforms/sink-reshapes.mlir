// RUN: ng-opt %s --ng-sink-reshapes | FileCheck %s

// CHECK-LABEL: func.func @dot_bias_activation(
// CHECK-NEXT:    ng.dot
// CHECK-NEXT:    ng.broadcast %arg2 [6, 5] axes [0]
// CHECK-NEXT:    ng.add
// CHECK-NEXT:    ng.relu
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 5]
func.func @dot_bias_activation(%x: tensor<6x4xf32>, %w: tensor<4x5xf32>, %b: tensor<5xf32>) -> tensor<2x3x5xf32> {
  %0 = ng.dot %x, %w : (tensor<6x4xf32>, tensor<4x5xf32>) -> tensor<6x5xf32>
  %1 = ng.reshape %0 [2, 3, 5] : tensor<6x5xf32> -> tensor<2x3x5xf32>
  %2 = ng.broadcast %b [2, 3, 5] axes [0, 1] : tensor<5xf32> -> tensor<2x3x5xf32>
  %3 = ng.add %2, %1 : tensor<2x3x5xf32>
  %4 = ng.relu %3 : tensor<2x3x5xf32>
  return %4 : tensor<2x3x5xf32>
}

// CHECK-LABEL: func.func @dynamic_rows(
// CHECK:         ng.add {{.*}} : tensor<?x5xf32>
// CHECK-NEXT:    ng.reshape %{{.+}} [%arg3, 3, 5]
func.func @dynamic_rows(%x: tensor<?x4xf32>, %w: tensor<4x5xf32>, %b: tensor<5xf32>, %n: index) -> tensor<?x3x5xf32> {
  %0 = ng.dot %x, %w : (tensor<?x4xf32>, tensor<4x5xf32>) -> tensor<?x5xf32>
  %1 = ng.reshape %0 [%n, 3, 5] : tensor<?x5xf32> -> tensor<?x3x5xf32>
  %2 = ng.broadcast %b [%n, 3, 5] axes [0, 1] : tensor<5xf32> -> tensor<?x3x5xf32>
  %3 = ng.add %1, %2 : tensor<?x3x5xf32>
  return %3 : tensor<?x3x5xf32>
}

// CHECK-LABEL: func.func @cancels(
// CHECK-NEXT:    ng.exp %arg0
// CHECK-NEXT:    return
func.func @cancels(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = ng.reshape %x [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
  %1 = ng.exp %0 : tensor<2x3xf32>
  %2 = ng.reshape %1 [6] : tensor<2x3xf32> -> tensor<6xf32>
  return %2 : tensor<6xf32>
}

// Both shapes have an axis of size 3, but it is not the same one.
// CHECK-LABEL: func.func @keeps_a_bias_on_another_axis(
// CHECK:         ng.add {{.*}} : tensor<2x3xf32>
func.func @keeps_a_bias_on_another_axis(%x: tensor<3x2xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = ng.exp %x : tensor<3x2xf32>
  %1 = ng.reshape %0 [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = ng.broadcast %b [2, 3] axes [0] : tensor<3xf32> -> tensor<2x3xf32>
  %3 = ng.add %1, %2 : tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @keeps_a_shared_reshape(
// CHECK:         ng.relu {{.*}} : tensor<2x3xf32>
func.func @keeps_a_shared_reshape(%x: tensor<6xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = ng.exp %x : tensor<6xf32>
  %1 = ng.reshape %0 [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
  %2 = ng.relu %1 : tensor<2x3xf32>
  return %1, %2 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @reshape_of_broadcast(
// CHECK-NEXT:    ng.broadcast %arg0 [6, 5] axes [0]
// CHECK-NEXT:    return
func.func @reshape_of_broadcast(%b: tensor<5xf32>) -> tensor<6x5xf32> {
  %0 = ng.broadcast %b [2, 3, 5] axes [0, 1] : tensor<5xf32> -> tensor<2x3x5xf32>
  %1 = ng.reshape %0 [6, 5] : tensor<2x3x5xf32> -> tensor<6x5xf32>
  return %1 : tensor<6x5xf32>
}

// CHECK-LABEL: func.func @softmax_and_sum(
// CHECK-NEXT:    ng.exp
// CHECK-NEXT:    ng.sum %{{.+}} axes [0]
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 4]
// CHECK-NEXT:    ng.softmax %arg0 axes [2]
// CHECK-NEXT:    return
func.func @softmax_and_sum(%x: tensor<5x6x4xf32>) -> (tensor<2x3x4xf32>, tensor<5x6x4xf32>) {
  %0 = ng.exp %x : tensor<5x6x4xf32>
  %1 = ng.reshape %0 [5, 2, 3, 4] : tensor<5x6x4xf32> -> tensor<5x2x3x4xf32>
  %2 = ng.sum %1 axes [0] : tensor<5x2x3x4xf32> -> tensor<2x3x4xf32>
  %3 = ng.reshape %x [30, 4] : tensor<5x6x4xf32> -> tensor<30x4xf32>
  %4 = ng.softmax %3 axes [1] : tensor<30x4xf32>
  %5 = ng.reshape %4 [5, 6, 4] : tensor<30x4xf32> -> tensor<5x6x4xf32>
  return %2, %5 : tensor<2x3x4xf32>, tensor<5x6x4xf32>
}

// CHECK-LABEL: func.func @keeps_a_sum_over_a_split_axis(
// CHECK:         ng.reshape
// CHECK-NEXT:    ng.sum
func.func @keeps_a_sum_over_a_split_axis(%x: tensor<6x3xf32>) -> tensor<2x3xf32> {
  %0 = ng.exp %x : tensor<6x3xf32>
  %1 = ng.reshape %0 [2, 3, 3] : tensor<6x3xf32> -> tensor<2x3x3xf32>
  %2 = ng.sum %1 axes [1] : tensor<2x3x3xf32> -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @slice_and_pad(
// CHECK-NEXT:    ng.exp
// CHECK-NEXT:    ng.slice %{{.+}} offsets [0, 1] sizes [6, 2] strides [1, 2]
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 2]
// CHECK-NEXT:    ng.tanh
// CHECK-NEXT:    ng.pad %{{.+}} below [0, 1] above [0, 2] interior [0, 0]
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 8]
func.func @slice_and_pad(%x: tensor<6x5xf32>, %value: tensor<f32>) -> (tensor<2x3x2xf32>, tensor<2x3x8xf32>) {
  %0 = ng.exp %x : tensor<6x5xf32>
  %1 = ng.reshape %0 [2, 3, 5] : tensor<6x5xf32> -> tensor<2x3x5xf32>
  %2 = ng.slice %1 offsets [0, 0, 1] sizes [2, 3, 2] strides [1, 1, 2] : tensor<2x3x5xf32> -> tensor<2x3x2xf32>
  %3 = ng.tanh %x : tensor<6x5xf32>
  %4 = ng.reshape %3 [2, 3, 5] : tensor<6x5xf32> -> tensor<2x3x5xf32>
  %5 = ng.pad %4, %value below [0, 0, 1] above [0, 0, 2] interior [0, 0, 0] : (tensor<2x3x5xf32>, tensor<f32>) -> tensor<2x3x8xf32>
  return %2, %5 : tensor<2x3x2xf32>, tensor<2x3x8xf32>
}

// CHECK-LABEL: func.func @keeps_a_slice_of_a_split_axis(
// CHECK:         ng.reshape
// CHECK-NEXT:    ng.slice
func.func @keeps_a_slice_of_a_split_axis(%x: tensor<6x5xf32>) -> tensor<2x1x5xf32> {
  %0 = ng.exp %x : tensor<6x5xf32>
  %1 = ng.reshape %0 [2, 3, 5] : tensor<6x5xf32> -> tensor<2x3x5xf32>
  %2 = ng.slice %1 offsets [0, 1, 0] sizes [2, 1, 5] strides [1, 1, 1] : tensor<2x3x5xf32> -> tensor<2x1x5xf32>
  return %2 : tensor<2x1x5xf32>
}

// CHECK-LABEL: func.func @concat_along_a_whole_axis_only(
// CHECK:         ng.concat %arg0, %arg1 axis 1
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 9]
// CHECK-NEXT:    ng.concat %{{.+}} axis 1 : (tensor<2x3x5xf32>
func.func @concat_along_a_whole_axis_only(%x: tensor<6x5xf32>, %y: tensor<6x4xf32>) -> (tensor<2x3x9xf32>, tensor<2x6x5xf32>) {
  %0 = ng.reshape %x [2, 3, 5] : tensor<6x5xf32> -> tensor<2x3x5xf32>
  %1 = ng.reshape %y [2, 3, 4] : tensor<6x4xf32> -> tensor<2x3x4xf32>
  %2 = ng.concat %0, %1 axis 2 : (tensor<2x3x5xf32>, tensor<2x3x4xf32>) -> tensor<2x3x9xf32>
  %3 = ng.concat %0, %0 axis 1 : (tensor<2x3x5xf32>, tensor<2x3x5xf32>) -> tensor<2x6x5xf32>
  return %2, %3 : tensor<2x3x9xf32>, tensor<2x6x5xf32>
}
