// RUN: ng-opt %s --ng-check-sizes --cse | FileCheck %s

// CHECK-LABEL: func.func @checks_unrelated_sizes_once(
// CHECK:         %[[A:.+]] = tensor.dim %arg0
// CHECK:         %[[B:.+]] = tensor.dim %arg1
// CHECK:         ng.check_size %[[A]], %[[B]], "axis 0 of operand 1 must have size {}, but has size {}"
// CHECK-NOT:     ng.check_size
func.func @checks_unrelated_sizes_once(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = ng.add %a, %b : tensor<?xf32>
  %product = ng.multiply %sum, %b : tensor<?xf32>
  return %product : tensor<?xf32>
}

// CHECK-LABEL: func.func @proves_named_sizes_and_products(
// CHECK-NOT:     ng.check_size
func.func @proves_named_sizes_and_products(%a: tensor<?x?x6xf32> {ng.dims = ["b", "s", ""]},
                                           %b: tensor<?x?xf32> {ng.dims = ["s", "b"]}) -> tensor<?x2x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = tensor.dim %b, %c0 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %rows = arith.muli %s, %n : index
  %y = ng.reshape %a [%rows, 2, 3] : tensor<?x?x6xf32> -> tensor<?x2x3xf32>
  return %y : tensor<?x2x3xf32>
}

// CHECK-LABEL: func.func @checks_both_ends_of_a_slice(
// CHECK:         ng.check_size {{.*}} at_most %arg1, "offsets must be at least
// CHECK:         ng.check_size {{.*}} at_most {{.*}} "the slice ends at {} on axis 0, which has size {}"
func.func @checks_both_ends_of_a_slice(%x: tensor<8xf32>, %start: index) -> tensor<2xf32> {
  %y = ng.slice %x offsets [%start] sizes [2] strides [3] : tensor<8xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: func.func @checks_what_a_loop_carries(
// CHECK:         ng.concat
// CHECK:         ng.check_size {{.*}} "a loop must keep its tensors' shapes
func.func @checks_what_a_loop_carries(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%v = %x) -> tensor<?xf32> {
    %twice = ng.concat %v, %v axis 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %twice : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
