// RUN: ng-opt %s --ng-raise-normalizations | FileCheck %s
// RUN: %python %S/check_values.py %s --ng-raise-normalizations

!t = tensor<4x4xf32>
!v = tensor<4xf32>
!column = tensor<4x1xf32>

// The tensors are square, so that only the axes tell a wrong formula from a right one.
// CHECK-LABEL: func.func @softmax(
// CHECK-NEXT:    ng.softmax %arg0 axes [1]
// CHECK-NEXT:    return
func.func @softmax(%x: !t) -> !t {
  %max = ng.max %x axes [1] : !t -> !v
  %maxes = ng.broadcast %max [4, 4] axes [1] : !v -> !t
  %shifted = ng.subtract %x, %maxes : !t
  %e = ng.exp %shifted : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %sums = ng.broadcast %sum [4, 4] axes [1] : !v -> !t
  %y = ng.divide %e, %sums : !t
  return %y : !t
}

// CHECK-LABEL: func.func @maximum_over_another_axis(
// CHECK-NOT:     ng.softmax
func.func @maximum_over_another_axis(%x: !t) -> !t {
  %max = ng.max %x axes [0] : !t -> !v
  %maxes = ng.broadcast %max [4, 4] axes [0] : !v -> !t
  %shifted = ng.subtract %x, %maxes : !t
  %e = ng.exp %shifted : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %sums = ng.broadcast %sum [4, 4] axes [1] : !v -> !t
  %y = ng.divide %e, %sums : !t
  return %y : !t
}

// CHECK-LABEL: func.func @sum_is_broadcast_across(
// CHECK-NOT:     ng.softmax
func.func @sum_is_broadcast_across(%x: !t) -> !t {
  %max = ng.max %x axes [1] : !t -> !v
  %maxes = ng.broadcast %max [4, 4] axes [1] : !v -> !t
  %shifted = ng.subtract %x, %maxes : !t
  %e = ng.exp %shifted : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %sums = ng.broadcast %sum [4, 4] axes [0] : !v -> !t
  %y = ng.divide %e, %sums : !t
  return %y : !t
}

// CHECK-LABEL: func.func @no_maximum(
// CHECK-NOT:     ng.softmax
func.func @no_maximum(%x: !t) -> !t {
  %e = ng.exp %x : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %sums = ng.broadcast %sum [4, 4] axes [1] : !v -> !t
  %y = ng.divide %e, %sums : !t
  return %y : !t
}

// CHECK-LABEL: func.func @exponential_is_shared(
// CHECK-NOT:     ng.softmax
func.func @exponential_is_shared(%x: !t) -> (!t, !t) {
  %max = ng.max %x axes [1] : !t -> !v
  %maxes = ng.broadcast %max [4, 4] axes [1] : !v -> !t
  %shifted = ng.subtract %x, %maxes : !t
  %e = ng.exp %shifted : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %sums = ng.broadcast %sum [4, 4] axes [1] : !v -> !t
  %y = ng.divide %e, %sums : !t
  return %y, %e : !t, !t
}

// CHECK-LABEL: func.func @cross_entropy(
// CHECK-NEXT:    ng.softmax_cross_entropy %arg0, %arg1 axes [1]
// CHECK-NEXT:    return
func.func @cross_entropy(%x: !t, %labels: !t) -> !v {
  %p = ng.softmax %x axes [1] : !t
  %log = ng.log %p : !t
  %terms = ng.multiply %labels, %log : !t
  %total = ng.sum %terms axes [1] : !t -> !v
  %y = ng.negative %total : !v
  return %y : !v
}

