// RUN: ng-opt %s --ng-expose-nodes | FileCheck %s

// CHECK: -> (tensor<2xf32> {ng.name = "scale"}, tensor<f32> {ng.name = "ng.sum at line [[@LINE+4]]"})
func.func @main(%x: tensor<2xf32>) -> tensor<f32> {
  %w = ng.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %y = ng.multiply %x, %w : tensor<2xf32> loc("scale")
  %z = ng.sum %y axes [0] : tensor<2xf32> -> tensor<f32>
  return %z : tensor<f32>
}
