// DEFINE: %{tile} = ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops --cse --ng-cpu-tile=cpu=x86-64-v4
// RUN: %{tile} | FileCheck %s
// RUN: %{tile} --ng-cpu-kernel-abi | FileCheck %s --check-prefix=ABI

// CHECK-LABEL: func.func @splits_a_long_loop(
// CHECK:         %[[TILES:.+]] = arith.ceildivsi
// CHECK:         scf.forall (%[[TILE:.+]]) in (%[[TILES]])
// CHECK-NEXT:      affine.min #{{.+}}(%[[TILE]])
// ABI-LABEL: func.func @splits_a_long_loop(
// ABI-SAME:      %{{.+}}: !llvm.ptr, %[[BEGIN:.+]]: index, %[[END:.+]]: index, %{{.+}}: !llvm.ptr, %{{.+}}: index) -> index
// ABI:           %[[TILES:.+]] = arith.ceildivsi
// ABI:           scf.for %{{.+}} = %[[BEGIN]] to %[[END]]
// ABI:           return %[[TILES]]
func.func @splits_a_long_loop(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = ng.relu %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @never_splits_a_reduction(
// CHECK:         scf.forall (%{{.+}}) in (3)
// CHECK-NEXT:      scf.for {{.*}} to %c1000000
func.func @never_splits_a_reduction(%x: tensor<3x1000000xf32>) -> tensor<3xf32> {
  %0 = ng.sum %x axes [1] : tensor<3x1000000xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
