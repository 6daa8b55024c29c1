// RUN: ng-opt %s --ng-raise-activations | FileCheck %s
// RUN: %python %S/check_values.py %s --ng-raise-activations

!t = tensor<5x7xf32>
!row = tensor<3xf32>
!i = tensor<5x7xi32>
!mask = tensor<5x7xi1>

// CHECK-LABEL: func.func @relu(
// CHECK-NEXT:    ng.relu %arg0
// CHECK-NEXT:    return
func.func @relu(%x: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %y = ng.maximum %x, %zero : !t
  return %y : !t
}

// CHECK-LABEL: func.func @relu_of_integers(
// CHECK-NEXT:    ng.relu %arg0
// CHECK-NEXT:    return
func.func @relu_of_integers(%x: !i) -> !i {
  %zero = ng.constant dense<0> : !i
  %y = ng.maximum %zero, %x : !i
  return %y : !i
}

// CHECK-LABEL: func.func @zero_first_passes_nan(
// CHECK-NOT:     ng.relu
func.func @zero_first_passes_nan(%x: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %y = ng.maximum %zero, %x : !t
  return %y : !t
}

// CHECK-LABEL: func.func @floor_is_not_all_zero(
// CHECK-NOT:     ng.relu
func.func @floor_is_not_all_zero(%x: !row) -> !row {
  %floor = ng.constant dense<[0.0,1.0,0.0]> : !row
  %y = ng.maximum %x, %floor : !row
  return %y : !row
}

// CHECK-LABEL: func.func @selected_relu(
// CHECK-NEXT:    ng.relu %arg0
// CHECK-NEXT:    return
func.func @selected_relu(%x: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %positive = ng.greater %x, %zero : (!t, !t) -> !mask
  %y = ng.select %positive, %x, %zero : !mask, !t
  return %y : !t
}

// CHECK-LABEL: func.func @relu_backprop(
// CHECK-NEXT:    ng.relu_backprop %arg0, %arg1
// CHECK-NEXT:    return
func.func @relu_backprop(%x: !t, %d: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %positive = ng.greater %x, %zero : (!t, !t) -> !mask
  %y = ng.select %positive, %d, %zero : !mask, !t
  return %y : !t
}

// CHECK-LABEL: func.func @backprop_of_the_wrong_side(
// CHECK-NOT:     ng.relu
func.func @backprop_of_the_wrong_side(%x: !t, %d: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %negative = ng.less %x, %zero : (!t, !t) -> !mask
  %y = ng.select %negative, %d, %zero : !mask, !t
  return %y : !t
}

// CHECK-LABEL: func.func @bounded_relu(
// CHECK-NEXT:    ng.clamp %arg0{{ ?}}[0.000000e+00, 5.000000e-01]
// CHECK-NEXT:    return
func.func @bounded_relu(%x: !t) -> !t {
  %high = ng.constant dense<0.5> : !t
  %r = ng.relu %x : !t
  %y = ng.minimum %r, %high : !t
  return %y : !t
}

// CHECK-LABEL: func.func @bound_is_not_uniform(
// CHECK-NOT:     ng.clamp
func.func @bound_is_not_uniform(%x: !row) -> !row {
  %high = ng.constant dense<[0.5,0.5,0.25]> : !row
  %r = ng.relu %x : !row
  %y = ng.minimum %r, %high : !row
  return %y : !row
}

// CHECK-LABEL: func.func @bounded_relu_is_shared(
// CHECK-NOT:     ng.clamp
func.func @bounded_relu_is_shared(%x: !t) -> (!t, !t) {
  %high = ng.constant dense<0.5> : !t
  %r = ng.relu %x : !t
  %y = ng.minimum %r, %high : !t
  return %y, %r : !t, !t
}

