// RUN: ng-opt %s --ng-collapse-dims | FileCheck %s

// CHECK-LABEL: func.func @broadcast(
// CHECK-NEXT:    ng.reshape %arg0 [20]
// CHECK-NEXT:    ng.broadcast %{{.+}} [6, 20] axes [0]
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 4, 1, 5]
func.func @broadcast(%x: tensor<4x5xf32>) -> tensor<2x3x4x1x5xf32> {
  %0 = ng.broadcast %x [2, 3, 4, 1, 5] axes [0, 1, 3] : tensor<4x5xf32> -> tensor<2x3x4x1x5xf32>
  return %0 : tensor<2x3x4x1x5xf32>
}

// CHECK-LABEL: func.func @reduction(
// CHECK-NEXT:    ng.reshape %arg0 [6, 20]
// CHECK-NEXT:    ng.max %{{.+}} axes [1]
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3]
func.func @reduction(%x: tensor<2x3x4x5xf32>) -> tensor<2x3xf32> {
  %0 = ng.max %x axes [2, 3] : tensor<2x3x4x5xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @nothing_left_to_reduce(
// CHECK-NEXT:    %[[RESHAPE:.+]] = ng.reshape %arg0 [2, 3]
// CHECK-NEXT:    return %[[RESHAPE]]
func.func @nothing_left_to_reduce(%x: tensor<2x1x3xi32>) -> tensor<2x3xi32> {
  %0 = ng.sum %x axes [1] : tensor<2x1x3xi32> -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CHECK-LABEL: func.func @a_maximum_of_one_float_still_drops_nan(
// CHECK:         ng.max %{{.+}} axes [1] : tensor<6x1xf32>
func.func @a_maximum_of_one_float_still_drops_nan(%x: tensor<2x1x3xf32>) -> tensor<2x3xf32> {
  %0 = ng.max %x axes [1] : tensor<2x1x3xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @dot_keeps_unit_axes(
// CHECK-NEXT:    ng.reshape %arg0 [6, 1]
// CHECK-NEXT:    ng.dot %{{.+}}, %arg1
// CHECK-NEXT:    ng.reshape %{{.+}} [2, 3, 5]
func.func @dot_keeps_unit_axes(%a: tensor<2x3x1xf32>, %b: tensor<1x5xf32>) -> tensor<2x3x5xf32> {
  %0 = ng.dot %a, %b : (tensor<2x3x1xf32>, tensor<1x5xf32>) -> tensor<2x3x5xf32>
  return %0 : tensor<2x3x5xf32>
}

// CHECK-LABEL: func.func @keeps_alternating_axes(
// CHECK-NEXT:    ng.sum %arg0 axes [1]
func.func @keeps_alternating_axes(%x: tensor<2x3x4xf32>) -> tensor<2x4xf32> {
  %0 = ng.sum %x axes [1] : tensor<2x3x4xf32> -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
