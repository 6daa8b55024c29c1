// RUN: ng-opt %s --ng-cuda-fuse-products=all --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @takes_transpose_bias_residual_and_relu(
// CHECK-NEXT:    ng.fusion({{.*}}) library "cublas"
// CHECK:           ng.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @takes_transpose_bias_residual_and_relu(
    %x: tensor<32x48xf16>, %w: tensor<64x48xf16>, %b: tensor<64xf16>, %r: tensor<32x64xf16>) -> tensor<32x64xf16> {
  %t = ng.transpose %w [1, 0] : tensor<64x48xf16> -> tensor<48x64xf16>
  %0 = ng.dot %x, %t : (tensor<32x48xf16>, tensor<48x64xf16>) -> tensor<32x64xf16>
  %1 = ng.broadcast %b [32, 64] axes [0] : tensor<64xf16> -> tensor<32x64xf16>
  %2 = ng.add %0, %1 : tensor<32x64xf16>
  %3 = ng.add %r, %2 : tensor<32x64xf16>
  %4 = ng.relu %3 : tensor<32x64xf16>
  return %4 : tensor<32x64xf16>
}

// CHECK-LABEL: func.func @a_relu_needs_a_bias(
// CHECK:           ng.yield
// CHECK:         ng.relu
func.func @a_relu_needs_a_bias(%x: tensor<32x48xf32>, %w: tensor<48x64xf32>) -> tensor<32x64xf32> {
  %0 = ng.dot %x, %w : (tensor<32x48xf32>, tensor<48x64xf32>) -> tensor<32x64xf32>
  %1 = ng.relu %0 : tensor<32x64xf32>
  return %1 : tensor<32x64xf32>
}

// CHECK-LABEL: func.func @a_vector_along_the_rows_is_no_bias(
// CHECK:           ng.yield
// CHECK:         ng.add
func.func @a_vector_along_the_rows_is_no_bias(%x: tensor<64x48xf32>, %w: tensor<48x64xf32>, %b: tensor<64xf32>) -> tensor<64x64xf32> {
  %0 = ng.dot %x, %w : (tensor<64x48xf32>, tensor<48x64xf32>) -> tensor<64x64xf32>
  %1 = ng.broadcast %b [64, 64] axes [1] : tensor<64xf32> -> tensor<64x64xf32>
  %2 = ng.add %0, %1 : tensor<64x64xf32>
  return %2 : tensor<64x64xf32>
}

// The batch is innermost in one operand, and needs two strides in the other.
// CHECK-LABEL: func.func @leaves_transposes_that_have_no_strides(
// CHECK-COUNT-2: ng.transpose
// CHECK-NEXT:    library "cublas"
func.func @leaves_transposes_that_have_no_strides(%x: tensor<4x5x2x3xf32>, %w: tensor<2x5x3x6xf32>) -> tensor<2x3x4x6xf32> {
  %0 = ng.transpose %x [2, 3, 0, 1] : tensor<4x5x2x3xf32> -> tensor<2x3x4x5xf32>
  %1 = ng.transpose %w [0, 2, 1, 3] : tensor<2x5x3x6xf32> -> tensor<2x3x5x6xf32>
  %2 = ng.dot %0, %1 batch 2 : (tensor<2x3x4x5xf32>, tensor<2x3x5x6xf32>) -> tensor<2x3x4x6xf32>
  return %2 : tensor<2x3x4x6xf32>
}

// CHECK-LABEL: func.func @filters_get_their_channels_last(
// CHECK-NEXT:    %[[FILTERS:.+]] = ng.transpose %arg1 [0, 2, 3, 1]
// CHECK-NEXT:    ng.fusion(%[[FILTERS]], %arg0) library "cudnn"
func.func @filters_get_their_channels_last(%x: tensor<2x9x9x4xf32>, %w: tensor<8x4x3x3xf32>) -> tensor<2x9x9x8xf32> {
  %0 = ng.convolution %x, %w <pad_below = [1, 1], pad_above = [1, 1]> channels_last : (tensor<2x9x9x4xf32>, tensor<8x4x3x3xf32>) -> tensor<2x9x9x8xf32>
  return %0 : tensor<2x9x9x8xf32>
}

// CHECK-LABEL: func.func @leaves_uneven_padding_and_integers(
// CHECK-NEXT:    ng.convolution %arg0, %arg1
// CHECK-NEXT:    ng.dot
// CHECK-NEXT:    return
func.func @leaves_uneven_padding_and_integers(%x: tensor<2x9x9x4xf32>, %w: tensor<8x4x3x3xf32>, %n: tensor<8x8xi32>)
    -> (tensor<2x8x8x8xf32>, tensor<8x8xi32>) {
  %0 = ng.convolution %x, %w <pad_above = [1, 1]> channels_last : (tensor<2x9x9x4xf32>, tensor<8x4x3x3xf32>) -> tensor<2x8x8x8xf32>
  %1 = ng.dot %n, %n : (tensor<8x8xi32>, tensor<8x8xi32>) -> tensor<8x8xi32>
  return %0, %1 : tensor<2x8x8x8xf32>, tensor<8x8xi32>
}
