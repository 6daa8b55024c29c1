//===- Libraries.cpp - The passes that know the CPU libraries -------------===//

#include "Libraries.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Conversion/ToHost.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUFUSELIBRARYCALLSPASS
#define GEN_PASS_DEF_CPUTOHOSTPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Describes a scatter or a running reduction, whose result may take over its first operand.
static LibraryCall describeAccumulation(Operation *op, std::optional<Combiner> combiner,
                                        function_ref<bool(Value)> canOverwrite) {
  Value input = op->getOperand(0);
  LibraryCall call{llvm::json::Object{{"op", op->getName().stripDialect()},
                                      {"type", getElementTypeName(getElementType(input))},
                                      {"combiner", combiner ? stringifyEnum(*combiner) : ""}}};
  for (Value operand : op->getOperands())
    call.words.push_back({operand});
  call.words.push_back({op->getResult(0)});
  for (int64_t axis : llvm::seq(getRank(input)))
    call.words.push_back({input, getAxisRange(axis, axis + 1)});
  if (auto scatter = dyn_cast<ScatterOp>(op))
    call.words.push_back({scatter.getIndices(), getAxisRange(0, 1)});
  if (llvm::count(op->getOperands(), input) == 1 && canOverwrite(input))
    call.overwritten = input;
  return call;
}

namespace {
/// What the runtime itself has a kernel for.
struct BuiltinLibrary final : KernelLibrary {
  StringRef getName() const override { return "builtin"; }

  std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                      function_ref<bool(Value)> canOverwrite) const override {
    if (group.size() != 1 || !hasRankedOperands(group.front()))
      return std::nullopt;
    if (auto scatter = dyn_cast<ScatterOp>(group.front()))
      return describeAccumulation(scatter, scatter.getCombiner(), canOverwrite);
    if (auto cumulate = dyn_cast<CumulateOp>(group.front()))
      return describeAccumulation(cumulate, cumulate.getCombiner(), canOverwrite);
    auto op = dyn_cast<TopKOp>(group.front());
    if (!op)
      return std::nullopt;
    Value input = op.getInput();
    int64_t axis = op.getAxis();
    return LibraryCall{llvm::json::Object{{"op", "top_k"},
                                          {"type", getElementTypeName(getElementType(input))},
                                          {"indexType", getElementTypeName(op.getIndexType())},
                                          {"largest", op.getLargest()},
                                          {"tiesToLast", op.getTiesToLast()}},
                       {{input},
                        {op.getIndices()},
                        {op.getValues()},
                        {input, getAxisRange(0, axis)},
                        {input, getAxisRange(axis, axis + 1)},
                        {input, getAxisRange(axis + 1, getRank(input))},
                        {op.getValues(), getAxisRange(axis, axis + 1)}}};
  }
};
} // namespace

static SmallVector<const KernelLibrary *> getLibraries(bool usesOneDnn) {
  static const BuiltinLibrary builtin;
  if (!usesOneDnn)
    return {&builtin};
  return {&getOneDnnLibrary(), &builtin};
}

namespace {
struct CpuFuseLibraryCallsPass final
    : ng::impl::CpuFuseLibraryCallsPassBase<CpuFuseLibraryCallsPass> {
  using Base::Base;
  void runOnOperation() override {
    for (const KernelLibrary *library : getLibraries(usesOneDnn))
      fuseLibraryCalls(getOperation(), *library);
  }
};

struct CpuToHostPass final : ng::impl::CpuToHostPassBase<CpuToHostPass> {
  void runOnOperation() override {
    if (failed(convertToHostProgram(getOperation(), getLibraries(/*usesOneDnn=*/true))))
      signalPassFailure();
  }
};
} // namespace
