//===- ReadONNX.cpp - Reading ONNX models ---------------------------------===//

#include "GraphImporter.h"

#include "ngdialect/Formats/ONNX.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static void keepMetadata(const onnx::ModelProto &model, ModuleOp module) {
  Builder builder(module);
  NamedAttrList entries;
  auto keep = [&](StringRef key, StringRef text) {
    if (!key.empty())
      entries.set(key, builder.getStringAttr(text));
  };
  std::string version = model.has_model_version() ? std::to_string(model.model_version()) : "";
  for (auto [key, text] : std::initializer_list<std::pair<StringRef, StringRef>>{
           {"doc_string", model.doc_string()},
           {"domain", model.domain()},
           {"graph_name", model.graph().name()},
           {"model_version", version},
           {"producer_name", model.producer_name()},
           {"producer_version", model.producer_version()}})
    if (!text.empty())
      keep(key, text);
  for (const onnx::StringStringEntryProto &property : model.metadata_props())
    keep(property.key(), property.value());
  if (!entries.empty())
    module->setAttr(kMetadataAttr, builder.getDictionaryAttr(entries));
}

OwningOpRef<ModuleOp> ng::readONNX(llvm::MemoryBufferRef buffer, MLIRContext *context) {
  context->loadDialect<NgDialect, func::FuncDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  GraphImporter importer(buffer.getBufferIdentifier(), context);
  try {
    require(buffer.getBufferSize() <= INT_MAX,
            "an ONNX file holds at most 2 GiB; larger weights must be external data");
    onnx::ModelProto model;
    require(model.ParseFromArray(buffer.getBufferStart(), buffer.getBufferSize()) &&
                model.has_graph(),
            "the file is truncated, or is not an ONNX model");
    keepMetadata(model, *module);
    importer.importModel(model, *module);
  } catch (const std::exception &error) {
    StringRef opType = importer.getOpType();
    emitError(importer.getLocation()) << opType << (opType.empty() ? "" : ": ") << error.what();
    return nullptr;
  }
  return module;
}
