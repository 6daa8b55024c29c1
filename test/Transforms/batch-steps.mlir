// RUN: ng-opt %s --split-input-file --ng-batch-steps | FileCheck %s
// RUN: python %S/Inputs/check_values.py %s %t.mlir

// CHECK-LABEL: @some_steps_out_of_order(
// CHECK: offsets [0, 3, 0]
// CHECK: offsets [0, 1, 0]
// CHECK: ng.dot {{.*}} -> tensor<2x2x5xf32>
// CHECK: ng.add
// CHECK-NEXT: ng.slice {{.*}} offsets [0, 0, 0]
// CHECK-NEXT: %[[A:.+]] = ng.reshape
// CHECK-NEXT: ng.slice {{.*}} offsets [1, 0, 0]
// CHECK-NEXT: %[[B:.+]] = ng.reshape
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @some_steps_out_of_order(%x: tensor<2x4x3xf32>, %w: tensor<3x5xf32>, %b: tensor<5xf32>)
    -> (tensor<2x5xf32>, tensor<2x5xf32>) {
  %s0 = ng.slice %x offsets [0, 3, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r0 = ng.reshape %s0 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p0 = ng.dot %r0, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b0 = ng.broadcast %b [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y0 = ng.add %p0, %b0 : tensor<2x5xf32>
  %s1 = ng.slice %x offsets [0, 1, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r1 = ng.reshape %s1 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p1 = ng.dot %r1, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b1 = ng.broadcast %b [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y1 = ng.add %p1, %b1 : tensor<2x5xf32>
  return %y0, %y1 : tensor<2x5xf32>, tensor<2x5xf32>
}

// -----

// CHECK-LABEL: @own_biases(
// CHECK: ng.dot
// CHECK-NOT: ng.dot
// CHECK: ng.add {{.*}} tensor<2x5xf32>
// CHECK-NOT: ng.dot
// CHECK: ng.add {{.*}} tensor<2x5xf32>
func.func @own_biases(%x: tensor<2x4x3xf32>, %w: tensor<3x5xf32>, %b: tensor<5xf32>, %c: tensor<5xf32>)
    -> (tensor<2x5xf32>, tensor<2x5xf32>) {
  %s0 = ng.slice %x offsets [0, 0, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r0 = ng.reshape %s0 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p0 = ng.dot %r0, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b0 = ng.broadcast %b [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y0 = ng.add %p0, %b0 : tensor<2x5xf32>
  %s1 = ng.slice %x offsets [0, 1, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r1 = ng.reshape %s1 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p1 = ng.dot %r1, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b1 = ng.broadcast %c [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y1 = ng.add %p1, %b1 : tensor<2x5xf32>
  return %y0, %y1 : tensor<2x5xf32>, tensor<2x5xf32>
}

// -----

// CHECK-LABEL: @dynamic_batch(
// CHECK: ng.dot {{.*}} -> tensor<2x?x5xf32>
// CHECK-NOT: ng.dot
func.func @dynamic_batch(%x: tensor<?x4x3xf32>, %w: tensor<3x5xf32>, %b: tensor<5xf32>)
    -> (tensor<?x5xf32>, tensor<?x5xf32>) {
  %zero = arith.constant 0 : index
  %n = tensor.dim %x, %zero : tensor<?x4x3xf32>
  %s0 = ng.slice %x offsets [0, 0, 0] sizes [%n, 1, 3] strides [1, 1, 1]
      : tensor<?x4x3xf32> -> tensor<?x1x3xf32>
  %r0 = ng.reshape %s0 [%n, 3] : tensor<?x1x3xf32> -> tensor<?x3xf32>
  %p0 = ng.dot %r0, %w : (tensor<?x3xf32>, tensor<3x5xf32>) -> tensor<?x5xf32>
  %b0 = ng.broadcast %b [%n, 5] axes [0] : tensor<5xf32> -> tensor<?x5xf32>
  %y0 = ng.add %p0, %b0 : tensor<?x5xf32>
  %s1 = ng.slice %x offsets [0, 1, 0] sizes [%n, 1, 3] strides [1, 1, 1]
      : tensor<?x4x3xf32> -> tensor<?x1x3xf32>
  %r1 = ng.reshape %s1 [%n, 3] : tensor<?x1x3xf32> -> tensor<?x3xf32>
  %p1 = ng.dot %r1, %w : (tensor<?x3xf32>, tensor<3x5xf32>) -> tensor<?x5xf32>
  %b1 = ng.broadcast %b [%n, 5] axes [0] : tensor<5xf32> -> tensor<?x5xf32>
  %y1 = ng.add %p1, %b1 : tensor<?x5xf32>
  return %y0, %y1 : tensor<?x5xf32>, tensor<?x5xf32>
}

// -----

// CHECK-LABEL: @other_weights(
// CHECK: ng.dot
// CHECK: ng.dot
func.func @other_weights(%x: tensor<2x4x3xf32>, %w: tensor<3x5xf32>, %b: tensor<5xf32>, %v: tensor<3x5xf32>)
    -> (tensor<2x5xf32>, tensor<2x5xf32>) {
  %s0 = ng.slice %x offsets [0, 0, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r0 = ng.reshape %s0 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p0 = ng.dot %r0, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b0 = ng.broadcast %b [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y0 = ng.add %p0, %b0 : tensor<2x5xf32>
  %s1 = ng.slice %x offsets [0, 1, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r1 = ng.reshape %s1 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p1 = ng.dot %r1, %v : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %b1 = ng.broadcast %b [2, 5] axes [0] : tensor<5xf32> -> tensor<2x5xf32>
  %y1 = ng.add %p1, %b1 : tensor<2x5xf32>
  return %y0, %y1 : tensor<2x5xf32>, tensor<2x5xf32>
}

// -----

// The second input comes from the first product.
// CHECK-LABEL: @recurrence(
// CHECK: ng.dot
// CHECK: ng.dot
func.func @recurrence(%x: tensor<2x4x3xf32>, %w: tensor<3x5xf32>) -> tensor<2x5xf32> {
  %s0 = ng.slice %x offsets [0, 0, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r0 = ng.reshape %s0 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p0 = ng.dot %r0, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %h = ng.sum %p0 axes [1] : tensor<2x5xf32> -> tensor<2xf32>
  %next = ng.broadcast %h [2, 4, 3] axes [1, 2] : tensor<2xf32> -> tensor<2x4x3xf32>
  %s1 = ng.slice %next offsets [0, 1, 0] sizes [2, 1, 3] strides [1, 1, 1]
      : tensor<2x4x3xf32> -> tensor<2x1x3xf32>
  %r1 = ng.reshape %s1 [2, 3] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  %p1 = ng.dot %r1, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  return %p1 : tensor<2x5xf32>
}

// -----

// The second slice has to stay behind the check that the sequence is long enough.
// CHECK-LABEL: @dynamic_length(
// CHECK-COUNT-2: ng.dot
func.func @dynamic_length(%half: tensor<?x4xf32>, %w: tensor<4x3xf32>)
    -> (tensor<1x3xf32>, tensor<1x3xf32>) {
  %x = ng.concat %half, %half axis 0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %a = ng.slice %x offsets [0, 0] sizes [1, 4] strides [1, 1] : tensor<?x4xf32> -> tensor<1x4xf32>
  %p = ng.dot %a, %w : (tensor<1x4xf32>, tensor<4x3xf32>) -> tensor<1x3xf32>
  %b = ng.slice %x offsets [1, 0] sizes [1, 4] strides [1, 1] : tensor<?x4xf32> -> tensor<1x4xf32>
  %q = ng.dot %b, %w : (tensor<1x4xf32>, tensor<4x3xf32>) -> tensor<1x3xf32>
  return %p, %q : tensor<1x3xf32>, tensor<1x3xf32>
}
