//===- CAPI.cpp - Compiling through the C interface -----------------------===//

#include "ngdialect/Compiler/CAPI.h"

#include "FirstError.h"

#include "ngdialect/Compiler/Compile.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Formats/Formats.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::ng;

static llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
openModel(const NgCompileRequest &request) {
  if (!request.modelData)
    return llvm::MemoryBuffer::getFile(request.modelPath);
  return llvm::MemoryBuffer::getMemBufferCopy(
      {static_cast<const char *>(request.modelData), request.modelSize}, request.modelPath);
}

static llvm::Error compileRequest(const NgCompileRequest &request) {
  auto buffer = openModel(request);
  if (!buffer)
    return llvm::createStringError(Twine(request.modelPath) + ": " + buffer.getError().message());

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  FirstError error(&context, request.modelPath);
  OwningOpRef<ModuleOp> module = readModel(std::move(*buffer), &context);
  CompileOptions options{
      .backend = request.backend,
      .cpu = request.cpu,
      .inputShapes = {request.inputShapes, request.inputShapes + request.inputShapeCount},
      .foldConstants = request.foldConstants,
      .exposeNodes = request.exposeNodes};
  FailureOr<Artifact> artifact = module ? compile(*module, options) : FailureOr<Artifact>();
  if (failed(artifact))
    return llvm::createStringError(error.getMessage());
  return writeArtifact(*artifact, request.outputPath);
}

bool ngCompile(const NgCompileRequest *request, NgErrorSink *errors) {
  llvm::Error error = compileRequest(*request);
  if (!error)
    return true;
  errors->report(errors, llvm::toString(std::move(error)).c_str());
  return false;
}
