//===- Place.cpp - Chooses a back end for each op -------------------------===//

#include "Placement.h"

#include "ngdialect/Compiler/Passes.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/NgOps.h"

namespace mlir::ng {
#define GEN_PASS_DEF_PLACEPASS
#include "ngdialect/Compiler/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

bool ng::needsPlacement(Operation *op) {
  if (isa<ConstantOp, tensor::EmptyOp>(op))
    return llvm::any_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>);
  return op->getNumRegions() > 0 || isa<CheckSizeOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

StringRef ng::findFirstWithDevice(ArrayRef<std::string> backends) {
  for (StringRef name : backends)
    if (name != "cpu" && name != "interpreter")
      return name;
  return {};
}

namespace {
struct Candidate {
  bool supports(Operation *root) const {
    auto visit = [&](Operation *op) {
      return WalkResult(
          success(!needsPlacement(op) || isa<CheckSizeOp>(op) || backend->supports(op, options)));
    };
    return !root->walk(visit).wasInterrupted();
  }

  const Backend *backend;
  CompileOptions options;
};

struct PlacePass final : ng::impl::PlacePassBase<PlacePass> {
  using Base::Base;

  LogicalResult place(Operation *op, ArrayRef<Candidate> candidates) {
    Attribute pin = op->getAttr(kBackendAttr);
    for (const Candidate &candidate : candidates) {
      auto name = StringAttr::get(op->getContext(), candidate.options.backend);
      if ((!pin || pin == name) && candidate.supports(op)) {
        op->setAttr(kBackendAttr, name);
        return success();
      }
      if (pin == name)
        return emitError(op->getLoc())
               << "'" << op->getName() << "' is pinned to " << pin << ", which does not support it";
    }
    InFlightDiagnostic error = emitError(op->getLoc()) << "'" << op->getName() << "' is ";
    if (pin)
      error << "pinned to " << pin << ", which is not one";
    else
      error << "supported by none";
    return error << " of the back ends " << llvm::join(backends, ", ");
  }

  void runOnOperation() override {
    FailureOr<func::FuncOp> function = getEntryFunction(getOperation());
    if (failed(function))
      return signalPassFailure();
    std::vector<Candidate> candidates;
    for (const std::string &name : backends) {
      candidates.push_back({findBackend(name, function->getLoc()), {.backend = name}});
      if (!candidates.back().backend)
        return signalPassFailure();
      if (name == findFirstWithDevice(*backends))
        candidates.back().options.gpuArch = gpuArch;
    }
    for (Operation &op : function->front())
      if (needsPlacement(&op) && failed(place(&op, candidates)))
        return signalPassFailure();

    // A check is about the operands of the op after it, so there it needs no tensor moved.
    Attribute next;
    for (Operation &op : llvm::reverse(function->front())) {
      if (isa<CheckSizeOp>(op) && next)
        op.setAttr(kBackendAttr, next);
      else if (needsPlacement(&op))
        next = op.getAttr(kBackendAttr);
    }
  }
};
} // namespace
