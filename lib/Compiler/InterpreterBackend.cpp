//===- InterpreterBackend.cpp - Artifacts for the interpreter -------------===//

#include "Backends.h"

#include "ngdialect/Transforms/Passes.h"

#include "mlir/Bytecode/BytecodeWriter.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
/// Does as little as it can to the graph, so that it stays an independent check on the others.
struct InterpreterBackend final : Backend {
  LogicalResult compile(ModuleOp module, const CompileOptions &,
                        Artifact &artifact) const override {
    decomposeAll(module, [](Operation *) { return true; });
    artifact.metadata["engine"] = "compiler";
    artifact.metadata["steps"] = llvm::json::Array();
    llvm::raw_string_ostream stream(artifact.code);
    return writeBytecodeToFile(module, stream);
  }
};
} // namespace

std::unique_ptr<Backend> ng::createInterpreterBackend() {
  return std::make_unique<InterpreterBackend>();
}
