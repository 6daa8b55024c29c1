// RUN: ng-opt %s --ng-optimize | FileCheck %s --check-prefix=FOLDED
// RUN: ng-opt %s --ng-optimize=disable-patterns=pad-into-pool | FileCheck %s --check-prefix=KEPT
// RUN: not ng-opt %s --ng-optimize=disable-patterns=pad-into-pond 2>&1 | FileCheck %s

// FOLDED-NOT: ng.pad
// KEPT: ng.pad
// CHECK: there is no pattern 'pad-into-pond'; the patterns are {{.*}}pad-into-pool
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %zero = ng.constant dense<0.0> : tensor<f32>
  %p = ng.pad %x, %zero below [1] above [0] interior [0] : (tensor<3xf32>, tensor<f32>) -> tensor<4xf32>
  %y = ng.sum_pool %p [2] <> : tensor<4xf32> -> tensor<3xf32>
  return %y : tensor<3xf32>
}
