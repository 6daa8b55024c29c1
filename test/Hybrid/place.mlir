// RUN: ng-opt %s --split-input-file --verify-diagnostics \
// RUN:   --ng-place="backends=opencl,cpu gpu-arch=opencl,f64=0" | FileCheck %s

// CHECK-LABEL: func.func @takes_the_first_that_supports_an_op(
// CHECK-NEXT:    ng.constant dense<1.000000e+00> : tensor<4xf32>
// CHECK-NEXT:    ng.add {{.*}} {ng.backend = "opencl"}
// CHECK-NEXT:    ng.convert {{.*}} {ng.backend = "cpu"}
// CHECK-NEXT:    ng.exp {{.*}} {ng.backend = "cpu"}
// CHECK-NEXT:    ng.tanh {{.*}} {ng.backend = "cpu"}
func.func @takes_the_first_that_supports_an_op(%x: tensor<4xf32>)
    -> (tensor<4xf64>, tensor<4xf32>) {
  %one = ng.constant dense<1.0> : tensor<4xf32>
  %0 = ng.add %x, %one : tensor<4xf32>
  %1 = ng.convert %0 : tensor<4xf32> -> tensor<4xf64>
  %2 = ng.exp %1 : tensor<4xf64>
  %pinned = ng.tanh %0 {ng.backend = "cpu"} : tensor<4xf32>
  return %2, %pinned : tensor<4xf64>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @keeps_a_branch_whole(
// CHECK-NEXT:    tensor.extract %{{.+}}[] : tensor<i1>
// CHECK-NOT:     ng.backend
// CHECK:         } {ng.backend = "cpu"}
func.func @keeps_a_branch_whole(%flag: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %condition = tensor.extract %flag[] : tensor<i1>
  %result = scf.if %condition -> tensor<4xf32> {
    %0 = ng.convert %x : tensor<4xf32> -> tensor<4xf64>
    %1 = ng.convert %0 : tensor<4xf64> -> tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %result : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @keeps_a_check_with_its_op(
// CHECK:         ng.check_size {{.*}} {ng.backend = "cpu"}
func.func @keeps_a_check_with_its_op(%x: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = tensor.dim %x, %c0 : tensor<?xf64>
  ng.check_size %size, %c4, "{} is not {}"
  %0 = ng.exp %x : tensor<?xf64>
  return %0 : tensor<?xf64>
}

// -----

func.func @pinned_where_it_cannot_run(%x: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @below {{'ng.exp' is pinned to "opencl", which does not support it}}
  %0 = ng.exp %x {ng.backend = "opencl"} : tensor<4xf64>
  return %0 : tensor<4xf64>
}

// -----

func.func @pinned_to_another(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{pinned to "cuda", which is not one of the back ends opencl, cpu}}
  %0 = ng.exp %x {ng.backend = "cuda"} : tensor<4xf32>
  return %0 : tensor<4xf32>
}
