// RUN: ng-opt %s --split-input-file --ng-hoist-strides --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: python %S/Inputs/check_values.py %s %t.mlir

// CHECK-LABEL: @residual_block(
// CHECK-NEXT: ng.convolution %arg0, %arg1 <strides = [2, 2], pad_below
// CHECK-NEXT: ng.broadcast %arg3 [1, 2, 3, 4]
// CHECK-NEXT: ng.add
// CHECK-NEXT: ng.relu
// CHECK-NEXT: ng.convolution {{.*}} <> :
// CHECK-NEXT: ng.slice %arg0 {{.*}} strides [1, 1, 2, 2]
// CHECK-NEXT: ng.add
// CHECK-NEXT: ng.relu
// CHECK-NEXT: ng.convolution {{.*}} <> :
// CHECK-NEXT: ng.convolution {{.*}} <> :
// CHECK-NEXT: return
func.func @residual_block(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>, %v: tensor<2xf32>)
    -> (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %b = ng.broadcast %v [1, 2, 5, 7] axes [0, 2, 3] : tensor<2xf32> -> tensor<1x2x5x7xf32>
  %s = ng.add %a, %b : tensor<1x2x5x7xf32>
  %r = ng.relu %s : tensor<1x2x5x7xf32>
  %c = ng.convolution %r, %w <> : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x5x7xf32>
  %sum = ng.add %c, %x : tensor<1x2x5x7xf32>
  %out = ng.relu %sum : tensor<1x2x5x7xf32>
  %y0 = ng.convolution %out, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %y1 = ng.convolution %out, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %y0, %y1 : tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>
}

// -----