// CHECK-LABEL: func.func @cross_entropy_of_log_softmax(
// CHECK-NEXT:    ng.softmax_cross_entropy %arg0, %arg1 axes [1]
// CHECK-NEXT:    return
func.func @cross_entropy_of_log_softmax(%x: !t, %labels: !t) -> !v {
  %max = ng.max %x axes [1] : !t -> !v
  %maxes = ng.broadcast %max [4, 4] axes [1] : !v -> !t
  %shifted = ng.subtract %x, %maxes : !t
  %e = ng.exp %shifted : !t
  %sum = ng.sum %e axes [1] : !t -> !v
  %log_sum = ng.log %sum : !v
  %log_sums = ng.broadcast %log_sum [4, 4] axes [1] : !v -> !t
  %log = ng.subtract %shifted, %log_sums : !t
  %terms = ng.multiply %labels, %log : !t
  %total = ng.sum %terms axes [1] : !t -> !v
  %y = ng.negative %total : !v
  return %y : !v
}

// CHECK-LABEL: func.func @cross_entropy_over_another_axis(
// CHECK-NOT:     ng.softmax_cross_entropy
func.func @cross_entropy_over_another_axis(%x: !t, %labels: !t) -> !v {
  %p = ng.softmax %x axes [1] : !t
  %log = ng.log %p : !t
  %terms = ng.multiply %labels, %log : !t
  %total = ng.sum %terms axes [0] : !t -> !v
  %y = ng.negative %total : !v
  return %y : !v
}

// CHECK-LABEL: func.func @probabilities_are_shared(
// CHECK-NOT:     ng.softmax_cross_entropy
func.func @probabilities_are_shared(%x: !t, %labels: !t) -> (!v, !t) {
  %p = ng.softmax %x axes [1] : !t
  %log = ng.log %p : !t
  %terms = ng.multiply %labels, %log : !t
  %total = ng.sum %terms axes [1] : !t -> !v
  %y = ng.negative %total : !v
  return %y, %p : !v, !t
}

// CHECK-LABEL: func.func @layer_norm(
// CHECK-NEXT:    ng.layer_norm %arg0, %arg1, %arg2 axis 1 epsilon 1.250000e-01
// CHECK-NEXT:    return
func.func @layer_norm(%x: !t, %scale: !v, %bias: !v) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %scaled = ng.multiply %scales, %unit : !t
  %biases = ng.broadcast %bias [4, 4] axes [0] : !v -> !t
  %y = ng.add %scaled, %biases : !t
  return %y : !t
}

