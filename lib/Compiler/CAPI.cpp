//===- CAPI.cpp - Compiling through the C interface -----------------------===//

#include "ngdialect/Compiler/CAPI.h"

#include "FirstError.h"

#include "ngdialect/Compiler/Compile.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Formats/Formats.h"
#include "ngdialect/Runtime/TensorTypes.h"
#include "ngdialect/Transforms/BindInputs.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::ng;

static llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> openModel(const NgModelSource &source) {
  if (!source.data)
    return llvm::MemoryBuffer::getFileOrSTDIN(source.path);
  return llvm::MemoryBuffer::getMemBufferCopy({static_cast<const char *>(source.data), source.size},
                                              source.path);
}

static Type toType(NgElementType type, MLIRContext *context) {
  const ngdialect::ElementTraits &traits = ngdialect::kElementTraits[type];
  if (traits.isFloat())
    return parseType(traits.name, context);
  return IntegerType::get(context, type == NG_BOOL ? 1 : traits.size * 8,
                          traits.kind == ngdialect::ElementKind::Unsigned ? IntegerType::Unsigned
                                                                          : IntegerType::Signless);
}

static BoundInput toBoundInput(const NgBoundInput &input, MLIRContext *context) {
  const NgTensor &value = input.value;
  auto type = RankedTensorType::get({value.shape, value.rank}, toType(value.type, context));
  return {input.name,
          makeElements(type, ArrayRef(static_cast<const char *>(value.data), getByteCount(type)))};
}

/// Reads the model, binds its inputs and hands it to `use`, whose failures are diagnostics.
static bool withModel(const NgModelSource &source, NgErrorSink *errors,
                      function_ref<LogicalResult(ModuleOp)> use) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  FirstError error(&context, source.path);
  auto process = [&]() -> LogicalResult {
    auto buffer = openModel(source);
    if (!buffer)
      return emitError(UnknownLoc::get(&context), buffer.getError().message());
    OwningOpRef<ModuleOp> module = readModel(std::move(*buffer), &context);
    SmallVector<BoundInput> inputs = llvm::map_to_vector(
        ArrayRef(source.boundInputs, source.boundInputCount),
        [&](const NgBoundInput &input) { return toBoundInput(input, &context); });
    return module && succeeded(bindInputs(*module, inputs)) ? use(*module) : failure();
  };
  if (succeeded(process()))
    return true;
  if (!error.getMessage().empty())
    errors->report(errors, error.getMessage().c_str());
  return false;
}

/// Reports an error that is about another file than the model.
static LogicalResult report(llvm::Error error, NgErrorSink *errors) {
  if (!error)
    return success();
  errors->report(errors, llvm::toString(std::move(error)).c_str());
  return failure();
}

bool ngCompile(const NgCompileRequest *request, NgErrorSink *errors) {
  CompileOptions options{
      .backend = request->backend,
      .cpu = request->cpu,
      .math = request->math,
      .cpuKernels = request->cpuKernels,
      .gpuArch = request->gpuArch,
      .precision = request->precision,
      .gpuKernels = request->gpuKernels,
      .inputShapes = {request->inputShapes, request->inputShapes + request->inputShapeCount},
      .states = {request->states, request->states + request->stateCount},
      .disabledPatterns = {request->disabledPatterns,
                           request->disabledPatterns + request->disabledPatternCount},
      .foldConstants = request->foldConstants,
      .ownsWeights = true,
      .exposeNodes = request->exposeNodes};
  return withModel(request->source, errors, [&](ModuleOp module) {
    if (request->printRemarks)
      enableRemarks(*module.getContext());
    FailureOr<Artifact> artifact = compile(module, options);
    return failed(artifact) ? failure()
                            : report(writeArtifact(*artifact, request->outputPath), errors);
  });
}

static llvm::Error printToStandardOutput(ModuleOp module) {
  printModel(module, llvm::outs());
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  return code ? llvm::createFileError("<stdout>", code) : llvm::Error::success();
}

bool ngTranslate(const NgModelSource *source, const char *outputPath, NgErrorSink *errors) {
  return withModel(*source, errors, [&](ModuleOp module) {
    return StringRef(outputPath) == "-" ? report(printToStandardOutput(module), errors)
                                        : writeModel(module, outputPath);
  });
}
