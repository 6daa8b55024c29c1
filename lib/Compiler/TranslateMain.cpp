//===- TranslateMain.cpp - The ng-translate driver ------------------------===//

#include "FirstError.h"

#include "ngdialect/Compiler/CAPI.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Formats/Formats.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::ng;
namespace cl = llvm::cl;

static llvm::Error translate(StringRef input, StringRef output) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!buffer)
    return llvm::createStringError(input + ": " + buffer.getError().message());
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  FirstError error(&context, input);
  OwningOpRef<ModuleOp> module = readModel(std::move(*buffer), &context);
  if (!module || (output != "-" && failed(writeModel(*module, output))))
    return llvm::createStringError(error.getMessage());
  if (output != "-")
    return llvm::Error::success();

  printModel(*module, llvm::outs());
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  return code ? llvm::createFileError("<stdout>", code) : llvm::Error::success();
}

int ngTranslateMain(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("MODEL"), cl::cat(category));
  cl::opt<std::string> output(
      "o", cl::init("-"), cl::value_desc("OUT"), cl::cat(category),
      cl::desc("The .mlir, .mlirbc, .json or .cpio file to write, in place of printing MLIR"));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](raw_ostream &stream) { stream << "ngdialect " NG_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, "Converts a model to another format\n");
  llvm::Error error = translate(input, output);
  if (!error)
    return 0;
  llvm::WithColor::error(llvm::errs(), "ng-translate") << toString(std::move(error)) << "\n";
  return 1;
}
