//===- Tensors.h - ONNX's element types and stored tensors ----------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_TENSORS_H
#define NGDIALECT_LIB_FORMATS_ONNX_TENSORS_H

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>
#include <map>

namespace onnx {
class TensorProto;
class TypeProto;
} // namespace onnx

namespace mlir::ng::onnx_import {

/// The type that a TensorProto.DataType stands for.
Type importElementType(int64_t dataType, MLIRContext *context);

void exportType(RankedTensorType type, onnx::TypeProto &proto);

/// A tensor type whose static sizes are not negative, and have a product that cannot overflow.
RankedTensorType getCheckedTensorType(ArrayRef<int64_t> shape, Type elementType);

class TensorReader {
public:
  TensorReader(StringRef modelPath, MLIRContext *context)
      : modelPath(modelPath.str()), context(context) {}

  /// Moves the data out of `tensor`, or maps it from its external file.
  ElementsAttr take(onnx::TensorProto &tensor);

  /// The external files that tensors have come from.
  SmallVector<StringRef> getExternalFiles() const;

private:
  AsmResourceBlob takeData(onnx::TensorProto &tensor, Type elementType);
  AsmResourceBlob mapExternalData(const onnx::TensorProto &tensor, size_t alignment);
  std::shared_ptr<llvm::MemoryBuffer> openExternalFile(const std::string &location);

  std::filesystem::path modelPath;
  MLIRContext *context;
  std::map<std::string, std::shared_ptr<llvm::MemoryBuffer>> externalFiles;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_TENSORS_H
