// The end-to-end suite checks the values of each expansion. This checks their form.
// RUN: ng-opt %s --ng-decompose --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: ng-opt %s --ng-decompose=keep=ng.clamp | FileCheck %s --check-prefix=KEEP

// CHECK-LABEL: func.func @keeps_the_node_name(
// CHECK-NEXT:    %[[GATE:.+]] = ng.sigmoid %arg0 : tensor<?xf32> loc("act")
// CHECK-NEXT:    ng.multiply %arg0, %[[GATE]] : tensor<?xf32> loc("act")
func.func @keeps_the_node_name(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = ng.silu %x : tensor<?xf32> loc("act")
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @narrow_floats_round_once(
// CHECK-NEXT:    ng.convert %arg0 : tensor<4xf16> -> tensor<4xf32>
// CHECK-NEXT:    ng.sigmoid {{.+}} : tensor<4xf32>
// CHECK-NEXT:    %[[WIDE:.+]] = ng.multiply {{.+}} : tensor<4xf32>
// CHECK-NEXT:    ng.convert %[[WIDE]] : tensor<4xf32> -> tensor<4xf16>
func.func @narrow_floats_round_once(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = ng.silu %x : tensor<4xf16>
  return %0 : tensor<4xf16>
}

// CHECK-LABEL: func.func @nested_composites(
// CHECK-NOT:     ng.clamp
// CHECK:         ng.maximum
// CHECK:         ng.minimum
// KEEP-LABEL:  func.func @nested_composites(
// KEEP-NOT:      ng.hard_swish
// KEEP:          ng.clamp
func.func @nested_composites(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ng.hard_swish %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @softmax_subtracts_the_maximum(
// CHECK:         %[[MAX:.+]] = ng.max %arg0 axes [1]
// CHECK:         %[[ROWS:.+]] = ng.broadcast %[[MAX]] [%{{.+}}, 3] axes [1]
// CHECK:         %[[SHIFTED:.+]] = ng.subtract %arg0, %[[ROWS]]
// CHECK:         ng.exp %[[SHIFTED]]
func.func @softmax_subtracts_the_maximum(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = ng.softmax %x axes [1] : tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func.func @lstm_projects_its_input_before_the_loop(
// CHECK:         ng.dot %arg0, %arg2
// CHECK:         scf.for
// CHECK:           ng.dot %{{.+}}, %arg2
// CHECK-NOT:       ng.dot
// CHECK:           scf.yield
func.func @lstm_projects_its_input_before_the_loop(
    %x: tensor<?x2x3xf32>, %state: tensor<2x3xf32>, %w: tensor<3x12xf32>, %b: tensor<12xf32>) {
  %0:3 = ng.lstm %x, %state, %state, %w, %w, %b
      : (tensor<?x2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x12xf32>, tensor<3x12xf32>,
         tensor<12xf32>) -> (tensor<?x2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
  return
}

// CHECK-LABEL: func.func @inside_a_region(
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      scf.yield %arg1
func.func @inside_a_region(%condition: i1, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = scf.if %condition -> tensor<4xf32> {
    %1 = ng.stop_gradient %x : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @unknown_rank_waits(
// CHECK-NEXT:    ng.softmax
func.func @unknown_rank_waits(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = ng.softmax %x axes [0] : tensor<*xf32>
  return %0 : tensor<*xf32>
}
