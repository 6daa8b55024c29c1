// RUN: mlir-opt %s --load-dialect-plugin=%build/lib/libexample-pattern.so \
// RUN:   --load-pass-plugin=%build/lib/libexample-pattern.so --remarks-filter=ng \
// RUN:   --pass-pipeline="builtin.module(func.func(example))" 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// CHECK-LABEL: @square(
// CHECK-NEXT: ng.multiply %arg0, %arg0
// REMARK-DAG: [Passed] square-of-abs
func.func @square(%x: tensor<3xf32>) -> tensor<3xf32> {
  %a = ng.abs %x : tensor<3xf32>
  %y = ng.multiply %a, %a : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @shared(
// CHECK: ng.multiply %0, %0
// REMARK-DAG: [Missed] square-of-abs {{.*}}needed anyway
func.func @shared(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %a = ng.abs %x : tensor<3xf32>
  %y = ng.multiply %a, %a : tensor<3xf32>
  return %y, %a : tensor<3xf32>, tensor<3xf32>
}
