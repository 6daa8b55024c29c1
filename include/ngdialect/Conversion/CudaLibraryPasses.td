//===- CudaLibraryPasses.td - Passes that call NVIDIA's libraries ---------===//

#ifndef NGDIALECT_CONVERSION_CUDALIBRARYPASSES_TD
#define NGDIALECT_CONVERSION_CUDALIBRARYPASSES_TD

include "mlir/Pass/PassBase.td"

defvar Ng_Tf32Option =
    Option<"allowsTf32", "tf32", "bool", "false", "Let `f32` products round their factors to TF32">;

class Ng_CudaSelectionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let options = [
    Option<"takesAll", "all", "bool", "false", "Also take what generated kernels are faster at">,
    Ng_Tf32Option
  ];
  let dependentDialects = ["::mlir::ng::NgDialect", "::mlir::tensor::TensorDialect"];
}

def CudaFuseLayersPass : Ng_CudaSelectionPass<"ng-cuda-fuse-layers"> {
  let summary = "Groups the composite ops that cuDNN has kernels for";
  let description = [{
    Those are a convolution's gradients, which get their channels last, batch norm, each layer of an
    LSTM, and `f16` or `bf16` attention without a mask.
  }];
}

def CudaFuseProductsPass : Ng_CudaSelectionPass<"ng-cuda-fuse-products"> {
  let summary = "Groups products for cuBLASLt, and channels-last convolutions for cuDNN";
  let description = [{
    Each takes transposes of its operands, and a bias, a residual and a ReLU after it. Filters get
    their channels last too.
  }];
}

def CudaToHostPass : Pass<"ng-cuda-to-host", "::mlir::ModuleOp"> {
  let summary = "Splits a fused model into a host program and its kernels";
  let description = "It is `ng-cpu-to-host` with cuBLASLt and cuDNN as the libraries.";
  let options = [Ng_Tf32Option];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::ng::host::HostDialect"];
}

#endif // NGDIALECT_CONVERSION_CUDALIBRARYPASSES_TD
