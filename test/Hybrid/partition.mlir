// RUN: ng-opt %s --split-input-file --verify-diagnostics --ng-partition | FileCheck %s

// Starting with the first op's back end would take three stages.
// CHECK-LABEL: func.func @makes_the_fewest_stages(
// CHECK-SAME:      %[[X:[^:]+]]:
// CHECK-NEXT:    %[[B:.+]] = call @stage_0(%[[X]])
// CHECK-NEXT:    %[[A:.+]] = call @stage_1(%[[X]], %[[B]])
// CHECK-NEXT:    return %[[A]]
// CHECK:       func.func private @stage_0({{.*}}) -> tensor<4xf32> attributes {ng.backend = "b"}
// CHECK-NEXT:    ng.tanh %{{.+}} : tensor
// CHECK-NEXT:    ng.sin
// CHECK-NEXT:    return
// CHECK:       func.func private @stage_1({{.*}} attributes {ng.backend = "a"}
// CHECK-NEXT:    ng.exp
// CHECK-NEXT:    ng.add
func.func @makes_the_fewest_stages(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ng.exp %x {ng.backend = "a"} : tensor<4xf32>
  %1 = ng.tanh %x {ng.backend = "b"} : tensor<4xf32>
  %2 = ng.sin %1 {ng.backend = "b"} : tensor<4xf32>
  %3 = ng.add %0, %2 {ng.backend = "a"} : tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// One stage for both ops of "a" would have to run before and after that of "b".
// CHECK-LABEL: func.func @avoids_a_cycle(
// CHECK-NEXT:    %[[FIRST:.+]] = call @stage_0(
// CHECK-NEXT:    %[[SECOND:.+]] = call @stage_1(%[[FIRST]])
// CHECK-NEXT:    call @stage_2(%[[FIRST]], %[[SECOND]])
func.func @avoids_a_cycle(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ng.exp %x {ng.backend = "a"} : tensor<4xf32>
  %1 = ng.tanh %0 {ng.backend = "b"} : tensor<4xf32>
  %2 = ng.add %0, %1 {ng.backend = "a"} : tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @copies_constants(
// CHECK-NEXT:    %[[SUM:.+]] = call @stage_0(%[[X:[^)]+]])
// CHECK-NEXT:    %[[PRODUCT:.+]] = call @stage_1(%[[SUM]])
// CHECK-NEXT:    return %[[PRODUCT]], %[[X]]
// CHECK-COUNT-2: ng.constant
func.func @copies_constants(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %two = ng.constant dense<2.0> : tensor<4xf32>
  %0 = ng.add %x, %two {ng.backend = "a"} : tensor<4xf32>
  %1 = ng.multiply %0, %two {ng.backend = "b"} : tensor<4xf32>
  return %1, %x : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @passes_a_scalar_in_a_tensor(
// CHECK:       func.func private @stage_0({{.*}}) -> tensor<i64>
// CHECK:         scf.if
// CHECK:         tensor.from_elements
// CHECK:       func.func private @stage_1(
// CHECK:         %[[LOADED:.+]] = tensor.extract
// CHECK-NEXT:    %[[SIZE:.+]] = arith.index_cast %[[LOADED]]
// CHECK-NEXT:    ng.broadcast %{{.+}} [%[[SIZE]]]
func.func @passes_a_scalar_in_a_tensor(%flag: tensor<i1>, %x: tensor<f32>) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %condition = tensor.extract %flag[] : tensor<i1>
  %size = scf.if %condition -> index {
    scf.yield %c2 : index
  } else {
    scf.yield %c3 : index
  } {ng.backend = "a"}
  %0 = ng.broadcast %x [%size] axes [0] {ng.backend = "b"} : tensor<f32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @unplaced(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has no back end; run ng-place first}}
  %0 = ng.exp %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
