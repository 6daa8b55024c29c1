// RUN: ng-opt %s --ng-raise-lstm | FileCheck %s
// RUN: %python %S/check_values.py %s --ng-raise-lstm

!state = tensor<2x3xf32>
!step = tensor<1x2x3xf32>
!sequence = tensor<2x2x3xf32>
!gates = tensor<2x12xf32>
!weights = tensor<3x12xf32>
!bias = tensor<12xf32>

// CHECK-LABEL: func.func @cell(
// CHECK:         %[[X:.+]] = ng.reshape %arg0 [1, 2, 3]
// CHECK-NEXT:    %[[LSTM:.+]], %[[STATES:.+]]:2 = ng.lstm %[[X]], %arg1, %arg2, %arg3, %arg4, %arg5
// CHECK-NEXT:    %[[H:.+]] = ng.reshape %[[LSTM]]
// CHECK-NEXT:    return %[[H]], %[[STATES]]#1
func.func @cell(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %b: !bias)
    -> (!state, !state) {
  %biases = ng.broadcast %b [2, 12] axes [0] : !bias -> !gates
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %gates1 = ng.add %sum1, %biases : !gates
  %i_in1 = ng.slice %gates1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %gates1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %gates1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %gates1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  return %h1, %c1 : !state, !state
}

// CHECK-LABEL: func.func @gates_in_another_order(
// CHECK:         ng.slice %arg3 offsets [0, 0]
// CHECK-NEXT:    ng.slice %arg3 offsets [0, 6]
// CHECK-NEXT:    ng.slice %arg3 offsets [0, 3]
// CHECK-NEXT:    ng.slice %arg3 offsets [0, 9]
// CHECK:         ng.lstm
func.func @gates_in_another_order(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %b: !bias) -> !state {
  %biases = ng.broadcast %b [2, 12] axes [0] : !bias -> !gates
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %gates1 = ng.add %sum1, %biases : !gates
  %i_in1 = ng.slice %gates1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %gates1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %gates1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %gates1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  return %h1 : !state
}

// CHECK-LABEL: func.func @gates_are_not_the_quarters(
// CHECK-NOT:     ng.lstm
func.func @gates_are_not_the_quarters(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights) -> !state {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 5] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  return %h1 : !state
}

// CHECK-LABEL: func.func @gate_is_shared(
// CHECK-NOT:     ng.lstm
func.func @gate_is_shared(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights) -> (!state, !state) {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  return %h1, %f1 : !state, !state
}

// CHECK-LABEL: func.func @bias_varies_over_the_batch(
// CHECK-NOT:     ng.lstm
func.func @bias_varies_over_the_batch(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %biases: !gates) -> !state {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %gates1 = ng.add %sum1, %biases : !gates
  %i_in1 = ng.slice %gates1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %gates1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %gates1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %gates1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  return %h1 : !state
}

// CHECK-LABEL: func.func @steps_in_reverse(
// CHECK:         ng.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %{{.+}} reverse
// CHECK-NOT:     ng.dot
// CHECK-NOT:     ng.lstm
func.func @steps_in_reverse(
    %xs: !sequence, %h: !state, %c: !state, %wx: !weights, %wh: !weights)
    -> (!state, !state, !state) {
  %step1 = ng.slice %xs offsets [1, 0, 0] sizes [1, 2, 3] strides [1, 1, 1] : !sequence -> !step
  %x1 = ng.reshape %step1 [2, 3] : !step -> !state
  %xw1 = ng.dot %x1, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %hw1, %xw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %step2 = ng.slice %xs offsets [0, 0, 0] sizes [1, 2, 3] strides [1, 1, 1] : !sequence -> !step
  %x2 = ng.reshape %step2 [2, 3] : !step -> !state
  %xw2 = ng.dot %x2, %wx : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %wh : (!state, !weights) -> !gates
  %sum2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %sum2 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %sum2 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %sum2 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %sum2 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  return %h1, %h2, %c2 : !state, !state, !state
}

// CHECK-LABEL: func.func @weights_differ(
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
func.func @weights_differ(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %other: !weights) -> !state {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %xw2 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %other : (!state, !weights) -> !gates
  %sum2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %sum2 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %sum2 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %sum2 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %sum2 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  return %h2 : !state
}

// CHECK-LABEL: func.func @input_depends_on_an_earlier_step(
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
func.func @input_depends_on_an_earlier_step(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights) -> !state {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %x2 = ng.abs %h1 : !state
  %xw2 = ng.dot %x2, %wx : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %wh : (!state, !weights) -> !gates
  %sum2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %sum2 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %sum2 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %sum2 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %sum2 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  return %h2 : !state
}

