//===- ReadONNX.cpp - Reading ONNX models ---------------------------------===//

#include "GraphImporter.h"

#include "ngdialect/Formats/ONNX.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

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
    importer.importModel(model, *module);
  } catch (const std::exception &error) {
    StringRef opType = importer.getOpType();
    emitError(importer.getLocation()) << opType << (opType.empty() ? "" : ": ") << error.what();
    return nullptr;
  }
  return module;
}
