//===- Passes.td - Passes that share a model among back ends --------------===//

#ifndef NGDIALECT_COMPILER_PASSES_TD
#define NGDIALECT_COMPILER_PASSES_TD

include "mlir/Pass/PassBase.td"

def PlacePass : Pass<"ng-place", "::mlir::ModuleOp"> {
  let summary = "Chooses a back end for each op";
  let description = [{
    Sets `ng.backend` on the ops of the entry function, to the first back end that supports the op
    and all that it holds. An op that already has the attribute is pinned there. Constants and
    scalars are left unplaced, since each back end can have its own. A size check goes with the op
    after it.
  }];
  let options = [
    ListOption<"backends", "backends", "std::string", "In the order of preference">,
    Option<"gpuArch", "gpu-arch", "std::string", "", "The device of the first that has one">
  ];
}

def PartitionPass : Pass<"ng-partition", "::mlir::ModuleOp"> {
  let summary = "Gathers placed ops into stages that run one after another";
  let description = [{
    Each stage becomes a function over tensors with the attribute `ng.backend`, and the entry
    function only calls them. A stage takes all the ops of its back end that can run by then, so
    with two back ends there are as few stages as there can be. Unplaced ops are copied into each
    stage that uses them, and a stage returns only what a later one or the caller reads.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"];
}

#endif // NGDIALECT_COMPILER_PASSES_TD
