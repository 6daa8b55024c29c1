// RUN: ng-opt %s --ng-cuda-fuse-products | FileCheck %s --check-prefixes=CHECK,F32
// RUN: ng-opt %s --ng-cuda-fuse-products=tf32 | FileCheck %s --check-prefixes=CHECK,TF32

// CHECK-LABEL: func.func @constant_weights(
// F32-NOT:       ng.fusion
// TF32:          library "cublas"
func.func @constant_weights(%x: tensor<4096x768xf32>) -> tensor<4096x768xf32> {
  %w = ng.constant dense<0.3> : tensor<768x768xf32>
  %0 = ng.dot %x, %w : (tensor<4096x768xf32>, tensor<768x768xf32>) -> tensor<4096x768xf32>
  return %0 : tensor<4096x768xf32>
}

// CHECK-LABEL: func.func @changing_weights(
// CHECK:         library "cublas"
func.func @changing_weights(%x: tensor<4096x768xf32>, %w: tensor<768x768xf32>) -> tensor<4096x768xf32> {
  %0 = ng.dot %x, %w : (tensor<4096x768xf32>, tensor<768x768xf32>) -> tensor<4096x768xf32>
  return %0 : tensor<4096x768xf32>
}

// CHECK-LABEL: func.func @middling_sizes(
// CHECK-NEXT:    ng.dot
// CHECK-NEXT:    library "cublas"
func.func @middling_sizes(%x: tensor<128x128xf32>, %y: tensor<128x128xbf16>) -> (tensor<128x128xf32>, tensor<128x128xbf16>) {
  %0 = ng.dot %x, %x : (tensor<128x128xf32>, tensor<128x128xf32>) -> tensor<128x128xf32>
  %1 = ng.dot %y, %y : (tensor<128x128xbf16>, tensor<128x128xbf16>) -> tensor<128x128xbf16>
  return %0, %1 : tensor<128x128xf32>, tensor<128x128xbf16>
}

// CHECK-LABEL: func.func @depthwise(
// CHECK-NOT:     ng.fusion
func.func @depthwise(%x: tensor<32x58x58x64xf16>, %w: tensor<64x1x3x3xf16>) -> tensor<32x56x56x64xf16> {
  %0 = ng.convolution %x, %w <> groups 64 channels_last : (tensor<32x58x58x64xf16>, tensor<64x1x3x3xf16>) -> tensor<32x56x56x64xf16>
  return %0 : tensor<32x56x56x64xf16>
}
