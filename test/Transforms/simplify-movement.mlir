// RUN: ng-opt %s --ng-simplify-movement | FileCheck %s

// CHECK-LABEL: func.func @inverse_pairs(
// CHECK-NEXT:    return %arg0
func.func @inverse_pairs(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ng.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = ng.reshape %0 [24] : tensor<3x4x2xf32> -> tensor<24xf32>
  %2 = ng.reshape %1 [3, 4, 2] : tensor<24xf32> -> tensor<3x4x2xf32>
  %3 = ng.transpose %2 [2, 0, 1] : tensor<3x4x2xf32> -> tensor<2x3x4xf32>
  return %3 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @keeps_transposes_with_a_reshape_between(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.reshape
// CHECK-NEXT:    ng.transpose
func.func @keeps_transposes_with_a_reshape_between(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = ng.reshape %0 [2, 3] : tensor<3x2xf32> -> tensor<2x3xf32>
  %2 = ng.transpose %1 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @transpose_of_unit_axes(
// CHECK-NEXT:    ng.reshape %arg0 [1, 2, 3]
func.func @transpose_of_unit_axes(%x: tensor<2x1x3xf32>) -> tensor<1x2x3xf32> {
  %0 = ng.transpose %x [1, 0, 2] : tensor<2x1x3xf32> -> tensor<1x2x3xf32>
  return %0 : tensor<1x2x3xf32>
}

// CHECK-LABEL: func.func @broadcast_of_reshape(
// CHECK-NEXT:    ng.broadcast %arg0 [1, 3, 4, 1] axes [0, 2, 3]
func.func @broadcast_of_reshape(%x: tensor<3xf32>) -> tensor<1x3x4x1xf32> {
  %0 = ng.reshape %x [1, 3, 1] : tensor<3xf32> -> tensor<1x3x1xf32>
  %1 = ng.broadcast %0 [1, 3, 4, 1] axes [2] : tensor<1x3x1xf32> -> tensor<1x3x4x1xf32>
  return %1 : tensor<1x3x4x1xf32>
}

// CHECK-LABEL: func.func @keeps_a_reshape_that_splits(
// CHECK-NEXT:    ng.reshape
func.func @keeps_a_reshape_that_splits(%x: tensor<6xf32>) -> tensor<2x4x3xf32> {
  %0 = ng.reshape %x [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
  %1 = ng.broadcast %0 [2, 4, 3] axes [1] : tensor<2x3xf32> -> tensor<2x4x3xf32>
  return %1 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @slice_of_slice(
// CHECK-NEXT:    ng.slice %arg0 offsets [5] sizes [3] strides [6]
func.func @slice_of_slice(%x: tensor<30xf32>) -> tensor<3xf32> {
  %0 = ng.slice %x offsets [1] sizes [12] strides [2] : tensor<30xf32> -> tensor<12xf32>
  %1 = ng.slice %0 offsets [2] sizes [3] strides [3] : tensor<12xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func.func @slices_of_concat(
// CHECK-NEXT:    %[[CONCAT:.+]] = ng.concat
// CHECK-NEXT:    ng.slice %arg1 offsets [1] sizes [2] strides [2]
// CHECK-NEXT:    ng.slice %[[CONCAT]] offsets [1] sizes [2] strides [2]
func.func @slices_of_concat(%x: tensor<3xf32>, %y: tensor<5xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ng.concat %x, %y axis 0 : (tensor<3xf32>, tensor<5xf32>) -> tensor<8xf32>
  %within = ng.slice %0 offsets [4] sizes [2] strides [2] : tensor<8xf32> -> tensor<2xf32>
  %across = ng.slice %0 offsets [1] sizes [2] strides [2] : tensor<8xf32> -> tensor<2xf32>
  return %within, %across : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @concat_of_slices(
// CHECK-NEXT:    return %arg0
func.func @concat_of_slices(%x: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %0 = ng.slice %x offsets [0, 0] sizes [2, 2] strides [1, 1] : tensor<2x5xf32> -> tensor<2x2xf32>
  %1 = ng.slice %x offsets [0, 2] sizes [2, 3] strides [1, 1] : tensor<2x5xf32> -> tensor<2x3xf32>
  %2 = ng.concat %0, %1 axis 1 : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<2x5xf32>
  return %2 : tensor<2x5xf32>
}

// CHECK-LABEL: func.func @concat_of_reshaped_slices(
// CHECK-NEXT:    ng.reshape %arg0 [6, 4]
func.func @concat_of_reshaped_slices(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = ng.slice %x offsets [0, 0, 0] sizes [1, 3, 4] strides [1, 1, 1] : tensor<2x3x4xf32> -> tensor<1x3x4xf32>
  %1 = ng.slice %x offsets [1, 0, 0] sizes [1, 3, 4] strides [1, 1, 1] : tensor<2x3x4xf32> -> tensor<1x3x4xf32>
  %2 = ng.reshape %0 [3, 4] : tensor<1x3x4xf32> -> tensor<3x4xf32>
  %3 = ng.reshape %1 [3, 4] : tensor<1x3x4xf32> -> tensor<3x4xf32>
  %4 = ng.concat %2, %3 axis 0 : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %4 : tensor<6x4xf32>
}

// CHECK-LABEL: func.func @keeps_slices_that_do_not_tile(
// CHECK:         %[[SWAPPED:.+]] = ng.concat
// CHECK-NEXT:    %[[GAP:.+]] = ng.concat
// CHECK-NEXT:    %[[STRIDED:.+]] = ng.concat
// CHECK-NEXT:    %[[OTHER_AXIS:.+]] = ng.concat
// CHECK-NEXT:    return %[[SWAPPED]], %[[GAP]], %[[STRIDED]], %[[OTHER_AXIS]]
func.func @keeps_slices_that_do_not_tile(%x: tensor<2x6xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, tensor<4x2xf32>) {
  %a = ng.slice %x offsets [0, 0] sizes [2, 2] strides [1, 1] : tensor<2x6xf32> -> tensor<2x2xf32>
  %b = ng.slice %x offsets [0, 2] sizes [2, 2] strides [1, 1] : tensor<2x6xf32> -> tensor<2x2xf32>
  %c = ng.slice %x offsets [0, 4] sizes [2, 2] strides [1, 1] : tensor<2x6xf32> -> tensor<2x2xf32>
  %d = ng.slice %x offsets [0, 2] sizes [2, 2] strides [1, 2] : tensor<2x6xf32> -> tensor<2x2xf32>
  %0 = ng.concat %b, %a axis 1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  %1 = ng.concat %a, %c axis 1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  %2 = ng.concat %a, %d axis 1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  %3 = ng.concat %a, %b axis 0 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  return %0, %1, %2, %3 : tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, tensor<4x2xf32>
}
