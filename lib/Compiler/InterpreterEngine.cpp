//===- InterpreterEngine.cpp - The interpreter as an engine of the runtime -===//

#include "FirstError.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Formats/Formats.h"
#include "ngdialect/Interpreter/Interpreter.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
struct Program {
  llvm::Error load(StringRef bytecode);
  llvm::Error run(NgCall *call) const;

  /// Multithreading makes it safe for runs to create attributes at once.
  MLIRContext context{MLIRContext::Threading::ENABLED};
  OwningOpRef<ModuleOp> module;
  FunctionType signature;
  std::optional<Interpreter> interpreter;
};
} // namespace

llvm::Error Program::load(StringRef bytecode) {
  constexpr StringLiteral kName = "the artifact's code";
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  FirstError error(&context, kName);
  module =
      readModel(llvm::MemoryBuffer::getMemBuffer(bytecode, kName, /*RequiresNullTerminator=*/false),
                &context);
  FailureOr<func::FuncOp> entry = module ? getEntryFunction(*module) : FailureOr<func::FuncOp>();
  if (failed(entry))
    return llvm::createStringError(error.getMessage());
  signature = entry->getFunctionType();
  return Interpreter::create(*entry).moveInto(interpreter);
}

llvm::Error Program::run(NgCall *call) const {
  SmallVector<Tensor> inputs, results;
  for (auto [position, type] : llvm::enumerate(signature.getInputs())) {
    auto [data, shape] = call->inputs[position];
    inputs.push_back(Tensor::borrow(getElementTypeOrSelf(type),
                                    ArrayRef(shape, cast<ShapedType>(type).getRank()), data));
  }
  if (llvm::Error error = interpreter->run(inputs, call->index).moveInto(results))
    return error;
  for (auto [position, result] : llvm::enumerate(results)) {
    void *output = call->getOutput(call, position, result.getShape().data());
    if (!output)
      break;
    llvm::copy(result.getBytes(), static_cast<char *>(output));
  }
  return llvm::Error::success();
}

static void *loadProgram(const void *code, size_t byteCount, NgErrorSink *errors) {
  auto program = std::make_unique<Program>();
  if (llvm::Error error = program->load({static_cast<const char *>(code), byteCount})) {
    errors->report(errors, toString(std::move(error)).c_str());
    return nullptr;
  }
  return program.release();
}

static void unloadProgram(void *program) { delete static_cast<Program *>(program); }

static void runProgram(void *program, NgCall *call) {
  if (llvm::Error error = static_cast<const Program *>(program)->run(call))
    call->fail(call, toString(std::move(error)).c_str(), 0, 0);
}

extern "C" NG_API const NgEngine ngEngine = {NG_ABI_VERSION, loadProgram, unloadProgram,
                                             runProgram};
