// RUN: ng-opt %s --ng-optimize --ng-unfuse | FileCheck %s
// RUN: ng-run %s --check

!state = tensor<2x8xf32>
!gates = tensor<2x32xf32>
!stored = tensor<32x8xf32>
!weights = tensor<8x32xf32>

// Constant folding comes first, but neither copies the weights for each step nor takes the first
// step's product away.
// CHECK-LABEL: func.func @frozen_weights_and_first_state(
// CHECK-NOT:     ng.dot
// CHECK:         ng.lstm {{.+}} : (tensor<2x2x8xf32>
// CHECK-NOT:     ng.dot
// CHECK-NOT:     ng.lstm
func.func @frozen_weights_and_first_state(%x1: !state, %x2: !state) -> !state {
  %w = ng.constant dense<[
    [-0.7, 0.6, 0.5, -0.4, -0.0, -0.1, 0.3, 0.5], [-0.7, -0.8, 0.6, -0.1, 0.5, -0.9, -0.1, 0.4],
    [-0.5, 0.8, 0.7, -0.8, -0.9, 0.1, 0.8, -0.2], [-0.5, -0.1, -0.8, -0.5, -0.1, -0.0, -0.5, -0.5],
    [-0.5, -0.1, -0.4, -0.9, 0.6, 0.1, 0.3, -0.6], [0.9, 0.6, -0.7, -0.3, 0.4, 0.4, 0.8, -0.1],
    [0.6, 0.3, -0.4, 0.2, 0.7, 0.6, 0.0, 0.2], [-0.8, -0.5, 0.5, -0.2, -0.6, 0.1, 0.4, 0.3],
    [-0.2, -0.1, 0.0, 0.5, 0.0, -0.2, -0.0, -0.8], [-0.8, 0.4, 0.9, 0.2, -0.2, -0.6, 0.0, 0.9],
    [0.5, 0.1, 0.6, -0.5, 0.0, 0.8, 0.1, -0.1], [-0.4, 0.1, 0.8, -0.9, 0.5, 0.6, 0.7, 0.4],
    [0.6, 0.0, 0.1, -0.1, -0.8, 0.7, 0.1, -0.5], [0.0, -0.0, -0.3, -0.3, 0.1, 0.2, 0.2, -0.1],
    [-0.8, -0.5, -0.6, 0.2, 0.6, 0.5, 0.5, 0.6], [-0.4, 0.6, 0.3, -0.8, -0.9, -0.9, 0.5, -0.5],
    [-0.7, 0.2, -0.3, -0.8, -0.6, 0.0, -0.6, -0.4], [0.4, -0.1, -0.3, -0.0, -0.9, -0.2, -0.1, -0.6],
    [-0.7, 0.7, 0.0, -0.5, 0.2, 0.6, -0.9, -0.9], [-0.6, 0.4, -0.6, 0.4, 0.3, 0.1, -0.5, 0.9],
    [0.5, 0.0, -0.5, 0.3, -0.2, 0.1, -0.3, 0.2], [-0.8, -0.4, 0.8, 0.7, -0.3, 0.6, -0.3, 0.8],
    [0.4, -0.2, -0.4, -0.9, 0.7, -0.8, 0.6, 0.8], [0.1, -0.6, 0.7, 0.9, 0.4, 0.0, -0.2, -0.3],
    [-0.5, 0.3, -0.1, -0.6, -0.7, 0.3, -0.4, -0.0], [-0.3, 0.7, 0.7, -0.9, -0.5, -0.3, 0.9, 0.5],
    [-0.3, -0.5, 0.3, 0.6, 0.8, -0.3, 0.7, 0.3], [-0.0, 0.9, -0.5, 0.4, -0.7, -0.6, 0.7, -0.5],
    [0.5, 0.2, 0.6, -0.2, -0.3, -0.4, 0.7, 0.2], [0.8, 0.7, -0.7, 0.1, -0.7, -0.8, -0.8, 0.7],
    [0.5, 0.6, -0.3, 0.2, 0.5, -0.2, 0.1, -0.5], [-0.8, -0.4, 0.7, 0.1, 0.8, -0.1, -0.4, 0.5]]> : !stored
  %u = ng.reverse %w axes [0] : !stored
  %h0 = ng.constant dense<0.5> : !state
  %c0 = ng.constant dense<0.0> : !state
  %wx1 = ng.transpose %w [1, 0] : !stored -> !weights
  %wh1 = ng.transpose %u [1, 0] : !stored -> !weights
  %xw1 = ng.dot %x1, %wx1 : (!state, !weights) -> !gates
  %hw1 = ng.dot %h0, %wh1 : (!state, !weights) -> !gates
  %gates1 = ng.add %xw1, %hw1 : !gates
  %i_in1 = ng.slice %gates1 offsets [0, 0] sizes [2, 8] strides [1, 1] : !gates -> !state
  %i1 = ng.sigmoid %i_in1 : !state
  %f_in1 = ng.slice %gates1 offsets [0, 8] sizes [2, 8] strides [1, 1] : !gates -> !state
  %f1 = ng.sigmoid %f_in1 : !state
  %g_in1 = ng.slice %gates1 offsets [0, 16] sizes [2, 8] strides [1, 1] : !gates -> !state
  %g1 = ng.tanh %g_in1 : !state
  %o_in1 = ng.slice %gates1 offsets [0, 24] sizes [2, 8] strides [1, 1] : !gates -> !state
  %o1 = ng.sigmoid %o_in1 : !state
  %kept1 = ng.multiply %f1, %c0 : !state
  %added1 = ng.multiply %i1, %g1 : !state
  %c1 = ng.add %kept1, %added1 : !state
  %curve1 = ng.tanh %c1 : !state
  %h1 = ng.multiply %o1, %curve1 : !state
  %wx2 = ng.transpose %w [1, 0] : !stored -> !weights
  %wh2 = ng.transpose %u [1, 0] : !stored -> !weights
  %xw2 = ng.dot %x2, %wx2 : (!state, !weights) -> !gates
  %hw2 = ng.dot %h1, %wh2 : (!state, !weights) -> !gates
  %gates2 = ng.add %xw2, %hw2 : !gates
  %i_in2 = ng.slice %gates2 offsets [0, 0] sizes [2, 8] strides [1, 1] : !gates -> !state
  %i2 = ng.sigmoid %i_in2 : !state
  %f_in2 = ng.slice %gates2 offsets [0, 8] sizes [2, 8] strides [1, 1] : !gates -> !state
  %f2 = ng.sigmoid %f_in2 : !state
  %g_in2 = ng.slice %gates2 offsets [0, 16] sizes [2, 8] strides [1, 1] : !gates -> !state
  %g2 = ng.tanh %g_in2 : !state
  %o_in2 = ng.slice %gates2 offsets [0, 24] sizes [2, 8] strides [1, 1] : !gates -> !state
  %o2 = ng.sigmoid %o_in2 : !state
  %kept2 = ng.multiply %f2, %c1 : !state
  %added2 = ng.multiply %i2, %g2 : !state
  %c2 = ng.add %kept2, %added2 : !state
  %curve2 = ng.tanh %c2 : !state
  %h2 = ng.multiply %o2, %curve2 : !state
  return %h2 : !state
}
