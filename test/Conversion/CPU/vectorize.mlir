// DEFINE: %{loops} = ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops --cse --ng-coalesce-loops
// RUN: %{loops} --ng-cpu-vectorize=cpu=x86-64-v4 | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: %{loops} --ng-cpu-vectorize=cpu=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: %{loops} --ng-cpu-vectorize=cpu=x86-64-v3 --ng-expand-math | FileCheck %s --check-prefix=MATH
// RUN: not %{loops} --ng-cpu-vectorize=cpu=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: there is no x86_64 or aarch64 processor 'z80'

// CHECK-LABEL: func.func @masks_the_tail(
// AVX512:        vector.load {{.*}} vector<64xf32>
// AVX2:          vector.load {{.*}} vector<32xf32>
// CHECK:         vector.create_mask %c3{{.*}} : vector<4xi1>
// CHECK:         vector.maskedload
// CHECK:         vector.maskedstore
// MATH-LABEL: func.func @masks_the_tail(
// MATH-NOT:      math.exp
// MATH:          math.fma
func.func @masks_the_tail(%x: tensor<131xf32>) -> tensor<131xf32> {
  %0 = ng.exp %x : tensor<131xf32>
  return %0 : tensor<131xf32>
}

// CHECK-LABEL: func.func @sums_a_row_along_it(
// CHECK:         vector.reduction <add>
func.func @sums_a_row_along_it(%x: tensor<64x256xf32>) -> tensor<64xf32> {
  %0 = ng.sum %x axes [1] : tensor<64x256xf32> -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func.func @sums_columns_side_by_side(
// CHECK:         scf.for {{.*}} -> (vector<
// CHECK-NOT:     vector.reduction
// CHECK:         vector.store
func.func @sums_columns_side_by_side(%x: tensor<256x64xf32>) -> tensor<64xf32> {
  %0 = ng.sum %x axes [0] : tensor<256x64xf32> -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func.func @masks_padding(
// CHECK-NOT:     scf.if
// CHECK:         vector.maskedload
// CHECK:         arith.select
func.func @masks_padding(%x: tensor<62xf32>, %value: tensor<f32>) -> tensor<64xf32> {
  %0 = ng.pad %x, %value below [1] above [1] interior [0] : (tensor<62xf32>, tensor<f32>) -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func.func @transposes_blocks_in_registers(
// CHECK-NOT:     vector.gather
// CHECK:         vector.interleave
// CHECK:         vector.store
func.func @transposes_blocks_in_registers(%x: tensor<64x48xf32>) -> tensor<48x64xf32> {
  %0 = ng.transpose %x [1, 0] : tensor<64x48xf32> -> tensor<48x64xf32>
  return %0 : tensor<48x64xf32>
}

// CHECK-LABEL: func.func @shuffles_a_short_stride(
// CHECK-NOT:     vector.gather
// CHECK:         vector.maskedload
// CHECK:         vector.shuffle
func.func @shuffles_a_short_stride(%x: tensor<255xf32>) -> tensor<128xf32> {
  %0 = ng.slice %x offsets [0] sizes [128] strides [2] : tensor<255xf32> -> tensor<128xf32>
  return %0 : tensor<128xf32>
}
