// RUN: ng-opt %s --split-input-file --ng-fold-padding --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: python %S/Inputs/check_values.py %s %t.mlir

// CHECK-LABEL: @adds_to_own_padding(
// CHECK-NEXT: ng.convolution %arg0, %arg1 <pad_below = [2, 1], pad_above = [0, 2]>
func.func @adds_to_own_padding(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>)
    -> tensor<1x3x4x6xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.convolution %p, %w <pad_below = [1, 1]>
      : (tensor<1x2x4x6xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x4x6xf32>
  return %y : tensor<1x3x4x6xf32>
}

// -----

// CHECK-LABEL: @through_transpose(
// CHECK-NEXT: ng.transpose %arg0
// CHECK-NEXT: ng.convolution {{.*}} <pad_below = [1, 0], pad_above = [0, 2]> channels_last
func.func @through_transpose(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>)
    -> tensor<1x3x5x3xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %t = ng.transpose %p [0, 2, 3, 1] : tensor<1x2x4x6xf32> -> tensor<1x4x6x2xf32>
  %y = ng.convolution %t, %w <> channels_last
      : (tensor<1x4x6x2xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x5x3xf32>
  return %y : tensor<1x3x5x3xf32>
}

// -----

// CHECK-LABEL: @filter_gradient(
// CHECK-NEXT: ng.convolution_backprop_filters %arg0{{.*}} <pad_below = [1, 0], pad_above = [0, 2]>
func.func @filter_gradient(%x: tensor<1x2x3x4xf32>, %d: tensor<1x3x3x5xf32>)
    -> tensor<3x2x2x2xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.convolution_backprop_filters %p, %d [3, 2, 2, 2] <>
      : (tensor<1x2x4x6xf32>, tensor<1x3x3x5xf32>) -> tensor<3x2x2x2xf32>
  return %y : tensor<3x2x2x2xf32>
}

// -----

// CHECK-LABEL: @sum_pool(
// CHECK-NEXT: ng.sum_pool %arg0 {{.*}}pad_below = [0, 0, 1, 0], pad_above = [0, 0, 0, 2]>
func.func @sum_pool(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x3x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.sum_pool %p [1, 1, 2, 2] <> : tensor<1x2x4x6xf32> -> tensor<1x2x3x5xf32>
  return %y : tensor<1x2x3x5xf32>
}

// -----

// CHECK-LABEL: @avg_pool(
// CHECK-NEXT: ng.avg_pool %arg0 {{.*}}pad_below = [0, 0, 1, 0], pad_above = [0, 0, 0, 2]> include_padding
func.func @avg_pool(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x3x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.avg_pool %p [1, 1, 2, 2] <> : tensor<1x2x4x6xf32> -> tensor<1x2x3x5xf32>
  return %y : tensor<1x2x3x5xf32>
}

// -----

// CHECK-LABEL: @uncounted_padding(
// CHECK: ng.pad
// REMARK-DAG: does not count
func.func @uncounted_padding(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x4x6xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.avg_pool %p [1, 1, 2, 2] <pad_below = [0, 0, 1, 1]>
      : tensor<1x2x4x6xf32> -> tensor<1x2x4x6xf32>
  return %y : tensor<1x2x4x6xf32>
}

// -----

// CHECK-LABEL: @max_pool(
// CHECK: ng.pad
func.func @max_pool(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x3x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.max_pool %p [1, 1, 2, 2] <> : tensor<1x2x4x6xf32> -> tensor<1x2x3x5xf32>
  return %y : tensor<1x2x3x5xf32>
}

// -----

// CHECK-LABEL: @not_zero(
// CHECK: ng.pad
// REMARK-DAG: not a constant zero
func.func @not_zero(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x3x5xf32> {
  %z = ng.constant dense<1.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.convolution %p, %w <> : (tensor<1x2x4x6xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x3x5xf32>
  return %y : tensor<1x3x3x5xf32>
}

// -----

// CHECK-LABEL: @negative(
// CHECK: ng.pad
// REMARK-DAG: negative or interior
func.func @negative(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x2x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, -1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x2x6xf32>
  %y = ng.convolution %p, %w <pad_below = [1, 0]>
      : (tensor<1x2x2x6xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x2x5xf32>
  return %y : tensor<1x3x2x5xf32>
}

// -----

// CHECK-LABEL: @interior(
// CHECK: ng.pad
func.func @interior(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x5x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 1, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x6x6xf32>
  %y = ng.convolution %p, %w <> : (tensor<1x2x6x6xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x5x5xf32>
  return %y : tensor<1x3x5x5xf32>
}

// -----

// CHECK-LABEL: @batch(
// CHECK: ng.pad
// REMARK-DAG: the batch or the channels
func.func @batch(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<2x3x2x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [1, 0, 0, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<2x2x3x6xf32>
  %y = ng.convolution %p, %w <> : (tensor<2x2x3x6xf32>, tensor<3x2x2x2xf32>) -> tensor<2x3x2x5xf32>
  return %y : tensor<2x3x2x5xf32>
}

// -----

// CHECK-LABEL: @data_dilation(
// CHECK: ng.pad
// REMARK-DAG: data dilation
func.func @data_dilation(%x: tensor<1x2x3x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x6x5xf32> {
  %z = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %z below [0, 0, 1, 0] above [0, 0, 0, 2] interior [0, 0, 0, 0]
      : (tensor<1x2x3x4xf32>, tensor<f32>) -> tensor<1x2x4x6xf32>
  %y = ng.convolution %p, %w <data_dilations = [2, 1]>
      : (tensor<1x2x4x6xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x6x5xf32>
  return %y : tensor<1x3x6x5xf32>
}
