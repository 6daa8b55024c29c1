// RUN: ng-opt %s --ng-cuda-fuse-products=all --canonicalize --ng-fuse --ng-cuda-to-host=tf32 \
// RUN:   | sed 's/\\22/"/g' | FileCheck %s

// CHECK:      ng_host.library_call "cudnn"
// CHECK-SAME:   "bias":{"dimensions":{{\[\[}}],[0],[],[]],"shape":[8],
// CHECK-SAME:   "op":"convolution"
// CHECK-SAME:   "relu":true
// CHECK-SAME:   "source":{"dimensions":{{\[\[}}0],[3],[1],[2]],"shape":[2,9,9,4],
// CHECK-SAME:   "tf32":true,"type":"f32"
// CHECK-SAME:   "weights":{"dimensions":{{\[\[}}0],[3],[1],[2]],"shape":[8,3,3,4],
// CHECK:      ng_host.library_call "cublas"
// CHECK-SAME:   "op":"matmul"
// CHECK-SAME:   "source":{"dimensions":{{\[\[}}],[0],[1,2,3]],"shape":[2,7,7,8],
// CHECK-SAME:   "weights":{"dimensions":{{\[\[}}],[1,2,3],[0]],"shape":[-1,7,7,8],
func.func @main(%x: tensor<2x9x9x4xf32>, %w: tensor<8x4x3x3xf32>, %b: tensor<8xf32>, %v: tensor<?x7x7x8xf32>) -> tensor<2x?xf32> {
  %0 = ng.convolution %x, %w <> channels_last : (tensor<2x9x9x4xf32>, tensor<8x4x3x3xf32>) -> tensor<2x7x7x8xf32>
  %1 = ng.broadcast %b [2, 7, 7, 8] axes [0, 1, 2] : tensor<8xf32> -> tensor<2x7x7x8xf32>
  %2 = ng.add %0, %1 : tensor<2x7x7x8xf32>
  %3 = ng.relu %2 : tensor<2x7x7x8xf32>
  %4 = ng.transpose %v [1, 2, 3, 0] : tensor<?x7x7x8xf32> -> tensor<7x7x8x?xf32>
  %5 = ng.dot %3, %4 contract 3 : (tensor<2x7x7x8xf32>, tensor<7x7x8x?xf32>) -> tensor<2x?xf32>
  return %5 : tensor<2x?xf32>
}
