// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops --cse | FileCheck %s
// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops --cse --ng-coalesce-loops \
// RUN:   | FileCheck %s --check-prefix=MERGED

// CHECK-LABEL: func.func @hoists_a_row_sum(
// CHECK-SAME:      %[[X:.+]]: memref<?xf32>, %[[ROWS:.+]]: index, %[[Y:.+]]: memref<?xf32>)
// CHECK:         scf.for %{{.+}} to %[[ROWS]]
// CHECK-NEXT:      %[[SUM:.+]] = scf.for {{.*}} iter_args
// CHECK:           scf.for
// CHECK:             arith.divf %{{.+}}, %[[SUM]]
// CHECK:             memref.store %{{.+}}, %[[Y]]
func.func @hoists_a_row_sum(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x8xf32>
  %0 = ng.sum %x axes [1] : tensor<?x8xf32> -> tensor<?xf32>
  %1 = ng.broadcast %0 [%n, 8] axes [1] : tensor<?xf32> -> tensor<?x8xf32>
  %2 = ng.divide %x, %1 : tensor<?x8xf32>
  return %2 : tensor<?x8xf32>
}

// MERGED-LABEL: func.func @merges_all_but_the_bias_axis(
// MERGED:         scf.for %{{.+}} to %c3 step
// MERGED-NEXT:      memref.load
// MERGED-NEXT:      scf.for %{{.+}} to %c35 step
// MERGED-NOT:         scf.for
func.func @merges_all_but_the_bias_axis(%x: tensor<3x5x7xf32>, %b: tensor<3xf32>) -> tensor<3x5x7xf32> {
  %0 = ng.broadcast %b [3, 5, 7] axes [1, 2] : tensor<3xf32> -> tensor<3x5x7xf32>
  %1 = ng.add %x, %0 : tensor<3x5x7xf32>
  return %1 : tensor<3x5x7xf32>
}

// MERGED-LABEL: func.func @keeps_the_loops_of_a_transpose(
// MERGED:         scf.for %{{.+}} to %c7 step
// MERGED-NEXT:      scf.for %{{.+}} to %c5 step
func.func @keeps_the_loops_of_a_transpose(%x: tensor<5x7xf32>) -> tensor<7x5xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<5x7xf32> -> tensor<7x5xf32>
  return %0 : tensor<7x5xf32>
}
