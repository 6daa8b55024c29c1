// Both portable routes give IR that upstream's tools alone can run.

// DEFINE: %{run} = mlir-opt --expand-strided-metadata --lower-affine --arith-expand \
// DEFINE:     --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE:   | mlir-runner --entry-point-result=void \
// DEFINE:       --shared-libs=%llvm/lib/libmlir_runner_utils.so,%llvm/lib/libmlir_c_runner_utils.so \
// DEFINE:   | FileCheck %s

// RUN: ng-opt %s --ng-lower-to-linalg \
// RUN:   | mlir-opt --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" \
// RUN:       --convert-linalg-to-loops | %{run}
// RUN: ng-opt %s --ng-lower-to-affine > %t
// RUN: FileCheck %s --check-prefix=AFFINE --implicit-check-not=linalg. < %t
// RUN: cat %t | %{run}

// AFFINE: affine.for

func.func private @printF32(f32)
func.func private @printNewline()

func.func private @print(%x: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %element = tensor.extract %x[%i] : tensor<?xf32>
    func.call @printF32(%element) : (f32) -> ()
    func.call @printNewline() : () -> ()
  }
  return
}

func.func @main() {
  %image = ng.constant dense<[[[1.0, 5.0, 2.0, 4.0]]]> : tensor<1x1x4xf32>
  %filter = ng.constant dense<[[[10.0, 1.0]]]> : tensor<1x1x2xf32>

  // CHECK:      {{^1$}}
  // CHECK-NEXT: {{^15$}}
  // CHECK-NEXT: {{^52$}}
  // CHECK-NEXT: {{^24$}}
  %0 = ng.convolution %image, %filter <pad_below = [1]> : (tensor<1x1x4xf32>, tensor<1x1x2xf32>) -> tensor<1x1x4xf32>
  %row = ng.reshape %0 [4] : tensor<1x1x4xf32> -> tensor<?xf32>
  call @print(%row) : (tensor<?xf32>) -> ()

  // CHECK-NEXT: {{^2$}}
  // CHECK-NEXT: {{^3$}}
  // CHECK-NEXT: {{^52$}}
  // CHECK-NEXT: {{^24$}}
  %indices, %values = ng.top_k %row axis 0 k 2 largest : tensor<?xf32> -> tensor<2xi32>, tensor<2xf32>
  %positions = ng.convert %indices : tensor<2xi32> -> tensor<2xf32>
  %both = ng.concat %positions, %values axis 0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<?xf32>
  call @print(%both) : (tensor<?xf32>) -> ()

  // CHECK-NEXT: {{^0.25$}}
  // CHECK-NEXT: {{^0.75$}}
  %odds = ng.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %logits = ng.log %odds : tensor<2xf32>
  %shares = ng.softmax %logits axes [0] : (tensor<2xf32>) -> tensor<?xf32>
  call @print(%shares) : (tensor<?xf32>) -> ()

  // CHECK-NEXT: {{^1$}}
  // CHECK-NEXT: {{^6$}}
  // CHECK-NEXT: {{^38$}}
  // CHECK-NEXT: {{^42$}}
  %column = ng.reshape %image [4, 1] : tensor<1x1x4xf32> -> tensor<4x1xf32>
  %rows = ng.constant dense<[2, 4, 2]> : tensor<3xi64>
  %updates = ng.constant dense<[[10.0], [7.0], [20.0]]> : tensor<3x1xf32>
  %updated = ng.scatter sum %column, %rows, %updates : (tensor<4x1xf32>, tensor<3xi64>, tensor<3x1xf32>) -> tensor<4x1xf32>
  %sequence = ng.reshape %updated [1, 4, 1] : tensor<4x1xf32> -> tensor<1x4x1xf32>
  %totals = ng.cumulate sum %sequence : tensor<1x4x1xf32> -> tensor<1x4x1xf32>
  %flat = ng.reshape %totals [4] : tensor<1x4x1xf32> -> tensor<?xf32>
  call @print(%flat) : (tensor<?xf32>) -> ()
  return
}