// CHECK-LABEL: func.func @early_cell_state_is_shared(
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
// CHECK:         ng.lstm {{.+}} : (tensor<1x2x3xf32>
func.func @early_cell_state_is_shared(
    %x: !state, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %z: !state)
    -> (!state, !state) {
  %xw1 = ng.dot %x, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %xw2 = ng.dot %z, %wx : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %wh : (!state, !weights) -> !gates
  %sum2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %sum2 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %sum2 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %sum2 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %sum2 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  return %h2, %c1 : !state, !state
}

// CHECK-LABEL: func.func @two_layers(
// CHECK:         ng.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %{{.+}}, %arg2, %arg1, %arg5, %arg6,
// CHECK-NOT:     ng.dot
// CHECK-NOT:     ng.lstm
func.func @two_layers(
    %xs: !sequence, %h: !state, %c: !state, %wx: !weights, %wh: !weights, %ux: !weights,
    %uh: !weights) -> (!state, !state, !state, !state, !state) {
  %step1 = ng.slice %xs offsets [0, 0, 0] sizes [1, 2, 3] strides [1, 1, 1] : !sequence -> !step
  %x1 = ng.reshape %step1 [2, 3] : !step -> !state
  %xw1 = ng.dot %x1, %wx : (!state, !weights) -> !gates
  %hw1 = ng.dot %h, %wh : (!state, !weights) -> !gates
  %sum1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %sum1 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %sum1 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %sum1 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %sum1 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %xw1_up = ng.dot %h1, %ux : (!state, !weights) -> !gates
  %hw1_up = ng.dot %c, %uh : (!state, !weights) -> !gates
  %sum1_up = ng.add %xw1_up, %hw1_up : !gates
  %i_in1_up = ng.slice %sum1_up offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i1_up = ng.sigmoid %i_in1_up : !state
  %f_in1_up = ng.slice %sum1_up offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f1_up = ng.sigmoid %f_in1_up : !state
  %g_in1_up = ng.slice %sum1_up offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g1_up = ng.tanh %g_in1_up : !state
  %o_in1_up = ng.slice %sum1_up offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o1_up = ng.sigmoid %o_in1_up : !state
  %kept1_up = ng.multiply %f1_up, %h : !state
  %added1_up = ng.multiply %i1_up, %g1_up : !state
  %c1_up = ng.add %kept1_up, %added1_up : !state
  %curve1_up = ng.tanh %c1_up : !state
  %h1_up = ng.multiply %o1_up, %curve1_up : !state
  %step2 = ng.slice %xs offsets [1, 0, 0] sizes [1, 2, 3] strides [1, 1, 1] : !sequence -> !step
  %x2 = ng.reshape %step2 [2, 3] : !step -> !state
  %xw2 = ng.dot %x2, %wx : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %wh : (!state, !weights) -> !gates
  %sum2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %sum2 offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %sum2 offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %sum2 offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %sum2 offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  %xw2_up = ng.dot %h2, %ux : (!state, !weights) -> !gates
  %hw2_up = ng.dot %h1_up, %uh : (!state, !weights) -> !gates
  %sum2_up = ng.add %xw2_up, %hw2_up : !gates
  %i_in2_up = ng.slice %sum2_up offsets [0, 0] sizes [2, 3] strides [1, 1] : !gates -> !state
  %i2_up = ng.sigmoid %i_in2_up : !state
  %f_in2_up = ng.slice %sum2_up offsets [0, 3] sizes [2, 3] strides [1, 1] : !gates -> !state
  %f2_up = ng.sigmoid %f_in2_up : !state
  %g_in2_up = ng.slice %sum2_up offsets [0, 6] sizes [2, 3] strides [1, 1] : !gates -> !state
  %g2_up = ng.tanh %g_in2_up : !state
  %o_in2_up = ng.slice %sum2_up offsets [0, 9] sizes [2, 3] strides [1, 1] : !gates -> !state
  %o2_up = ng.sigmoid %o_in2_up : !state
  %kept2_up = ng.multiply %f2_up, %c1_up : !state
  %added2_up = ng.multiply %i2_up, %g2_up : !state
  %c2_up = ng.add %kept2_up, %added2_up : !state
  %curve2_up = ng.tanh %c2_up : !state
  %h2_up = ng.multiply %o2_up, %curve2_up : !state
  return %h1_up, %h2_up, %h2, %c2, %c2_up : !state, !state, !state, !state, !state
}

