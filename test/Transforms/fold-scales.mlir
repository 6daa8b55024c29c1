// RUN: ng-opt %s --split-input-file --ng-fold-scales --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: python %S/Inputs/check_values.py %s %t.mlir

// CHECK-LABEL: @batch_norm(
// CHECK: ng.broadcast {{.*}} axes [1, 2, 3]
// CHECK: ng.convolution
// CHECK-NOT: ng.multiply {{.*}} tensor<1x3x3x4xf32>
// CHECK: ng.broadcast
// CHECK-NEXT: ng.add
// CHECK-NEXT: return
func.func @batch_norm(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @batch_norm_after_bias(
// CHECK: ng.convolution
// CHECK-NOT: ng.multiply {{.*}} tensor<1x3x3x4xf32>
// CHECK: ng.broadcast
// CHECK-NEXT: ng.add
// CHECK-NEXT: return
func.func @batch_norm_after_bias(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %b0 = ng.constant dense<[2.5, -0.5, 2.0]> : tensor<3xf32>
  %b = ng.broadcast %b0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %l = ng.add %b, %c : tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %l, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @batch_norm_of_groups(
// CHECK: groups 3
// CHECK: ng.broadcast
// CHECK-NEXT: ng.add
// CHECK-NEXT: ng.relu
func.func @batch_norm_of_groups(%x: tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]]], [[[2.5]]], [[[-0.5]]]]> : tensor<3x1x1x1xf32>
  %c = ng.convolution %x, %w <> groups 3
      : (tensor<1x3x3x4xf32>, tensor<3x1x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  %r = ng.relu %y : tensor<1x3x3x4xf32>
  return %r : tensor<1x3x3x4xf32>
}

// -----

// ARGS: --input-shape 0=?x2
// CHECK-LABEL: @batch_norm_of_dot(
// CHECK: ng.dot
// CHECK-NOT: batch_norm
// CHECK: ng.add {{.*}} tensor<?x3xf32>
// CHECK-NEXT: return
func.func @batch_norm_of_dot(%x: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %w = ng.constant dense<[[3.0, 2.5, -0.5], [2.0, -1.0, 1.5]]> : tensor<2x3xf32>
  %c = ng.dot %x, %w : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @chain(
// CHECK: ng.convolution
// CHECK-NOT: ng.{{.*}} : tensor<1x3x3x4xf32>
// CHECK: ng.broadcast
// CHECK-NEXT: ng.add
// CHECK-NEXT: return
func.func @chain(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %b0 = ng.constant dense<[2.5, -0.5, 2.0]> : tensor<3xf32>
  %b = ng.broadcast %b0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %l = ng.add %b, %c : tensor<1x3x3x4xf32>
  %s0 = ng.constant dense<[3.0, 2.5, -0.5]> : tensor<3xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %p = ng.multiply %s, %l : tensor<1x3x3x4xf32>
  %q = ng.subtract %p, %b : tensor<1x3x3x4xf32>
  %d = ng.divide %q, %s : tensor<1x3x3x4xf32>
  %y = ng.add %d, %s : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @scalar(
// CHECK: ng.dot
// CHECK-NEXT: return
func.func @scalar(%x: tensor<4x2xf32>) -> tensor<4x3xf32> {
  %w = ng.constant dense<[[3.0, 2.5, -0.5], [2.0, -1.0, 1.5]]> : tensor<2x3xf32>
  %c = ng.dot %x, %w : (tensor<4x2xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %s = ng.constant dense<-0.5> : tensor<4x3xf32>
  %y = ng.multiply %c, %s : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @channels_last(
// CHECK: ng.convolution
// CHECK-NEXT: return
func.func @channels_last(%x: tensor<1x3x4x2xf32>) -> tensor<1x3x4x3xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> channels_last
      : (tensor<1x3x4x2xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x4x3xf32>
  %s0 = ng.constant dense<[[3.0, 2.5, -0.5]]> : tensor<1x3xf32>
  %s = ng.broadcast %s0 [1, 3, 4, 3] axes [1, 2] : tensor<1x3xf32> -> tensor<1x3x4x3xf32>
  %y = ng.multiply %c, %s : tensor<1x3x4x3xf32>
  return %y : tensor<1x3x4x3xf32>
}

// -----

// CHECK-LABEL: @shared_weights(
// CHECK: %[[W:.+]] = ng.constant {{.*}} tensor<3x2x1x1xf32>
// CHECK: %[[COPY:.+]] = ng.multiply {{.*}}%[[W]]
// CHECK: ng.convolution %arg0, %[[COPY]]
// CHECK: ng.convolution %arg0, %[[W]] <strides
func.func @shared_weights(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x3x2x2xf32>) {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  %o = ng.convolution %x, %w <strides = [2, 2]>
      : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x2x2xf32>
  return %y, %o : tensor<1x3x3x4xf32>, tensor<1x3x2x2xf32>
}

// -----

// CHECK-LABEL: @small_weights(
// CHECK: ng.multiply %arg1
// CHECK-NEXT: ng.dot
// CHECK-NOT: batch_norm
func.func @small_weights(%x: tensor<16x2xf32>, %w: tensor<2x3xf32>) -> tensor<16x3xf32> {
  %c = ng.dot %x, %w : (tensor<16x2xf32>, tensor<2x3xf32>) -> tensor<16x3xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<16x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<16x3xf32>
  return %y : tensor<16x3xf32>
}

// -----

// CHECK-LABEL: @large_weights(
// CHECK: ng.batch_norm_inference
// REMARK-DAG: neither constant nor small
func.func @large_weights(%x: tensor<4x2xf32>, %w: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %c = ng.dot %x, %w : (tensor<4x2xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @other_user(
// CHECK: ng.batch_norm_inference
// REMARK-DAG: has another user
func.func @other_user(%x: tensor<1x2x3x4xf32>) -> (tensor<1x3x3x4xf32>, tensor<1x3x3x4xf32>) {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y, %c : tensor<1x3x3x4xf32>, tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @other_user_before_bias(
// CHECK: ng.batch_norm_inference
func.func @other_user_before_bias(%x: tensor<1x2x3x4xf32>)
    -> (tensor<1x3x3x4xf32>, tensor<1x3x3x4xf32>) {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %b0 = ng.constant dense<[2.5, -0.5, 2.0]> : tensor<3xf32>
  %b = ng.broadcast %b0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %l = ng.add %b, %c : tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %l, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y, %c : tensor<1x3x3x4xf32>, tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @after_relu(
// CHECK: ng.batch_norm_inference
func.func @after_relu(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %b0 = ng.constant dense<[2.5, -0.5, 2.0]> : tensor<3xf32>
  %b = ng.broadcast %b0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %l = ng.add %b, %c : tensor<1x3x3x4xf32>
  %r = ng.relu %l : tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %r, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @training(
// CHECK: ng.batch_norm_training
func.func @training(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[3.0, 2.5, -0.5]> : tensor<3xf32>
  %y:3 = ng.batch_norm_training %c, %g, %g epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>)
  return %y#0 : tensor<1x3x3x4xf32>
}

// -----

// The shift would not reach the padding.
// CHECK-LABEL: @before_padding(
// CHECK: ng.batch_norm_inference
func.func @before_padding(%x: tensor<1x3x3x4xf32>) -> tensor<1x1x4x5xf32> {
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %x, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  %w = ng.constant dense<[[[[3.0]], [[2.5]], [[-0.5]]]]> : tensor<1x3x1x1xf32>
  %c = ng.convolution %y, %w <pad_below = [1, 1]>
      : (tensor<1x3x3x4xf32>, tensor<1x3x1x1xf32>) -> tensor<1x1x4x5xf32>
  return %c : tensor<1x1x4x5xf32>
}

// -----

// CHECK-LABEL: @negative_variance(
// CHECK: ng.batch_norm_inference
func.func @negative_variance(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, -2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<1x3x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @infinite_scale(
// CHECK: ng.convolution
// CHECK: ng.multiply
// REMARK-DAG: not a finite constant
func.func @infinite_scale(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %s0 = ng.constant dense<[1.0, 0x7F800000, 2.0]> : tensor<3xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %y = ng.multiply %c, %s : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @division_by_zero(
// CHECK: ng.divide
func.func @division_by_zero(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %s0 = ng.constant dense<[1.0, 0.0, 2.0]> : tensor<3xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %y = ng.divide %c, %s : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @as_divisor(
// CHECK: ng.divide
func.func @as_divisor(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %s0 = ng.constant dense<[3.0, 2.5, -0.5]> : tensor<3xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %y = ng.divide %s, %c : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @unknown_scale(
// CHECK: ng.convolution
// CHECK: ng.multiply
func.func @unknown_scale(%x: tensor<1x2x3x4xf32>, %s0: tensor<3xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %y = ng.multiply %c, %s : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// There are as many rows as channels.
// CHECK-LABEL: @along_rows(
// CHECK: ng.add {{.*}} tensor<1x3x3x4xf32>
// CHECK: ng.add {{.*}} tensor<1x3x3x4xf32>
// REMARK-DAG: varies along more than the channels
func.func @along_rows(%x: tensor<1x2x3x4xf32>) -> tensor<1x3x3x4xf32> {
  %w = ng.constant dense<[[[[3.0]], [[2.5]]], [[[-0.5]], [[2.0]]], [[[-1.0]], [[1.5]]]]>
      : tensor<3x2x1x1xf32>
  %c = ng.convolution %x, %w <> : (tensor<1x2x3x4xf32>, tensor<3x2x1x1xf32>) -> tensor<1x3x3x4xf32>
  %b0 = ng.constant dense<[2.5, -0.5, 2.0]> : tensor<3xf32>
  %b = ng.broadcast %b0 [1, 3, 3, 4] axes [0, 2, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %l = ng.add %b, %c : tensor<1x3x3x4xf32>
  %s0 = ng.constant dense<[3.0, 2.5, -0.5]> : tensor<3xf32>
  %s = ng.broadcast %s0 [1, 3, 3, 4] axes [0, 1, 3] : tensor<3xf32> -> tensor<1x3x3x4xf32>
  %y = ng.add %l, %s : tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

// -----

// CHECK-LABEL: @batch_norm_across_rows(
// CHECK: ng.batch_norm_inference
// REMARK-DAG: not axis 1
func.func @batch_norm_across_rows(%x: tensor<2x3x2xf32>) -> tensor<2x3x3xf32> {
  %w = ng.constant dense<[[3.0, 2.5, -0.5], [2.0, -1.0, 1.5]]> : tensor<2x3xf32>
  %c = ng.dot %x, %w : (tensor<2x3x2xf32>, tensor<2x3xf32>) -> tensor<2x3x3xf32>
  %g = ng.constant dense<[-0.5, 2.0, -1.0]> : tensor<3xf32>
  %m = ng.constant dense<[-1.0, 1.5, -1.5]> : tensor<3xf32>
  %v = ng.constant dense<[0.5, 2.0, 4.0]> : tensor<3xf32>
  %y = ng.batch_norm_inference %c, %g, %m, %m, %v epsilon 0.001
      : (tensor<2x3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3x3xf32>
  return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @half(
// CHECK: ng.dot
// CHECK-NEXT: ng.multiply
// REMARK-DAG: only f32 and f64
func.func @half(%x: tensor<4x2xf16>) -> tensor<4x3xf16> {
  %w = ng.constant dense<[[3.0, 2.5, -0.5], [2.0, -1.0, 1.5]]> : tensor<2x3xf16>
  %s = ng.constant dense<0.5> : tensor<4x3xf16>
  %c = ng.dot %x, %w : (tensor<4x2xf16>, tensor<2x3xf16>) -> tensor<4x3xf16>
  %y = ng.multiply %c, %s : tensor<4x3xf16>
  return %y : tensor<4x3xf16>
}

// -----

// A negative scale would turn the maximum into a minimum.
// CHECK-LABEL: @after_a_maximum(
// CHECK: %[[POOLED:.+]] = ng.max_pool
// CHECK-NEXT: ng.multiply %[[POOLED]]
// CHECK: %[[RELU:.+]] = ng.relu
// CHECK-NEXT: ng.multiply %[[RELU]]
func.func @after_a_maximum(%x: tensor<1x1x4xf32>) -> tensor<1x1x3xf32> {
  %w = ng.constant dense<3.0> : tensor<1x1x1xf32>
  %s = ng.constant dense<-2.0> : tensor<1x1x3xf32>
  %0 = ng.convolution %x, %w <> : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  %1 = ng.max_pool %0 [1, 1, 2] <> : tensor<1x1x4xf32> -> tensor<1x1x3xf32>
  %2 = ng.multiply %1, %s : tensor<1x1x3xf32>
  %3 = ng.convolution %2, %w <> : (tensor<1x1x3xf32>, tensor<1x1x1xf32>) -> tensor<1x1x3xf32>
  %4 = ng.relu %3 : tensor<1x1x3xf32>
  %5 = ng.multiply %4, %s : tensor<1x1x3xf32>
  return %5 : tensor<1x1x3xf32>
}

// -----

// CHECK-LABEL: @huge_scale(
// CHECK: ng.dot
// CHECK: ng.multiply
// REMARK-DAG: could make the weights overflow
func.func @huge_scale(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = ng.constant dense<[[1.0e20, 2.0e20], [-1.0e20, 3.0e20]]> : tensor<2x2xf32>
  %tiny = ng.constant dense<1.0e-20> : tensor<3x2xf32>
  %small = ng.multiply %x, %tiny : tensor<3x2xf32>
  %c = ng.dot %small, %w : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %s = ng.constant dense<1.0e19> : tensor<3x2xf32>
  %y = ng.multiply %c, %s : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