// CHECK-LABEL: func.func @leaky_relu(
// CHECK-NEXT:    ng.leaky_relu %arg0 alpha 2.500000e-01
// CHECK-NEXT:    return
func.func @leaky_relu(%x: !t) -> !t {
  %slope = ng.constant dense<0.25> : !t
  %scaled = ng.multiply %x, %slope : !t
  %y = ng.maximum %x, %scaled : !t
  return %y : !t
}

// CHECK-LABEL: func.func @slope_is_above_one(
// CHECK-NOT:     ng.leaky_relu
func.func @slope_is_above_one(%x: !t) -> !t {
  %slope = ng.constant dense<2.0> : !t
  %scaled = ng.multiply %x, %slope : !t
  %y = ng.maximum %x, %scaled : !t
  return %y : !t
}

// CHECK-LABEL: func.func @slope_is_negative(
// CHECK-NOT:     ng.leaky_relu
func.func @slope_is_negative(%x: !t) -> !t {
  %slope = ng.constant dense<-0.5> : !t
  %scaled = ng.multiply %x, %slope : !t
  %y = ng.maximum %x, %scaled : !t
  return %y : !t
}

// CHECK-LABEL: func.func @slope_is_zero(
// CHECK-NOT:     ng.leaky_relu
func.func @slope_is_zero(%x: !t) -> !t {
  %slope = ng.constant dense<0.0> : !t
  %scaled = ng.multiply %x, %slope : !t
  %y = ng.maximum %x, %scaled : !t
  return %y : !t
}

// CHECK-LABEL: func.func @slope_is_not_uniform(
// CHECK-NOT:     ng.leaky_relu
func.func @slope_is_not_uniform(%x: !row) -> !row {
  %slope = ng.constant dense<[0.5,0.5,0.25]> : !row
  %scaled = ng.multiply %x, %slope : !row
  %y = ng.maximum %x, %scaled : !row
  return %y : !row
}

// CHECK-LABEL: func.func @selected_leaky_relu(
// CHECK-NEXT:    ng.leaky_relu %arg0 alpha 2.000000e+00
// CHECK-NEXT:    return
func.func @selected_leaky_relu(%x: !t) -> !t {
  %slope = ng.constant dense<2.0> : !t
  %scaled = ng.multiply %x, %slope : !t
  %zero = ng.constant dense<0.0> : !t
  %negative = ng.less %x, %zero : (!t, !t) -> !mask
  %y = ng.select %negative, %scaled, %x : !mask, !t
  return %y : !t
}

// CHECK-LABEL: func.func @slope_on_the_positive_side(
// CHECK-NOT:     ng.leaky_relu
func.func @slope_on_the_positive_side(%x: !t) -> !t {
  %slope = ng.constant dense<2.0> : !t
  %scaled = ng.multiply %x, %slope : !t
  %zero = ng.constant dense<0.0> : !t
  %negative = ng.less %x, %zero : (!t, !t) -> !mask
  %y = ng.select %negative, %x, %scaled : !mask, !t
  return %y : !t
}

// CHECK-LABEL: func.func @sigmoid(
// CHECK-NEXT:    ng.sigmoid %arg0
// CHECK-NEXT:    return
func.func @sigmoid(%x: !t) -> !t {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.divide %one, %sum : !t
  return %s : !t
}

// CHECK-LABEL: func.func @sigmoid_constant_is_not_one(
// CHECK-NOT:     ng.sigmoid
func.func @sigmoid_constant_is_not_one(%x: !t) -> !t {
  %two = ng.constant dense<2.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %two, %e : !t
  %s = ng.divide %two, %sum : !t
  return %s : !t
}

// CHECK-LABEL: func.func @sigmoid_of_integers(
// CHECK-NOT:     ng.sigmoid
func.func @sigmoid_of_integers(%x: !i) -> !i {
  %one = ng.constant dense<1> : !i
  %minus = ng.negative %x : !i
  %e = ng.exp %minus : !i
  %sum = ng.add %one, %e : !i
  %s = ng.divide %one, %sum : !i
  return %s : !i
}

