// RUN: ng-opt %s --ng-channels-last --canonicalize --cse | FileCheck %s

// CHECK-LABEL: func.func @residual_block(
// CHECK:         ng.transpose %arg0 [0, 2, 3, 1]
// CHECK-NOT:     ng.transpose
// CHECK:         ng.convolution {{.*}} channels_last
// CHECK:         ng.broadcast %arg2 [1, 6, 8, 4] axes [0, 1, 2]
// CHECK-NOT:     ng.transpose
// CHECK:         ng.max_pool %{{.+}} [1, 2, 2, 1] <strides = [1, 2, 2, 1]>
// CHECK-NEXT:    ng.convolution {{.*}} channels_last
// CHECK-NEXT:    ng.concat %{{.+}} axis 3
// CHECK-NEXT:    %[[SUM:.+]] = ng.sum %{{.+}} axes [1, 2]
// CHECK-NEXT:    return %[[SUM]]
func.func @residual_block(%x: tensor<1x4x6x8xf32>, %w: tensor<4x4x1x1xf32>, %b: tensor<4xf32>) -> tensor<1x8xf32> {
  %0 = ng.convolution %x, %w <> : (tensor<1x4x6x8xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x6x8xf32>
  %1 = ng.broadcast %b [1, 4, 6, 8] axes [0, 2, 3] : tensor<4xf32> -> tensor<1x4x6x8xf32>
  %2 = ng.add %0, %1 : tensor<1x4x6x8xf32>
  %3 = ng.max_pool %2 [1, 1, 2, 2] <strides = [1, 1, 2, 2]> : tensor<1x4x6x8xf32> -> tensor<1x4x3x4xf32>
  %4 = ng.convolution %3, %w <> : (tensor<1x4x3x4xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x3x4xf32>
  %5 = ng.concat %3, %4 axis 1 : (tensor<1x4x3x4xf32>, tensor<1x4x3x4xf32>) -> tensor<1x8x3x4xf32>
  %6 = ng.sum %5 axes [2, 3] : tensor<1x8x3x4xf32> -> tensor<1x8xf32>
  return %6 : tensor<1x8xf32>
}

// CHECK-LABEL: func.func @cancels_the_transposes_of_a_channels_last_model(
// CHECK-NOT:     ng.transpose
func.func @cancels_the_transposes_of_a_channels_last_model(%x: tensor<1x6x4xf32>, %w: tensor<5x4x3xf32>) -> tensor<1x4x5xf32> {
  %0 = ng.transpose %x [0, 2, 1] : tensor<1x6x4xf32> -> tensor<1x4x6xf32>
  %1 = ng.convolution %0, %w <> : (tensor<1x4x6xf32>, tensor<5x4x3xf32>) -> tensor<1x5x4xf32>
  %2 = ng.transpose %1 [0, 2, 1] : tensor<1x5x4xf32> -> tensor<1x4x5xf32>
  return %2 : tensor<1x4x5xf32>
}

// CHECK-LABEL: func.func @restores_the_order_for_a_reshape(
// CHECK:         ng.convolution
// CHECK-NEXT:    ng.transpose %{{.+}} [0, 2, 1]
// CHECK-NEXT:    ng.reshape
func.func @restores_the_order_for_a_reshape(%x: tensor<1x4x6xf32>, %w: tensor<5x4x3xf32>) -> tensor<20xf32> {
  %0 = ng.convolution %x, %w <> : (tensor<1x4x6xf32>, tensor<5x4x3xf32>) -> tensor<1x5x4xf32>
  %1 = ng.reshape %0 [20] : tensor<1x5x4xf32> -> tensor<20xf32>
  return %1 : tensor<20xf32>
}
