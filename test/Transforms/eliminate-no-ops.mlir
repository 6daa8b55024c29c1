// RUN: ng-opt %s --ng-eliminate-no-ops | FileCheck %s

// CHECK-LABEL: func.func @placeholders(
// CHECK-DAG:     %[[C:.+]] = ng.constant dense<2.500000e+00> : tensor<f32>
// CHECK-DAG:     %[[B:.+]] = ng.broadcast %arg0 [2, 3] axes [0]
// CHECK-NEXT:    return %[[B]], %[[C]]
func.func @placeholders(%x: tensor<3xf32>, %like: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<f32>) {
  %0 = ng.stop_gradient %x : tensor<3xf32>
  %1 = ng.broadcast_like %0, %like axes [0] : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = ng.scalar_constant_like %x, 2.5 : tensor<3xf32> -> tensor<f32>
  return %1, %2 : tensor<2x3xf32>, tensor<f32>
}

// CHECK-LABEL: func.func @identities(
// CHECK-NEXT:    return %arg0
func.func @identities(%x: tensor<2x3xf32>, %v: tensor<f32>) -> tensor<2x3xf32> {
  %0 = ng.sum %x axes [] : tensor<2x3xf32> -> tensor<2x3xf32>
  %1 = ng.convert %0 : tensor<2x3xf32> -> tensor<2x3xf32>
  %2 = ng.pad %1, %v below [0, 0] above [0, 0] interior [0, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %3 = ng.slice %2 offsets [0, 0] sizes [2, 3] strides [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %4 = ng.broadcast %3 [2, 3] axes [] : tensor<2x3xf32> -> tensor<2x3xf32>
  return %4 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @keeps_a_pad_that_shifts(
// CHECK-NEXT:    ng.pad
func.func @keeps_a_pad_that_shifts(%x: tensor<3xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = ng.pad %x, %v below [1] above [-1] interior [0] : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @empty_result(
// CHECK-NEXT:    %[[C:.+]] = ng.constant dense<> : tensor<0x3xf32>
// CHECK-NEXT:    return %[[C]]
func.func @empty_result(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %0 = ng.exp %x : tensor<0x3xf32>
  return %0 : tensor<0x3xf32>
}

// CHECK-LABEL: func.func @empty_reductions(
// CHECK-DAG:     %[[SUM:.+]] = ng.constant dense<0.000000e+00>
// CHECK-DAG:     %[[PRODUCT:.+]] = ng.constant dense<1.000000e+00>
// CHECK-DAG:     %[[MAX:.+]] = ng.constant dense<0xFF800000>
// CHECK-DAG:     %[[MIN:.+]] = ng.constant dense<127>
// CHECK-DAG:     %[[ANY:.+]] = ng.constant dense<false>
// CHECK-DAG:     %[[ALL:.+]] = ng.constant dense<true>
// CHECK-NEXT:    return %[[SUM]], %[[PRODUCT]], %[[MAX]], %[[MIN]], %[[ANY]], %[[ALL]]
func.func @empty_reductions(%x: tensor<0x3xf32>, %i: tensor<0x3xi8>, %b: tensor<0x3xi1>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xi8>, tensor<3xi1>, tensor<3xi1>) {
  %0 = ng.sum %x axes [0] : tensor<0x3xf32> -> tensor<3xf32>
  %1 = ng.product %x axes [0] : tensor<0x3xf32> -> tensor<3xf32>
  %2 = ng.max %x axes [0] : tensor<0x3xf32> -> tensor<3xf32>
  %3 = ng.min %i axes [0] : tensor<0x3xi8> -> tensor<3xi8>
  %4 = ng.any %b axes [0] : tensor<0x3xi1> -> tensor<3xi1>
  %5 = ng.all %b axes [0] : tensor<0x3xi1> -> tensor<3xi1>
  return %0, %1, %2, %3, %4, %5 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xi8>, tensor<3xi1>, tensor<3xi1>
}

// CHECK-LABEL: func.func @empty_contractions(
// CHECK-DAG:     %[[DOT:.+]] = ng.constant dense<0.000000e+00> : tensor<2x3xf32>
// CHECK-DAG:     %[[CONV:.+]] = ng.constant dense<0.000000e+00> : tensor<1x2x4xf32>
// CHECK-NEXT:    return %[[DOT]], %[[CONV]]
func.func @empty_contractions(%a: tensor<2x0xf32>, %b: tensor<0x3xf32>, %x: tensor<1x0x4xf32>, %w: tensor<2x0x1xf32>) -> (tensor<2x3xf32>, tensor<1x2x4xf32>) {
  %0 = ng.dot %a, %b : (tensor<2x0xf32>, tensor<0x3xf32>) -> tensor<2x3xf32>
  %1 = ng.convolution %x, %w <> : (tensor<1x0x4xf32>, tensor<2x0x1xf32>) -> tensor<1x2x4xf32>
  return %0, %1 : tensor<2x3xf32>, tensor<1x2x4xf32>
}

// CHECK-LABEL: func.func @max_pool_of_nothing_is_not_zero(
// CHECK-NEXT:    ng.max_pool
func.func @max_pool_of_nothing_is_not_zero(%x: tensor<0xf32>) -> tensor<1xf32> {
  %0 = ng.max_pool %x [2] <pad_below = [1], pad_above = [1]> : tensor<0xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: func.func @empty_operands(
// CHECK-NEXT:    %[[CONCAT:.+]] = ng.concat %arg0, %arg0 axis 0
// CHECK-NEXT:    %[[PAD:.+]] = ng.broadcast %arg2 [3] axes [0]
// CHECK-NEXT:    return %[[CONCAT]], %[[PAD]], %arg0
func.func @empty_operands(%x: tensor<3xf32>, %e: tensor<0xf32>, %v: tensor<f32>) -> (tensor<6xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0 = ng.concat %x, %e, %x axis 0 : (tensor<3xf32>, tensor<0xf32>, tensor<3xf32>) -> tensor<6xf32>
  %1 = ng.pad %e, %v below [1] above [2] interior [0] : (tensor<0xf32>, tensor<f32>) -> tensor<3xf32>
  %2 = ng.replace_slice %x, %e offsets [1] strides [1] : (tensor<3xf32>, tensor<0xf32>) -> tensor<3xf32>
  return %0, %1, %2 : tensor<6xf32>, tensor<3xf32>, tensor<3xf32>
}
