// RUN: ng-opt %s --ng-prepare-contractions --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @widens_narrow_floats(
// CHECK:         ng.dot {{.*}} -> tensor<2x4xf32>
// CHECK-NEXT:    ng.convert {{.*}} -> tensor<2x4xf16>
func.func @widens_narrow_floats(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> tensor<2x4xf16> {
  %0 = ng.dot %a, %b : (tensor<2x3xf16>, tensor<3x4xf16>) -> tensor<2x4xf16>
  return %0 : tensor<2x4xf16>
}

// CHECK-LABEL: func.func @separates_data_dilation(
// CHECK:         ng.pad {{.*}} below [0, 0, 1] above [0, 0, 0] interior [0, 0, 1]
// CHECK-NEXT:    ng.convolution %{{.+}} <strides = [2]>
func.func @separates_data_dilation(%x: tensor<1x2x5xf32>, %w: tensor<3x2x2xf32>) -> tensor<1x3x5xf32> {
  %0 = ng.convolution %x, %w <strides = [2], data_dilations = [2], pad_below = [1]>
      : (tensor<1x2x5xf32>, tensor<3x2x2xf32>) -> tensor<1x3x5xf32>
  return %0 : tensor<1x3x5xf32>
}

// CHECK-LABEL: func.func @splits_a_transposed_convolution_into_phases(
// CHECK:         %[[MIDDLE:.+]] = ng.slice %arg1 offsets [0, 0, 1] sizes [3, 2, 1] strides [1, 1, 2]
// CHECK-NEXT:    ng.convolution %arg0, %[[MIDDLE]] <>
// CHECK-NEXT:    ng.replace_slice {{.*}} offsets [0, 0, 0] strides [1, 1, 2]
// CHECK-NEXT:    %[[ENDS:.+]] = ng.slice %arg1 offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 2]
// CHECK-NEXT:    ng.convolution %arg0, %[[ENDS]] <pad_above = [1]>
// CHECK-NEXT:    ng.replace_slice {{.*}} offsets [0, 0, 1] strides [1, 1, 2]
func.func @splits_a_transposed_convolution_into_phases(%x: tensor<1x2x5xf32>, %w: tensor<3x2x3xf32>) -> tensor<1x3x10xf32> {
  %0 = ng.convolution %x, %w <data_dilations = [2], pad_below = [1], pad_above = [2]>
      : (tensor<1x2x5xf32>, tensor<3x2x3xf32>) -> tensor<1x3x10xf32>
  return %0 : tensor<1x3x10xf32>
}
