// RUN: ng-opt %s --ng-raise-attention | FileCheck %s
// RUN: %python %S/check_values.py %s --ng-raise-attention

!q = tensor<2x3x4x8xf32>
!k = tensor<2x3x5x8xf32>
!kt = tensor<2x3x8x5xf32>
!s = tensor<2x3x4x5xf32>
!condition = tensor<2x3x4x5xi1>
!q_inner = tensor<2x4x3x8xf32>
!k_inner = tensor<2x5x3x8xf32>
!k_flat = tensor<6x5x8xf32>
!kt_flat = tensor<6x8x5xf32>
!rows = tensor<4xf32>
!keep = tensor<4xi1>

// CHECK-LABEL: func.func @scaled_scores(
// CHECK-NEXT:    ng.attention %arg0, %arg1, %arg2 scale 2.500000e-01 :
// CHECK-NEXT:    return
func.func @scaled_scores(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %four = ng.constant dense<4.0> : !s
  %scaled = ng.divide %scores, %four : !s
  %w = ng.softmax %scaled axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @heads_inner_with_masked_rows(
// CHECK:         %[[MASK:.+]] = ng.broadcast
// CHECK-NEXT:    ng.attention %arg0, %arg1, %arg2 mask %[[MASK]] scale 2.500000e-01 heads_inner zero_nan
// CHECK-NEXT:    return
func.func @heads_inner_with_masked_rows(%q: !q_inner, %k: !k_inner, %v: !k_inner) -> !q_inner {
  %qh = ng.transpose %q [0, 2, 1, 3] : !q_inner -> !q
  %kt = ng.transpose %k [0, 2, 3, 1] : !k_inner -> !kt
  %vh = ng.transpose %v [0, 2, 1, 3] : !k_inner -> !k
  %q_scale = ng.constant dense<0.5> : !q
  %k_scale = ng.constant dense<0.5> : !kt
  %qs = ng.multiply %qh, %q_scale : !q
  %ks = ng.multiply %k_scale, %kt : !kt
  %scores = ng.dot %qs, %ks batch 2 : (!q, !kt) -> !s
  %rows = ng.constant dense<[0.0,0xFF800000,1.0,0.0]> : !rows
  %mask = ng.broadcast %rows [2, 3, 4, 5] axes [0, 1, 3] : !rows -> !s
  %masked = ng.add %mask, %scores : !s
  %w = ng.softmax %masked axes [3] : !s
  %nan = ng.not_equal %w, %w : (!s, !s) -> !condition
  %zero = ng.constant dense<0.0> : !s
  %safe = ng.select %nan, %zero, %w : !condition, !s
  %mixed = ng.dot %safe, %vh batch 2 : (!s, !k) -> !q
  %y = ng.transpose %mixed [0, 2, 1, 3] : !q -> !q_inner
  return %y : !q_inner
}

// CHECK-LABEL: func.func @key_transposed_in_steps(
// CHECK-NEXT:    ng.attention %arg0, %arg1, %arg2 scale 1.000000e+00 :
// CHECK-NEXT:    return
func.func @key_transposed_in_steps(%q: !q, %k: !k, %v: !k) -> !q {
  %flat = ng.reshape %k [6, 5, 8] : !k -> !k_flat
  %swapped = ng.transpose %flat [0, 2, 1] : !k_flat -> !kt_flat
  %kt = ng.reshape %swapped [2, 3, 8, 5] : !kt_flat -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @key_is_reshaped_and_not_transposed(
// CHECK:         %[[KEY:.+]] = ng.reshape %arg1
// CHECK:         %[[SWAPPED:.+]] = ng.transpose %[[KEY]] [0, 1, 3, 2]
// CHECK:         ng.attention %arg0, %[[SWAPPED]], %arg2
func.func @key_is_reshaped_and_not_transposed(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.reshape %k [2, 3, 8, 5] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @selected_row_is_nan(
// CHECK:         %[[MASK:.+]] = ng.broadcast {{.+}} tensor<4xi1>
// CHECK-NEXT:    ng.attention %arg0, %arg1, %arg2 mask %[[MASK]] scale 1.000000e+00 :
func.func @selected_row_is_nan(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %rows = ng.constant dense<[true,false,true,true]> : !keep
  %keep = ng.broadcast %rows [2, 3, 4, 5] axes [0, 1, 3] : !keep -> !condition
  %fill = ng.constant dense<0xFF800000> : !s
  %masked = ng.select %keep, %scores, %fill : !condition, !s
  %w = ng.softmax %masked axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @selected_row_is_uniform(
// CHECK:         %[[MASK:.+]] = ng.broadcast {{.+}} tensor<4xi1>
// CHECK-NEXT:    ng.attention %arg0, %arg1, %arg2 mask %[[MASK]] fill -3.40{{[0-9]+}}E+38 scale 1.000000e+00 :
func.func @selected_row_is_uniform(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %rows = ng.constant dense<[true,false,true,true]> : !keep
  %keep = ng.broadcast %rows [2, 3, 4, 5] axes [0, 1, 3] : !keep -> !condition
  %fill = ng.constant dense<-3.40282347E+38> : !s
  %masked = ng.select %keep, %scores, %fill : !condition, !s
  %w = ng.softmax %masked axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @fills_where_true(
// CHECK:         ng.not
// CHECK:         ng.attention {{.+}} fill -1.000000e+04
func.func @fills_where_true(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %rows = ng.constant dense<[true,false,true,true]> : !keep
  %keep = ng.broadcast %rows [2, 3, 4, 5] axes [0, 1, 3] : !keep -> !condition
  %fill = ng.constant dense<-1.0e4> : !s
  %masked = ng.select %keep, %fill, %scores : !condition, !s
  %w = ng.softmax %masked axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @softmax_over_the_queries(
// CHECK-NOT:     ng.attention
func.func @softmax_over_the_queries(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [2] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @weights_are_shared(
// CHECK-NOT:     ng.attention
func.func @weights_are_shared(%q: !q, %k: !k, %v: !k) -> (!q, !s) {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y, %w : !q, !s
}

// CHECK-LABEL: func.func @scores_are_shared(
// CHECK-NOT:     ng.attention
func.func @scores_are_shared(%q: !q, %k: !k, %v: !k) -> (!q, !s) {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y, %scores : !q, !s
}

// CHECK-LABEL: func.func @scale_is_not_constant(
// CHECK-NOT:     ng.attention
func.func @scale_is_not_constant(%q: !q, %k: !k, %v: !k, %m: !s) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %scaled = ng.multiply %scores, %m : !s
  %w = ng.softmax %scaled axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @mask_is_scaled_too(
// CHECK-NOT:     ng.attention
func.func @mask_is_scaled_too(%q: !q, %k: !k, %v: !k, %m: !s) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %masked = ng.add %scores, %m : !s
  %half = ng.constant dense<0.5> : !s
  %scaled = ng.multiply %masked, %half : !s
  %w = ng.softmax %scaled axes [3] : !s
  %y = ng.dot %w, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @nan_becomes_one(
// CHECK-NOT:     ng.attention
func.func @nan_becomes_one(%q: !q, %k: !k, %v: !k) -> !q {
  %kt = ng.transpose %k [0, 1, 3, 2] : !k -> !kt
  %scores = ng.dot %q, %kt batch 2 : (!q, !kt) -> !s
  %w = ng.softmax %scores axes [3] : !s
  %nan = ng.not_equal %w, %w : (!s, !s) -> !condition
  %one = ng.constant dense<1.0> : !s
  %safe = ng.select %nan, %one, %w : !condition, !s
  %y = ng.dot %safe, %v batch 2 : (!s, !k) -> !q
  return %y : !q
}