// The bias is sliced, and the producer's own padding and stride stay in force.
// CHECK-LABEL: @spatial_bias(
// CHECK-NEXT: ng.convolution %arg0, %arg1 <strides = [4, 3]>
// CHECK: ng.slice {{.*}} strides [1, 1, 2, 3]
func.func @spatial_bias(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>, %v: tensor<5xf32>)
    -> tensor<1x2x1x2xf32> {
  %a = ng.convolution %x, %f <strides = [2, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x2x5xf32>
  %b = ng.broadcast %v [1, 2, 2, 5] axes [0, 1, 2] : tensor<5xf32> -> tensor<1x2x2x5xf32>
  %s = ng.add %a, %b : tensor<1x2x2x5xf32>
  %y = ng.convolution %s, %w <strides = [2, 3]>
      : (tensor<1x2x2x5xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x2xf32>
  return %y : tensor<1x2x1x2xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK: ng.convolution %arg0, %arg1 <strides = [2, 2], pad_below
// CHECK: ng.slice
// CHECK: ng.convolution {{.*}} <> :
func.func @dynamic(%x: tensor<?x2x?x?xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> tensor<?x2x?x?xf32> {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<?x2x?x?xf32>, tensor<2x2x3x3xf32>) -> tensor<?x2x?x?xf32>
  %s = ng.add %a, %x : tensor<?x2x?x?xf32>
  %y = ng.convolution %s, %w <strides = [2, 2]>
      : (tensor<?x2x?x?xf32>, tensor<2x2x1x1xf32>) -> tensor<?x2x?x?xf32>
  return %y : tensor<?x2x?x?xf32>
}

// -----

// CHECK-LABEL: @other_user(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
// REMARK-DAG: reads other positions
func.func @other_user(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> (tensor<1x2x3x4xf32>, tensor<1x2x5x7xf32>) {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %y = ng.convolution %a, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %y, %a : tensor<1x2x3x4xf32>, tensor<1x2x5x7xf32>
}

// -----

// CHECK-LABEL: @other_stride(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
func.func @other_stride(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> (tensor<1x2x3x4xf32>, tensor<1x2x3x7xf32>) {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %y = ng.convolution %a, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %z = ng.convolution %a, %w <strides = [2, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x7xf32>
  return %y, %z : tensor<1x2x3x4xf32>, tensor<1x2x3x7xf32>
}

// -----

// CHECK-LABEL: @shared_producer(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
// REMARK-DAG: no convolution could
func.func @shared_producer(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> (tensor<1x2x3x4xf32>, tensor<1x2x5x7xf32>) {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %r = ng.relu %a : tensor<1x2x5x7xf32>
  %y = ng.convolution %r, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %y, %a : tensor<1x2x3x4xf32>, tensor<1x2x5x7xf32>
}

// -----

// CHECK-LABEL: @padded(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
func.func @padded(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> tensor<1x2x3x4xf32> {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %y = ng.convolution %a, %w <strides = [2, 2], pad_below = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @dilated_data(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
func.func @dilated_data(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> tensor<1x2x5x7xf32> {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %y = ng.convolution %a, %w <strides = [2, 2], data_dilations = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x5x7xf32>
  return %y : tensor<1x2x5x7xf32>
}

// -----

// CHECK-LABEL: @softmax(
// CHECK: ng.convolution %arg0, %arg1 <pad_below
func.func @softmax(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> tensor<1x2x3x4xf32> {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %r = ng.softmax %a axes [3] : tensor<1x2x5x7xf32>
  %y = ng.convolution %r, %w <strides = [2, 2]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// -----

// CHECK-LABEL: @pool(
// CHECK-NEXT: ng.max_pool
// CHECK-NEXT: ng.relu
func.func @pool(%x: tensor<1x2x5x7xf32>) -> tensor<1x2x2x3xf32> {
  %r = ng.relu %x : tensor<1x2x5x7xf32>
  %y = ng.max_pool %r [1, 1, 2, 2] <strides = [1, 1, 2, 2]>
      : tensor<1x2x5x7xf32> -> tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}

// -----

// CHECK-LABEL: @pool_of_shared_relu(
// CHECK-NEXT: ng.relu
// CHECK-NEXT: ng.max_pool
// REMARK-DAG: ReLU has another user
func.func @pool_of_shared_relu(%x: tensor<1x2x5x7xf32>)
    -> (tensor<1x2x2x3xf32>, tensor<1x2x5x7xf32>) {
  %r = ng.relu %x : tensor<1x2x5x7xf32>
  %y = ng.max_pool %r [1, 1, 2, 2] <strides = [1, 1, 2, 2]>
      : tensor<1x2x5x7xf32> -> tensor<1x2x2x3xf32>
  return %y, %r : tensor<1x2x2x3xf32>, tensor<1x2x5x7xf32>
}

// -----

// CHECK-LABEL: @pool_after_layer(
// CHECK: ng.relu
// CHECK-NEXT: ng.max_pool
// REMARK-DAG: free where it is
func.func @pool_after_layer(%x: tensor<1x2x5x7xf32>, %f: tensor<2x2x3x3xf32>, %w: tensor<2x2x1x1xf32>)
    -> tensor<1x2x2x3xf32> {
  %a = ng.convolution %x, %f <pad_below = [1, 1], pad_above = [1, 1]>
      : (tensor<1x2x5x7xf32>, tensor<2x2x3x3xf32>) -> tensor<1x2x5x7xf32>
  %r = ng.relu %a : tensor<1x2x5x7xf32>
  %y = ng.max_pool %r [1, 1, 2, 2] <strides = [1, 1, 2, 2]>
      : tensor<1x2x5x7xf32> -> tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}

// -----

// CHECK-LABEL: @pool_of_padding(
// CHECK-NEXT: ng.relu
// CHECK-NEXT: ng.max_pool
// REMARK-DAG: only padding
func.func @pool_of_padding(%x: tensor<1x2x5x7xf32>) -> tensor<1x2x3x3xf32> {
  %r = ng.relu %x : tensor<1x2x5x7xf32>
  %y = ng.max_pool %r [1, 1, 2, 2] <strides = [1, 1, 2, 2], pad_below = [0, 0, 2, 0]>
      : tensor<1x2x5x7xf32> -> tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}
