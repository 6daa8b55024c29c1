// RUN: ng-opt %s --split-input-file --ng-merge-siblings --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: python %S/Inputs/check_values.py %s %t.mlir

// CHECK-LABEL: @convolutions(
// CHECK: ng.convolution {{.*}} -> tensor<1x5x3x4xf32>
// CHECK: ng.add
// CHECK-NEXT: ng.relu
// CHECK-NEXT: ng.slice {{.*}} offsets [0, 0, 0, 0] sizes [1, 3, 3, 4]
// CHECK-NEXT: ng.slice {{.*}} offsets [0, 3, 0, 0] sizes [1, 2, 3, 4]
// CHECK-NEXT: return
func.func @convolutions(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>) {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %v0 = ng.constant dense<[2.0, -1.0, 1.5]> : tensor<3xf32>
  %b0 = ng.broadcast %v0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x3x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x3x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %y1 = ng.relu %c1 : tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @dots(
// CHECK: ng.dot {{.*}} -> tensor<?x6xf32>
// CHECK-NOT: ng.dot
func.func @dots(%x: tensor<?x2xf32>) -> (tensor<?x3xf32>, tensor<?x1xf32>, tensor<?x2xf32>) {
  %v = ng.constant dense<[[3.0, 2.5, -0.5], [2.0, -1.0, 1.5]]> : tensor<2x3xf32>
  %a = ng.dot %x, %v : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %w = ng.constant dense<[[2.0], [-1.0]]> : tensor<2x1xf32>
  %b = ng.dot %x, %w : (tensor<?x2xf32>, tensor<2x1xf32>) -> tensor<?x1xf32>
  %u = ng.constant dense<[[1.5, -1.5], [1.0, -2.0]]> : tensor<2x2xf32>
  %c = ng.dot %x, %u : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
  return %a, %b, %c : tensor<?x3xf32>, tensor<?x1xf32>, tensor<?x2xf32>
}

// -----

// CHECK-LABEL: @other_activation(
// CHECK: ng.convolution
// CHECK: ng.convolution
// REMARK-DAG: no sibling has
func.func @other_activation(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>) {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %v0 = ng.constant dense<[2.0, -1.0, 1.5]> : tensor<3xf32>
  %b0 = ng.broadcast %v0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x3x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x3x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v1 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b1 = ng.broadcast %v1 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x2x3x4xf32>
  %y1 = ng.tanh %s1 : tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @other_slope(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @other_slope(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>) {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %v0 = ng.constant dense<[2.0, -1.0, 1.5]> : tensor<3xf32>
  %b0 = ng.broadcast %v0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x3x3x4xf32>
  %y0 = ng.leaky_relu %s0 alpha 0.1 : tensor<1x3x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v1 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b1 = ng.broadcast %v1 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x2x3x4xf32>
  %y1 = ng.leaky_relu %s1 alpha 0.2 : tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @other_window(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @other_window(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>) {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %v0 = ng.constant dense<[2.0, -1.0, 1.5]> : tensor<3xf32>
  %b0 = ng.broadcast %v0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x3x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x3x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <pad_below = [1, 0], pad_above = [-1, 0]>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v1 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b1 = ng.broadcast %v1 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x2x3x4xf32>
  %y1 = ng.relu %s1 : tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<1x3x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @other_filter_size(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @other_filter_size(%x: tensor<1x2x3x4xf32>)
    -> (tensor<1x1x3x4xf32>, tensor<1x1x2x4xf32>) {
  %v = ng.constant dense<[[[[3.0]], [[2.5]]]]> : tensor<1x2x1x1xf32>
  %a = ng.convolution %x, %v <> : (tensor<1x2x3x4xf32>, tensor<1x2x1x1xf32>) -> tensor<1x1x3x4xf32>
  %w = ng.constant dense<[[[[3.0], [2.5]], [[-0.5], [2.0]]]]> : tensor<1x2x2x1xf32>
  %b = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<1x2x2x1xf32>) -> tensor<1x1x2x4xf32>
  return %a, %b : tensor<1x1x3x4xf32>, tensor<1x1x2x4xf32>
}

// -----

// CHECK-LABEL: @groups(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @groups(%x: tensor<1x2x3x4xf32>) -> (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) {
  %v = ng.constant dense<[[[[3.0]]], [[[2.5]]]]> : tensor<2x1x1x1xf32>
  %a = ng.convolution %x, %v <> groups 2
      : (tensor<1x2x3x4xf32>, tensor<2x1x1x1xf32>) -> tensor<1x2x3x4xf32>
  %w = ng.constant dense<[[[[-0.5]]], [[[2.0]]]]> : tensor<2x1x1x1xf32>
  %b = ng.convolution %x, %w <> groups 2
      : (tensor<1x2x3x4xf32>, tensor<2x1x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %a, %b : tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @shared_as_filters(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @shared_as_filters(%x: tensor<2x2x1x1xf32>, %o: tensor<1x2x3x4xf32>)
    -> (tensor<2x3x1x1xf32>, tensor<1x2x3x4xf32>) {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<2x2x1x1xf32>, tensor<3x2x1x1xf32>) -> tensor<2x3x1x1xf32>
  %y0 = ng.relu %c0 : tensor<2x3x1x1xf32>
  %c1 = ng.convolution %o, %x <> : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %y1 = ng.relu %c1 : tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<2x3x1x1xf32>, tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @dependent_bias(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @dependent_bias(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %w0 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v0 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b0 = ng.broadcast %v0 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x2x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x2x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v1 = ng.sum %y0 axes [0, 2, 3] : tensor<1x2x3x4xf32> -> tensor<2xf32>
  %b1 = ng.broadcast %v1 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x2x3x4xf32>
  %y1 = ng.relu %s1 : tensor<1x2x3x4xf32>
  return %y1 : tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @dependent_filters(
// CHECK: ng.convolution
// CHECK: ng.convolution
func.func @dependent_filters(%x: tensor<1x2x3x4xf32>) -> tensor<1x1x3x4xf32> {
  %w0 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v0 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b0 = ng.broadcast %v0 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x2x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x2x3x4xf32>
  %f = ng.slice %y0 offsets [0, 0, 0, 0] sizes [1, 2, 1, 1] strides [1, 1, 1, 1]
      : tensor<1x2x3x4xf32> -> tensor<1x2x1x1xf32>
  %c1 = ng.convolution %x, %f <> : (tensor<1x2x3x4xf32>, tensor<1x2x1x1xf32>) -> tensor<1x1x3x4xf32>
  %v1 = ng.constant dense<[2.5]> : tensor<1xf32>
  %b1 = ng.broadcast %v1 [1, 1, 3, 4] axes [0, 2, 3] : tensor<1xf32> -> tensor<1x1x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x1x3x4xf32>
  %y1 = ng.relu %s1 : tensor<1x1x3x4xf32>
  return %y1 : tensor<1x1x3x4xf32>
}

// -----

// CHECK-LABEL: @dead_sibling(
// CHECK-NOT: ng.concat
// CHECK: ng.convolution {{.*}} -> tensor<1x3x3x4xf32>
// CHECK-NOT: ng.convolution
func.func @dead_sibling(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w0 = ng.constant dense<[[[[2.0]], [[-1.0]]], [[[1.5]], [[-1.5]]], [[[1.0]], [[-2.0]]]]>
      : tensor<3x2x1x1xf32>
  %c0 = ng.convolution %x, %w0 <>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %v0 = ng.constant dense<[2.0, -1.0, 1.5]> : tensor<3xf32>
  %b0 = ng.broadcast %v0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %s0 = ng.add %c0, %b0 : tensor<1x3x3x4xf32>
  %y0 = ng.relu %s0 : tensor<1x3x3x4xf32>
  %w1 = ng.constant dense<[[[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]> : tensor<2x2x1x1xf32>
  %c1 = ng.convolution %x, %w1 <>
      : (tensor<1x2x3x4xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %v1 = ng.constant dense<[-0.5, 2.0]> : tensor<2xf32>
  %b1 = ng.broadcast %v1 [1, 2, 3, 4] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x3x4xf32>
  %s1 = ng.add %c1, %b1 : tensor<1x2x3x4xf32>
  %y1 = ng.relu %s1 : tensor<1x2x3x4xf32>
  return %y0 : tensor<1x3x3x4xf32>
}