// CHECK-LABEL: func.func @sigmoid_exponential_is_shared(
// CHECK-NOT:     ng.sigmoid
func.func @sigmoid_exponential_is_shared(%x: !t) -> (!t, !t) {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.divide %one, %sum : !t
  return %s, %e : !t, !t
}

// CHECK-LABEL: func.func @sigmoid_backprop_by_the_chain_rule(
// CHECK-NEXT:    ng.sigmoid %arg0
// CHECK-NEXT:    ng.sigmoid_backprop %arg0, %arg1
// CHECK-NEXT:    return
func.func @sigmoid_backprop_by_the_chain_rule(%x: !t, %d: !t) -> (!t, !t) {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.divide %one, %sum : !t
  %minus_d = ng.negative %d : !t
  %a = ng.multiply %minus_d, %s : !t
  %b = ng.divide %a, %sum : !t
  %c = ng.multiply %b, %e : !t
  %y = ng.negative %c : !t
  return %s, %y : !t, !t
}

// CHECK-LABEL: func.func @backprop_constant_is_not_one(
// CHECK-NOT:     ng.sigmoid
func.func @backprop_constant_is_not_one(%x: !t, %d: !t) -> !t {
  %two = ng.constant dense<2.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %two, %e : !t
  %s = ng.divide %two, %sum : !t
  %minus_d = ng.negative %d : !t
  %a = ng.multiply %minus_d, %s : !t
  %b = ng.divide %a, %sum : !t
  %c = ng.multiply %b, %e : !t
  %y = ng.negative %c : !t
  return %y : !t
}

// CHECK-LABEL: func.func @backprop_of_another_forward_value(
// CHECK-NOT:     ng.sigmoid_backprop
func.func @backprop_of_another_forward_value(%x: !t, %d: !t) -> !t {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.sigmoid %d : !t
  %minus_d = ng.negative %d : !t
  %a = ng.multiply %minus_d, %s : !t
  %b = ng.divide %a, %sum : !t
  %c = ng.multiply %b, %e : !t
  %y = ng.negative %c : !t
  return %y : !t
}

// CHECK-LABEL: func.func @sigmoid_backprop(
// CHECK-NEXT:    ng.sigmoid_backprop %arg0, %arg1
// CHECK-NEXT:    return
func.func @sigmoid_backprop(%x: !t, %d: !t) -> !t {
  %one = ng.constant dense<1.0> : !t
  %s = ng.sigmoid %x : !t
  %rest = ng.subtract %one, %s : !t
  %slope = ng.multiply %s, %rest : !t
  %y = ng.multiply %d, %slope : !t
  return %y : !t
}

// CHECK-LABEL: func.func @silu(
// CHECK-NEXT:    ng.silu %arg0
// CHECK-NEXT:    return
func.func @silu(%x: !t) -> !t {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.divide %one, %sum : !t
  %y = ng.multiply %s, %x : !t
  return %y : !t
}

// CHECK-LABEL: func.func @silu_as_a_quotient(
// CHECK-NEXT:    ng.silu %arg0
// CHECK-NEXT:    return
func.func @silu_as_a_quotient(%x: !t) -> !t {
  %one = ng.constant dense<1.0> : !t
  %minus = ng.negative %x : !t
  %e = ng.exp %minus : !t
  %sum = ng.add %one, %e : !t
  %s = ng.divide %x, %sum : !t
  return %s : !t
}

// CHECK-LABEL: func.func @gate_of_another_value(
// CHECK-NOT:     ng.silu
func.func @gate_of_another_value(%x: !t, %z: !t) -> !t {
  %s = ng.sigmoid %z : !t
  %y = ng.multiply %x, %s : !t
  return %y : !t
}

