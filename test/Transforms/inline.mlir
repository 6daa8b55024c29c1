// RUN: ng-opt %s --ng-optimize --ng-unfuse | FileCheck %s

// CHECK-NOT:   @negate
// CHECK-LABEL: func.func @main(
// CHECK-NEXT:    return %arg0
// CHECK-NOT:   @negate
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @negate(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %1 = call @negate(%0) : (tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

func.func private @negate(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ng.negative %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}
