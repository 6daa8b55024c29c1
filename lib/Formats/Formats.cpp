//===- Formats.cpp - Reading and writing models in any format -------------===//

#include "ngdialect/Formats/Formats.h"

#include "ngdialect/Formats/NGraph.h"
#include "ngdialect/Formats/ONNX.h"
#include "ngdialect/Runtime/ArtifactFormat.h"
#include "ngdialect/Support/ReplaceFile.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::ng;
using llvm::MemoryBuffer;

namespace {
enum class Format { Text, Bytecode, JSON, Cpio, ONNX };
} // namespace

constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

static std::optional<Format> getFormatByName(StringRef path) {
  return llvm::StringSwitch<std::optional<Format>>(llvm::sys::path::extension(path))
      .CaseLower(".mlir", Format::Text)
      .CaseLower(".mlirbc", Format::Bytecode)
      .CaseLower(".json", Format::JSON)
      .CaseLower(".cpio", Format::Cpio)
      .CaseLower(".onnx", Format::ONNX)
      .Default(std::nullopt);
}

static Format detectFormat(llvm::MemoryBufferRef buffer) {
  StringRef contents = buffer.getBuffer();
  if (isBytecode(buffer))
    return Format::Bytecode;
  if (isCpio(contents))
    return Format::Cpio;
  if (std::optional<Format> format = getFormatByName(buffer.getBufferIdentifier()))
    return *format;
  // The tag of an ONNX model's first field, its IR version.
  if (contents.starts_with("\x08"))
    return Format::ONNX;
  contents.consume_front(kByteOrderMark);
  return contents.ltrim().starts_with("[") ? Format::JSON : Format::Text;
}

/// Why a file that is easily mistaken for a model is none, or an empty string.
static StringRef explainNonModel(StringRef contents) {
  if (contents.empty())
    return "the file is empty";
  if (contents.starts_with({ngdialect::kArtifactMagic.data(), ngdialect::kArtifactMagic.size()}))
    return "this is a compiled artifact, which can only be run; give the model it came from";
  if (contents.starts_with("\x1F\x8B"))
    return "the file is compressed; unpack it with gunzip first";
  return "";
}

static OwningOpRef<ModuleOp> readMLIR(std::unique_ptr<MemoryBuffer> buffer, MLIRContext *context) {
  // Bytecode's weights are used in place, so the buffer needs their alignment.
  constexpr auto kAlignment = llvm::Align::Constant<64>();
  StringRef contents = buffer->getBuffer();
  if (contents.consume_front(kByteOrderMark) ||
      (isBytecode(*buffer) && !llvm::isAddrAligned(kAlignment, contents.data()))) {
    auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
        contents.size(), buffer->getBufferIdentifier(), kAlignment);
    llvm::copy(contents, copy->getBufferStart());
    buffer = std::move(copy);
  }
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(buffer), SMLoc());
  return parseSourceFile<ModuleOp>(sources, ParserConfig(context, /*verifyAfterParse=*/false));
}

static OwningOpRef<ModuleOp> readUnverified(std::unique_ptr<MemoryBuffer> buffer,
                                            MLIRContext *context) {
  auto refuse = [&](StringRef reason) {
    emitError(FileLineColLoc::get(context, buffer->getBufferIdentifier(), 0, 0), reason);
    return nullptr;
  };
  if (StringRef reason = explainNonModel(buffer->getBuffer()); !reason.empty())
    return refuse(reason);
  switch (detectFormat(*buffer)) {
  case Format::Bytecode:
    if (!isBytecode(*buffer))
      return refuse("this is not MLIR bytecode");
    [[fallthrough]];
  case Format::Text:
    return readMLIR(std::move(buffer), context);
  case Format::JSON:
  case Format::Cpio:
    return readNGraph(*buffer, context);
  case Format::ONNX:
    return readONNX(*buffer, context);
  }
  llvm_unreachable("unknown format");
}

OwningOpRef<ModuleOp> ng::readModel(std::unique_ptr<MemoryBuffer> buffer, MLIRContext *context) {
  OwningOpRef<ModuleOp> module = readUnverified(std::move(buffer), context);
  if (!module || failed(verify(*module)))
    return nullptr;
  return module;
}

void ng::printModel(ModuleOp module, raw_ostream &stream) {
  module.print(stream, OpPrintingFlags().enableDebugInfo());
}

LogicalResult ng::writeModel(ModuleOp module, StringRef path) {
  Location loc = FileLineColLoc::get(module.getContext(), path, 0, 0);
  auto write = [&](function_ref<void(raw_ostream &)> contents) -> LogicalResult {
    if (llvm::Error error = ngdialect::replaceFile(path, contents))
      return emitError(loc) << "cannot write " << toString(std::move(error));
    return success();
  };
  std::optional<Format> format = getFormatByName(path);
  if (!format || format == Format::ONNX)
    return emitError(loc) << "cannot write '" << path
                          << "': the name must end in .mlir, .mlirbc, .json or .cpio";
  if (format == Format::Text)
    return write([&](raw_ostream &stream) { printModel(module, stream); });
  // Writing bytecode fails only when an older version of its container is asked for.
  if (format == Format::Bytecode)
    return write([&](raw_ostream &stream) { (void)writeBytecodeToFile(module, stream); });
  FailureOr<std::string> contents =
      writeNGraph(module, format == Format::JSON ? NGraphContainer::JSON : NGraphContainer::Cpio);
  return failed(contents) ? failure() : write([&](raw_ostream &stream) { stream << *contents; });
}