// CHECK-LABEL: func.func @layers_run_in_opposite_directions(
// CHECK-COUNT-2: ng.lstm
func.func @layers_run_in_opposite_directions(
    %xs: !sequence, %h: !state, %w: !weights, %b: !bias) -> (!sequence) {
  %lower:3 = ng.lstm %xs, %h, %h, %w, %w, %b
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  %upper:3 = ng.lstm %lower#0, %h, %h, %w, %w, %b reverse
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  return %upper#0 : !sequence
}

// CHECK-LABEL: func.func @upper_layer_starts_from_a_last_state(
// CHECK-COUNT-2: ng.lstm
func.func @upper_layer_starts_from_a_last_state(
    %xs: !sequence, %h: !state, %w: !weights, %b: !bias) -> (!sequence) {
  %lower:3 = ng.lstm %xs, %h, %h, %w, %w, %b
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  %upper:3 = ng.lstm %lower#0, %lower#1, %h, %w, %w, %b
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  return %upper#0 : !sequence
}

// CHECK-LABEL: func.func @lower_sequence_is_shared(
// CHECK-COUNT-2: ng.lstm
func.func @lower_sequence_is_shared(
    %xs: !sequence, %h: !state, %w: !weights, %b: !bias) -> (!sequence, !sequence) {
  %lower:3 = ng.lstm %xs, %h, %h, %w, %w, %b
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  %upper:3 = ng.lstm %lower#0, %h, %h, %w, %w, %b
      : (!sequence, !state, !state, !weights, !weights, !bias) -> (!sequence, !state, !state)
  return %upper#0, %lower#0 : !sequence, !sequence
}

!unit = tensor<1x1xf32>
!row = tensor<1x4xf32>

// With one hidden unit, the weights and the bias have the same shape.
// CHECK-LABEL: func.func @weights_and_bias_change_places(
// CHECK-COUNT-2: ng.lstm {{.+}} : (tensor<1x1x1xf32>
func.func @weights_and_bias_change_places(
    %x: !unit, %h0: !unit, %c0: !unit, %wx: !row, %a: !row, %b: !row) -> !unit {
  %xw1 = ng.dot %x, %wx : (!unit, !row) -> !row
  %hw1 = ng.dot %h0, %a : (!unit, !row) -> !row
  %sum1 = ng.add %xw1, %hw1 : !row
  %gates1 = ng.add %sum1, %b : !row
  %i_in1 = ng.slice %gates1 offsets [0, 0] sizes [1, 1] strides [1, 1] : !row -> !unit
  %i1 = ng.sigmoid %i_in1 : !unit
  %f_in1 = ng.slice %gates1 offsets [0, 1] sizes [1, 1] strides [1, 1] : !row -> !unit
  %f1 = ng.sigmoid %f_in1 : !unit
  %g_in1 = ng.slice %gates1 offsets [0, 2] sizes [1, 1] strides [1, 1] : !row -> !unit
  %g1 = ng.tanh %g_in1 : !unit
  %o_in1 = ng.slice %gates1 offsets [0, 3] sizes [1, 1] strides [1, 1] : !row -> !unit
  %o1 = ng.sigmoid %o_in1 : !unit
  %kept1 = ng.multiply %f1, %c0 : !unit
  %added1 = ng.multiply %i1, %g1 : !unit
  %c1 = ng.add %kept1, %added1 : !unit
  %curve1 = ng.tanh %c1 : !unit
  %h1 = ng.multiply %o1, %curve1 : !unit
  %xw2 = ng.dot %x, %wx : (!unit, !row) -> !row
  %hw2 = ng.dot %h1, %b : (!unit, !row) -> !row
  %sum2 = ng.add %xw2, %hw2 : !row
  %gates2 = ng.add %sum2, %a : !row
  %i_in2 = ng.slice %gates2 offsets [0, 0] sizes [1, 1] strides [1, 1] : !row -> !unit
  %i2 = ng.sigmoid %i_in2 : !unit
  %f_in2 = ng.slice %gates2 offsets [0, 1] sizes [1, 1] strides [1, 1] : !row -> !unit
  %f2 = ng.sigmoid %f_in2 : !unit
  %g_in2 = ng.slice %gates2 offsets [0, 2] sizes [1, 1] strides [1, 1] : !row -> !unit
  %g2 = ng.tanh %g_in2 : !unit
  %o_in2 = ng.slice %gates2 offsets [0, 3] sizes [1, 1] strides [1, 1] : !row -> !unit
  %o2 = ng.sigmoid %o_in2 : !unit
  %kept2 = ng.multiply %f2, %c1 : !unit
  %added2 = ng.multiply %i2, %g2 : !unit
  %c2 = ng.add %kept2, %added2 : !unit
  %curve2 = ng.tanh %c2 : !unit
  %h2 = ng.multiply %o2, %curve2 : !unit
  return %h2 : !unit
}
