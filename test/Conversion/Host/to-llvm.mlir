// RUN: ng-opt %s --ng-host-to-llvm | FileCheck %s

// CHECK:      ng_host.steps = "[{\22kind\22:\22add\22,\22name\22:\22first\22},
// CHECK-SAME:   \22weightOffsets\22:[null,64]
// CHECK-SAME: ng_host.weights = {{\[\[}}0, dense<1.{{.*}}], [64, dense<2.
// CHECK:      llvm.mlir.global private constant @message_0("node 'reshape': {} is not {}\00")
// CHECK:      func.func @ng_main(%{{.+}}: !llvm.ptr)
// CHECK:        cf.cond_br %{{.+}}, ^{{.+}}, ^[[REPORT:.+]]
// CHECK:      ^[[REPORT]]:
// CHECK:        llvm.mlir.addressof @message_0
// CHECK:      func.func @kernel_0
func.func @main() {
  %c2 = arith.constant 2 : index
  %n = ng_host.input_size 0 axis 0
  ng.check_size %n, %c2, "{} is not {}" loc("reshape")
  %x = ng_host.input 0
  %ones = ng_host.weight dense<1.0> : tensor<2xf32>
  %twos = ng_host.weight dense<2.0> : tensor<2xf32>
  ng_host.launch @kernels::@kernel_0(%ones) {kind = "add", node = "first"} : !ng_host.buffer
  ng_host.library_call "onednn"(%x, %twos) {description = "{}", kind = "dot", node = "second"}
      : !ng_host.buffer, !ng_host.buffer
  return
}

module @kernels {
  func.func @kernel_0(%words: !llvm.ptr, %begin: index, %end: index) -> index {
    return %end : index
  }
}
