// RUN: ng-opt %s --ng-convert-to-linalg --ng-gpu-emit-loops=arch=sm_80 --cse --ng-coalesce-loops \
// RUN:   --ng-gpu-distribute=arch=sm_80 --cse --ng-gpu-widen-accesses --cse | FileCheck %s

// CHECK-LABEL: func.func @takes_quads(
// CHECK-COUNT-2: vector.load {{.*}} {alignment = 16 : i64} : memref<?xf32>, vector<4xf32>
// CHECK-COUNT-4: arith.addf
// CHECK: vector.store
// CHECK-NOT: memref.store
// CHECK: ng_gen.grid %c2048 threads 128
func.func @takes_quads(%x: tensor<1024x1024xf32>, %y: tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
    attributes {ng_gen.divisors = array<i64: 16, 16, 16>} {
  %sum = ng.add %x, %y : tensor<1024x1024xf32>
  return %sum : tensor<1024x1024xf32>
}

// CHECK-LABEL: func.func @reads_an_unaligned_view_by_elements(
// CHECK-COUNT-4: memref.load
// CHECK: vector.store
func.func @reads_an_unaligned_view_by_elements(%x: tensor<1048576xf32>) -> tensor<1048576xf32>
    attributes {ng_gen.divisors = array<i64: 4, 16>} {
  %y = ng.relu %x : tensor<1048576xf32>
  return %y : tensor<1048576xf32>
}

// CHECK-LABEL: func.func @sums_a_row_with_shuffles(
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK-NOT: gpu.barrier
// CHECK: ng_gen.grid %c25 threads 128 cluster 1 shared 0
func.func @sums_a_row_with_shuffles(%x: tensor<100x128xf32>) -> tensor<100xf32> {
  %sum = ng.sum %x axes [1] : tensor<100x128xf32> -> tensor<100xf32>
  return %sum : tensor<100xf32>
}

// Eight neighbouring threads read neighbouring columns, so the shuffles start at that distance.
// CHECK-LABEL: func.func @sums_columns(
// CHECK: gpu.shuffle xor %{{.*}}, %c8_i32
// CHECK: gpu.shuffle xor %{{.*}}, %c16_i32
// CHECK: gpu.barrier
func.func @sums_columns(%x: tensor<512x64xf32>) -> tensor<64xf32> {
  %sum = ng.sum %x axes [0] : tensor<512x64xf32> -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// CHECK-LABEL: func.func @transposes_in_shared_memory(
// CHECK: %[[TILE:.*]] = memref.view {{.*}} to memref<1056xf32, #gpu.address_space<workgroup>>
// CHECK-COUNT-4: memref.store %{{.*}}, %[[TILE]]
// CHECK: gpu.barrier
// CHECK-COUNT-4: memref.load %[[TILE]]
func.func @transposes_in_shared_memory(%x: tensor<100x70xf32>) -> tensor<70x100xf32> {
  %y = ng.transpose %x [1, 0] : tensor<100x70xf32> -> tensor<70x100xf32>
  return %y : tensor<70x100xf32>
}