// CHECK-LABEL: func.func @divisor_is_not_the_count(
// CHECK-NOT:     ng.layer_norm
func.func @divisor_is_not_the_count(%x: !t) -> !t {
  %n = ng.constant dense<3.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @variance_over_another_axis(
// CHECK-NOT:     {{ng.[a-z]+_norm}}
func.func @variance_over_another_axis(%x: !t) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @epsilon_is_not_constant(
// CHECK-NOT:     {{ng.[a-z]+_norm}}
func.func @epsilon_is_not_constant(%x: !t, %z: !v) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.abs %z : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @mean_is_shared(
// CHECK-NOT:     ng.layer_norm
func.func @mean_is_shared(%x: !t) -> (!t, !v) {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit, %mean : !t, !v
}

// CHECK-LABEL: func.func @parameters_along_another_axis(
// CHECK:         ng.layer_norm
// CHECK:         ng.multiply
// CHECK:         ng.add
func.func @parameters_along_another_axis(%x: !t, %scale: !v, %bias: !v) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [1] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [1] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  %scales = ng.broadcast %scale [4, 4] axes [1] : !v -> !t
  %scaled = ng.multiply %scales, %unit : !t
  %biases = ng.broadcast %bias [4, 4] axes [1] : !v -> !t
  %y = ng.add %scaled, %biases : !t
  return %y : !t
}

// CHECK-LABEL: func.func @batch_norm_training(
// CHECK-NEXT:    %[[NORM:[a-z_]+]], %[[MEAN:.+]], %[[VARIANCE:.+]] = ng.batch_norm_training %arg0, %arg1, %arg2 epsilon 1.250000e-01
// CHECK-NEXT:    return %[[NORM]], %[[MEAN]], %[[VARIANCE]]
func.func @batch_norm_training(%x: !t, %scale: !v, %bias: !v) -> (!t, !v, !v) {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %scaled = ng.multiply %scales, %unit : !t
  %biases = ng.broadcast %bias [4, 4] axes [0] : !v -> !t
  %y = ng.add %scaled, %biases : !t
  return %y, %mean, %variance : !t, !v, !v
}

// CHECK-LABEL: func.func @batch_norm_training_in_one_pass(
// CHECK-NEXT:    ng.batch_norm_training %arg0, %arg1, %arg2 epsilon 1.250000e-01
// CHECK-NEXT:    return
func.func @batch_norm_training_in_one_pass(%x: !t, %scale: !v, %bias: !v) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %sum_squared = ng.multiply %sum, %sum : !v
  %offset = ng.divide %sum_squared, %n : !v
  %spread = ng.subtract %energy, %offset : !v
  %variance = ng.divide %spread, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %scaled = ng.multiply %scales, %unit : !t
  %biases = ng.broadcast %bias [4, 4] axes [0] : !v -> !t
  %y = ng.add %scaled, %biases : !t
  return %y : !t
}

// CHECK-LABEL: func.func @mean_is_divided_after_its_broadcast(
// CHECK-NOT:     ng.batch_norm_training
func.func @mean_is_divided_after_its_broadcast(%x: !t) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %counts = ng.constant dense<4.0> : !t
  %sums = ng.broadcast %sum [4, 4] axes [0] : !v -> !t
  %means = ng.divide %sums, %counts : !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %centered, %centered : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %variance = ng.divide %energy, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @one_pass_divisor_is_not_the_count(
// CHECK-NOT:     ng.batch_norm_training
func.func @one_pass_divisor_is_not_the_count(%x: !t) -> !t {
  %n = ng.constant dense<5.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %sum_squared = ng.multiply %sum, %sum : !v
  %offset = ng.divide %sum_squared, %n : !v
  %spread = ng.subtract %energy, %offset : !v
  %variance = ng.divide %spread, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @one_pass_over_another_axis(
// CHECK-NOT:     ng.batch_norm_training
func.func @one_pass_over_another_axis(%x: !t) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %sum_squared = ng.multiply %sum, %sum : !v
  %offset = ng.divide %sum_squared, %n : !v
  %spread = ng.subtract %energy, %offset : !v
  %variance = ng.divide %spread, %n : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @one_pass_epsilon_is_not_constant(
// CHECK-NOT:     ng.batch_norm_training
func.func @one_pass_epsilon_is_not_constant(%x: !t, %z: !v) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %sum_squared = ng.multiply %sum, %sum : !v
  %offset = ng.divide %sum_squared, %n : !v
  %spread = ng.subtract %energy, %offset : !v
  %variance = ng.divide %spread, %n : !v
  %epsilon = ng.abs %z : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %unit = ng.divide %centered, %deviations : !t
  return %unit : !t
}

// CHECK-LABEL: func.func @batch_norm_inference(
// CHECK:         %[[VARIANCE:.+]] = ng.abs
// CHECK:         ng.batch_norm_inference %arg0, %arg1, %{{.+}}, %arg2, %[[VARIANCE]] epsilon 1.250000e-01
// CHECK-NEXT:    return
func.func @batch_norm_inference(%x: !t, %scale: !v, %mean: !v, %z: !v) -> !t {
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %variance = ng.abs %z : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %factor = ng.divide %scale, %deviation : !v
  %factors = ng.broadcast %factor [4, 4] axes [0] : !v -> !t
  %y = ng.multiply %centered, %factors : !t
  return %y : !t
}

// CHECK-LABEL: func.func @statistics_are_not_per_channel(
// CHECK-NOT:     {{ng.[a-z]+_norm}}
func.func @statistics_are_not_per_channel(%x: !t, %scale: !v, %mean: !v, %z: !v) -> !t {
  %means = ng.broadcast %mean [4, 4] axes [1] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %variance = ng.abs %z : !v
  %epsilon = ng.constant dense<0.125> : !v
  %radicand = ng.add %variance, %epsilon : !v
  %deviation = ng.sqrt %radicand : !v
  %factor = ng.divide %scale, %deviation : !v
  %factors = ng.broadcast %factor [4, 4] axes [1] : !v -> !t
  %y = ng.multiply %centered, %factors : !t
  return %y : !t
}

// CHECK-LABEL: func.func @rms_norm(
// CHECK-NEXT:    ng.rms_norm %arg0, %arg1 axis 1 epsilon 1.250000e-01
// CHECK-NEXT:    return
func.func @rms_norm(%x: !t, %scale: !v) -> !t {
  %quarter = ng.constant dense<0.25> : !v
  %epsilon = ng.constant dense<0.125> : !column
  %one = ng.constant dense<1.0> : !column
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [1] : !t -> !v
  %mean = ng.multiply %energy, %quarter : !v
  %kept = ng.reshape %mean [4, 1] : !v -> !column
  %radicand = ng.add %kept, %epsilon : !column
  %root = ng.sqrt %radicand : !column
  %factor = ng.divide %one, %root : !column
  %flat = ng.reshape %factor [4] : !column -> !v
  %factors = ng.broadcast %flat [4, 4] axes [1] : !v -> !t
  %unit = ng.multiply %x, %factors : !t
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %y = ng.multiply %unit, %scales : !t
  return %y : !t
}

// CHECK-LABEL: func.func @rms_over_a_leading_axis(
// CHECK-NOT:     {{ng.[a-z]+_norm}}
func.func @rms_over_a_leading_axis(%x: !t, %scale: !v) -> !t {
  %quarter = ng.constant dense<0.25> : !v
  %epsilon = ng.constant dense<0.125> : !column
  %one = ng.constant dense<1.0> : !column
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %mean = ng.multiply %energy, %quarter : !v
  %kept = ng.reshape %mean [4, 1] : !v -> !column
  %radicand = ng.add %kept, %epsilon : !column
  %root = ng.sqrt %radicand : !column
  %factor = ng.divide %one, %root : !column
  %flat = ng.reshape %factor [4] : !column -> !v
  %factors = ng.broadcast %flat [4, 4] axes [0] : !v -> !t
  %unit = ng.multiply %x, %factors : !t
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %y = ng.multiply %unit, %scales : !t
  return %y : !t
}

// The mean is a result of the norm, so it cannot also go into its scale.
// CHECK-LABEL: func.func @scale_depends_on_the_later_statistic(
// CHECK-NOT:     ng.batch_norm_training
func.func @scale_depends_on_the_later_statistic(%x: !t) -> !t {
  %n = ng.constant dense<4.0> : !v
  %sum = ng.sum %x axes [0] : !t -> !v
  %squares = ng.multiply %x, %x : !t
  %energy = ng.sum %squares axes [0] : !t -> !v
  %square = ng.multiply %sum, %sum : !v
  %offset = ng.divide %square, %n : !v
  %spread = ng.subtract %energy, %offset : !v
  %variance = ng.divide %spread, %n : !v
  %mean = ng.divide %sum, %n : !v
  %means = ng.broadcast %mean [4, 4] axes [0] : !v -> !t
  %centered = ng.subtract %x, %means : !t
  %scale = ng.exp %mean : !v
  %scales = ng.broadcast %scale [4, 4] axes [0] : !v -> !t
  %scaled = ng.multiply %centered, %scales : !t
  %deviation = ng.sqrt %variance : !v
  %deviations = ng.broadcast %deviation [4, 4] axes [0] : !v -> !t
  %y = ng.divide %scaled, %deviations : !t
  return %y : !t
}
