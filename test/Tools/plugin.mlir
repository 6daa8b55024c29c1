// RUN: mlir-opt %s --load-dialect-plugin=%build/lib/libngdialect-plugin.so \
// RUN:   --load-pass-plugin=%build/lib/libngdialect-plugin.so \
// RUN:   --pass-pipeline="builtin.module(ng-lower-to-linalg)" | FileCheck %s

// CHECK: linalg.generic
// CHECK: math.tanh
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = ng.tanh %x : tensor<3xf32>
  return %y : tensor<3xf32>
}
