// RUN: ng-opt %s --ng-fuse --remarks -o /dev/null 2>&1 | FileCheck %s

// CHECK: "exp"{{.*}}[Missed] fuse {{.*}}each element would be computed several times
// CHECK: "pool"{{.*}}[Passed] fuse {{.*}}sum_pool, relu
func.func @main(%x: tensor<8xf32>) -> tensor<6xf32> {
  %0 = ng.exp %x : tensor<8xf32> loc("exp")
  %1 = ng.sum_pool %0 [3] <> : tensor<8xf32> -> tensor<6xf32> loc("pool")
  %2 = ng.relu %1 : tensor<6xf32> loc("relu")
  return %2 : tensor<6xf32>
}
