//===- Passes.td - Passes from ng to ng -----------------------------------===//

#ifndef NGDIALECT_TRANSFORMS_PASSES_TD
#define NGDIALECT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Ng_FunctionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

// A pass that applies one family of patterns.
class Ng_PatternPass<string name> : Ng_FunctionPass<name> {
  let options = [
    ListOption<"disabledPatterns", "disable-patterns", "std::string", "Names of patterns to leave out">
  ];
}

def RefineShapesPass : Pass<"ng-refine-shapes", "::mlir::ModuleOp"> {
  let summary = "Makes types as static as the inputs allow";
  let description = [{
    Gives the entry function's inputs the shapes in `input-shapes`, and infers all types again. Size
    arithmetic on constants is folded on the way. A size that is given for one input also applies to
    the dimensions of the same name in the others. Ops of other dialects keep their operand types,
    through `tensor.cast`. A shape that breaks an op's rules is an error.
  }];
  let options = [
    ListOption<"inputShapes", "input-shapes", "std::string",
               "Shapes such as x=1x3x224x224, by the input's name or position">
  ];
  let dependentDialects = ["::mlir::ng::NgDialect"];
}

def VerifyRunnablePass : Pass<"ng-verify-runnable", "::mlir::ModuleOp"> {
  let summary = "Rejects models that no back end can run";
  let description = [{
    The entry function takes and returns tensors, all ranks are known, and ops of other dialects are
    limited to those that the dialect's description lists. Calls must have been inlined.
  }];
}

def ExposeNodesPass : Pass<"ng-expose-nodes", "::mlir::ModuleOp"> {
  let summary = "Makes the entry function return the value of every node";
  let description = [{
    The results are in the order of evaluation and are named after their nodes, so the first that
    differs between two back ends locates a fault.
  }];
}

def CheckSizesPass : Ng_FunctionPass<"ng-check-sizes"> {
  let summary = "Guards each op with the size checks that only a run can decide";
  let description = [{
    Inserts an `ng.check_size` for each requirement of an op that the symbolic shape analysis cannot
    prove, for each index of a `tensor.extract`, and for each tensor that a loop carries, which must
    keep its shape. Later passes rely on these, and never check again.
  }];
}

def ResolveSizesPass : Ng_FunctionPass<"ng-resolve-sizes"> {
  let summary = "Expresses dynamic sizes in terms of the inputs' sizes";
  let description = [{
    Replaces each `tensor.dim`, so that asking for a tensor's size no longer counts as using it, and
    removes reshapes and slices that are proven to change nothing.
  }];
}

def DecomposePass : Ng_FunctionPass<"ng-decompose"> {
  let summary = "Expands composite ops into primitives";
  let description = "Ops with an operand of unknown rank are left as they are.";
  let options = [
    ListOption<"keep", "keep", "std::string", "Composites to leave, such as ng.gelu">
  ];
}

def FoldConstantsPass : Ng_FunctionPass<"ng-fold-constants"> {
  let summary = "Evaluates primitives whose operands are constant";
  let description = [{
    The interpreter does the work, so a folded value is what a run would give. An op whose result is
    much larger than its operands, such as a broadcast, stays.
  }];
}

def SimplifyPass : Ng_PatternPass<"ng-simplify"> {
  let summary = "Replaces ops by cheaper ones";
  let description = [{
    Small integer powers become products, and division by a power of two becomes multiplication.
    Multiplication by one goes away. A transpose that moves only axes of size 1 becomes a reshape.
  }];
}

def RaiseActivationsPass : Ng_PatternPass<"ng-raise-activations"> {
  let summary = "Recognizes activation functions that are written out";
  let description = "Finds ReLU, clamp, SiLU and both forms of GELU, in any order of factors.";
}

def ChannelsLastPass : Ng_FunctionPass<"ng-channels-last"> {
  let summary = "Puts the channels last in convolutions and between them";
  let description = [{
    Each convolution is wrapped in transposes. The one that restores its result is then moved past
    every op that can work in either layout, so that it meets, and cancels, that of the next
    convolution. Run `canonicalize` afterwards.
  }];
}

def UnfusePass : Ng_FunctionPass<"ng-unfuse"> {
  let summary = "Replaces each fusion by the ops in it";
  let description = "A back end starts with this, since it has to choose groups that it can run.";
}

def FusePass : Ng_FunctionPass<"ng-fuse"> {
  let summary = "Groups the ops into kernels";
  let description = [{
    Wraps each op that computes something in an `ng.fusion`, with the producers that can be evaluated
    where their elements are needed. Data movement is copied into each group that reads it.
    Arithmetic joins a group if that does not multiply its work, and if nothing else uses it, or the
    group can give it as one more result. Reshapes, and contiguous slices and concats, that remain are
    views and need no kernel. Any other concat becomes one `ng.replace_slice` for each input.
  }];
}

#endif // NGDIALECT_TRANSFORMS_PASSES_TD