// CHECK-LABEL: func.func @hard_swish(
// CHECK-NEXT:    ng.hard_swish %arg0
// CHECK-NEXT:    return
func.func @hard_swish(%x: !t) -> !t {
  %offset = ng.constant dense<3.0> : !t
  %six = ng.constant dense<6.0> : !t
  %line = ng.add %x, %offset : !t
  %gate = ng.clamp %line [0.0, 6.0] : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.divide %gated, %six : !t
  return %y : !t
}

// CHECK-LABEL: func.func @hard_swish_with_another_offset(
// CHECK-NOT:     ng.hard_swish
func.func @hard_swish_with_another_offset(%x: !t) -> !t {
  %offset = ng.constant dense<2.0> : !t
  %six = ng.constant dense<6.0> : !t
  %line = ng.add %x, %offset : !t
  %gate = ng.clamp %line [0.0, 6.0] : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.divide %gated, %six : !t
  return %y : !t
}

// CHECK-LABEL: func.func @gelu(
// CHECK-NEXT:    ng.gelu %arg0 :
// CHECK-NEXT:    return
func.func @gelu(%x: !t) -> !t {
  %root = ng.constant dense<1.41421356> : !t
  %scaled = ng.divide %x, %root : !t
  %curve = ng.erf %scaled : !t
  %one = ng.constant dense<1.0> : !t
  %half = ng.constant dense<0.5> : !t
  %gate = ng.add %curve, %one : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.multiply %gated, %half : !t
  return %y : !t
}

// CHECK-LABEL: func.func @gelu_with_another_constant(
// CHECK-NOT:     ng.gelu
func.func @gelu_with_another_constant(%x: !t) -> !t {
  %root = ng.constant dense<1.4> : !t
  %scaled = ng.divide %x, %root : !t
  %curve = ng.erf %scaled : !t
  %one = ng.constant dense<1.0> : !t
  %half = ng.constant dense<0.5> : !t
  %gate = ng.add %curve, %one : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.multiply %gated, %half : !t
  return %y : !t
}

// CHECK-LABEL: func.func @gelu_curve_is_shared(
// CHECK-NOT:     ng.gelu
func.func @gelu_curve_is_shared(%x: !t) -> (!t, !t) {
  %root = ng.constant dense<1.41421356> : !t
  %scaled = ng.divide %x, %root : !t
  %curve = ng.erf %scaled : !t
  %one = ng.constant dense<1.0> : !t
  %half = ng.constant dense<0.5> : !t
  %gate = ng.add %curve, %one : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.multiply %gated, %half : !t
  return %y, %curve : !t, !t
}

// CHECK-LABEL: func.func @approximate_gelu(
// CHECK-NEXT:    ng.gelu %arg0 approximate
// CHECK-NEXT:    return
func.func @approximate_gelu(%x: !t) -> !t {
  %a = ng.constant dense<0.044715> : !t
  %b = ng.constant dense<0.79788456> : !t
  %ax = ng.multiply %a, %x : !t
  %square = ng.multiply %x, %x : !t
  %cubic = ng.multiply %ax, %square : !t
  %sum = ng.add %cubic, %x : !t
  %scaled = ng.multiply %b, %sum : !t
  %curve = ng.tanh %scaled : !t
  %one = ng.constant dense<1.0> : !t
  %half = ng.constant dense<0.5> : !t
  %gate = ng.add %curve, %one : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.multiply %gated, %half : !t
  return %y : !t
}

// CHECK-LABEL: func.func @gate_has_no_upper_bound(
// CHECK-NOT:     ng.hard_swish
func.func @gate_has_no_upper_bound(%x: !t) -> !t {
  %zero = ng.constant dense<0.0> : !t
  %three = ng.constant dense<3.0> : !t
  %line = ng.multiply %x, %three : !t
  %shifted = ng.add %line, %three : !t
  %gate = ng.clamp %shifted [0.0, 0x7FF0000000000000] : !t
  %gated = ng.multiply %x, %gate : !t
  %y = ng.multiply %gated, %zero : !t
  return %y : !t
}
