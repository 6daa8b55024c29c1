// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops=cpu=znver5 \
// RUN:   | FileCheck %s -DVECTOR='vector<16xf32>'
// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops=cpu=x86-64-v3 \
// RUN:   | FileCheck %s -DVECTOR='vector<8xf32>'
// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops=cpu=neoverse-n1 \
// RUN:   | FileCheck %s -DVECTOR='vector<4xf32>'

// CHECK-LABEL: func.func @product_with_an_epilogue(
// CHECK-SAME:      %{{.+}}: memref<?xf32>, %{{.+}}: memref<?xf32>, %[[Y:[^:]+]]: memref<?xf32>)
// CHECK-NOT:     memref.alloc
// CHECK:         scf.forall
// CHECK:           scf.for {{.*}} iter_args{{.*}} -> ([[VECTOR]]
// CHECK:             math.fma {{.*}} : [[VECTOR]]
// CHECK:           math.tanh {{.*}} : [[VECTOR]]
// CHECK:           vector.{{(masked)?}}store {{.*}}%[[Y]][
// CHECK-NOT:     {{linalg|ng_gen.contraction}}
func.func @product_with_an_epilogue(%x: tensor<24x70xf32>, %panels: tensor<1x2x70x16xf32>) -> tensor<24x32xf32> {
  %init = tensor.empty() : tensor<24x32xf32>
  %0 = ng_gen.contraction %x, %panels, %init {batch = 0, sizes = array<i64>, window = #ng.window<>}
      : (tensor<24x70xf32>, tensor<1x2x70x16xf32>, tensor<24x32xf32>) -> tensor<24x32xf32>
  %1 = ng.tanh %0 : tensor<24x32xf32>
  return %1 : tensor<24x32xf32>
}
