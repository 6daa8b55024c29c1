// RUN: ng-opt %s --ng-cpu-fuse-library-calls | FileCheck %s

// CHECK-LABEL: func.func @takes_transpose_bias_residual_and_activation(
// CHECK-NEXT:    ng.fusion({{.*}}) library "onednn"
// CHECK:           ng.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @takes_transpose_bias_residual_and_activation(
    %x: tensor<32x48xf32>, %w: tensor<64x48xf32>, %b: tensor<64xf32>, %r: tensor<32x64xf32>) -> tensor<32x64xf32> {
  %t = ng.transpose %w [1, 0] : tensor<64x48xf32> -> tensor<48x64xf32>
  %0 = ng.dot %x, %t : (tensor<32x48xf32>, tensor<48x64xf32>) -> tensor<32x64xf32>
  %1 = ng.broadcast %b [32, 64] axes [0] : tensor<64xf32> -> tensor<32x64xf32>
  %2 = ng.add %0, %1 : tensor<32x64xf32>
  %3 = ng.add %r, %2 : tensor<32x64xf32>
  %4 = ng.relu %3 : tensor<32x64xf32>
  return %4 : tensor<32x64xf32>
}

// CHECK-LABEL: func.func @stops_at_a_shared_result(
// CHECK:           ng.yield
// CHECK:         ng.relu
func.func @stops_at_a_shared_result(%x: tensor<32x48xf32>, %w: tensor<48x64xf32>) -> (tensor<32x64xf32>, tensor<32x64xf32>) {
  %0 = ng.dot %x, %w : (tensor<32x48xf32>, tensor<48x64xf32>) -> tensor<32x64xf32>
  %1 = ng.relu %0 : tensor<32x64xf32>
  return %0, %1 : tensor<32x64xf32>, tensor<32x64xf32>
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

// CHECK-LABEL: func.func @leaves_other_types(
// CHECK-NOT:     ng.fusion
func.func @leaves_other_types(%x: tensor<32x48xf64>, %w: tensor<48x64xf64>) -> tensor<32x64xf64> {
  %0 = ng.dot %x, %w : (tensor<32x48xf64>, tensor<48x64xf64>) -> tensor<32x64xf64>
  return %0 : tensor<32x64xf64>
}

// CHECK-LABEL: func.func @sorts_in_the_runtime(
// CHECK:         library "builtin"
func.func @sorts_in_the_runtime(%x: tensor<9xf32>) -> tensor<2xf32> {
  %0:2 = ng.top_k %x axis 0 k 2 : tensor<9xf32> -> tensor<2xi32>, tensor<2xf32>
  return %0#1 : tensor<2xf32>
}

!image = tensor<1x16x16x16xf32>
!filters = tensor<16x16x1x1xf32>

// CHECK-LABEL: func.func @convolution_with_bias_residual_and_relu(
// CHECK-NEXT:    ng.fusion({{.*}}) library "onednn"
// CHECK:           ng.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @convolution_with_bias_residual_and_relu(%x: !image, %w: !filters, %b: tensor<16xf32>, %r: !image) -> !image {
  %0 = ng.convolution %x, %w <> channels_last : (!image, !filters) -> !image
  %1 = ng.broadcast %b [1, 16, 16, 16] axes [0, 1, 2] : tensor<16xf32> -> !image
  %2 = ng.add %1, %0 : !image
  %3 = ng.add %2, %r : !image
  %4 = ng.relu %3 : !image
  return %4 : !image
}

// CHECK-LABEL: func.func @a_vector_along_the_height_is_no_bias(
// CHECK:           ng.yield
// CHECK:         ng.add
func.func @a_vector_along_the_height_is_no_bias(%x: !image, %w: !filters, %b: tensor<16xf32>) -> !image {
  %0 = ng.convolution %x, %w <> channels_last : (!image, !filters) -> !image
  %1 = ng.broadcast %b [1, 16, 16, 16] axes [0, 2, 3] : tensor<16xf32> -> !image
  %2 = ng.add %0, %1 : !image
  return %2 : !image
}

// CHECK-LABEL: func.func @a_reshape_is_no_transpose(
// CHECK-NEXT:    %[[W:.+]] = ng.reshape
// CHECK-NEXT:    ng.fusion(%arg0, %[[W]]) library "onednn"
func.func @a_reshape_is_no_transpose(%x: tensor<32x48xf32>, %w: tensor<64x48xf32>) -> tensor<32x64xf32> {
  %0 = ng.reshape %w [48, 64] : tensor<64x48xf32> -> tensor<48x64xf32>
  %1 = ng.dot %x, %0 : (tensor<32x48xf32>, tensor<48x64xf32>) -> tensor<32x64xf32>
  return %1 : tensor<32x64xf32>
}
