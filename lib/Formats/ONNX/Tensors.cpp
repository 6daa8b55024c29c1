//===- Tensors.cpp - ONNX's element types and stored tensors --------------===//

#include "Tensors.h"

#include "ImportError.h"

#include "ngdialect/Dialect/Elements.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;
using onnx::TensorProto;

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "ONNX data is used as it is stored");

static auto getElementTypes(MLIRContext *context) {
  mlir::Builder b(context);
  return std::to_array<std::pair<TensorProto::DataType, Type>>(
      {{TensorProto::BOOL, b.getI1Type()},
       {TensorProto::INT8, b.getI8Type()},
       {TensorProto::INT16, b.getI16Type()},
       {TensorProto::INT32, b.getI32Type()},
       {TensorProto::INT64, b.getI64Type()},
       {TensorProto::UINT8, b.getIntegerType(8, /*isSigned=*/false)},
       {TensorProto::UINT16, b.getIntegerType(16, /*isSigned=*/false)},
       {TensorProto::UINT32, b.getIntegerType(32, /*isSigned=*/false)},
       {TensorProto::UINT64, b.getIntegerType(64, /*isSigned=*/false)},
       {TensorProto::FLOAT16, b.getF16Type()},
       {TensorProto::BFLOAT16, b.getBF16Type()},
       {TensorProto::FLOAT, b.getF32Type()},
       {TensorProto::DOUBLE, b.getF64Type()}});
}

void onnx_import::exportType(RankedTensorType type, onnx::TypeProto &proto) {
  onnx::TypeProto::Tensor &tensor = *proto.mutable_tensor_type();
  for (auto [code, elementType] : getElementTypes(type.getContext()))
    if (elementType == type.getElementType())
      tensor.set_elem_type(code);
  onnx::TensorShapeProto &shape = *tensor.mutable_shape();
  for (int64_t size : type.getShape())
    if (auto *dimension = shape.add_dim(); ShapedType::isStatic(size))
      dimension->set_dim_value(size);
}

Type onnx_import::importElementType(int64_t dataType, MLIRContext *context) {
  for (auto [code, type] : getElementTypes(context))
    if (code == dataType)
      return type;
  require(llvm::isInt<32>(dataType) && TensorProto::DataType_IsValid(dataType),
          "{0} is not an element type", dataType);
  fail("the element type {0} is not supported", TensorProto::DataType_Name(dataType));
}

RankedTensorType onnx_import::getCheckedTensorType(ArrayRef<int64_t> shape, Type elementType) {
  double count = 1;
  for (int64_t size : llvm::make_filter_range(shape, ShapedType::isStatic)) {
    require(size >= 0, "a size cannot be {0}", size);
    count *= std::max<int64_t>(size, 1);
  }
  require(count <= kMaxElementCount, "the shape has too many elements");
  return RankedTensorType::get(shape, elementType);
}

/// A blob of `data` that keeps `owner` alive.
static AsmResourceBlob shareData(StringRef data, size_t alignment, std::shared_ptr<void> owner) {
  ArrayRef bytes(data.data(), data.size());
  if (!llvm::isAddrAligned(llvm::Align(alignment), data.data()))
    return HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, alignment);
  return UnmanagedAsmResourceBlob::allocateWithAlign(bytes, alignment,
                                                     [owner](void *, size_t, size_t) {});
}

/// The low `width` bytes of each value: a typed field holds narrower elements one to an entry.
template <typename Field>
static std::string packField(const Field &field, size_t width) {
  std::string bytes;
  for (auto value : field)
    bytes.append(reinterpret_cast<const char *>(&value), width);
  return bytes;
}

static std::string takeInlineData(TensorProto &tensor, size_t width) {
  if (tensor.has_raw_data())
    return std::move(*tensor.mutable_raw_data());
  switch (tensor.data_type()) {
  case TensorProto::FLOAT:
    return packField(tensor.float_data(), width);
  case TensorProto::DOUBLE:
    return packField(tensor.double_data(), width);
  case TensorProto::INT64:
    return packField(tensor.int64_data(), width);
  case TensorProto::UINT32:
  case TensorProto::UINT64:
    return packField(tensor.uint64_data(), width);
  default:
    return packField(tensor.int32_data(), width);
  }
}

ElementsAttr TensorReader::take(TensorProto &tensor) {
  SmallVector<int64_t> shape(tensor.dims().begin(), tensor.dims().end());
  require(ShapedType::isStaticShape(shape), "a size cannot be {0}", ShapedType::kDynamic);
  auto type = getCheckedTensorType(shape, importElementType(tensor.data_type(), context));
  AsmResourceBlob blob = takeData(tensor, type.getElementType());
  int64_t byteCount = blob.getData().size();
  require(byteCount == getByteCount(type), "{0} needs {1} bytes of data, but has {2}", type,
          getByteCount(type), byteCount);
  return makeElements(type, std::move(blob));
}

AsmResourceBlob TensorReader::takeData(TensorProto &tensor, Type elementType) {
  size_t width = getElementByteCount(elementType);
  if (tensor.data_location() == TensorProto::EXTERNAL)
    return mapExternalData(tensor, width);
  auto bytes = std::make_shared<std::string>(takeInlineData(tensor, width));
  return shareData(*bytes, width, bytes);
}

AsmResourceBlob TensorReader::mapExternalData(const TensorProto &tensor, size_t alignment) {
  std::map<std::string, std::string> entries;
  for (const onnx::StringStringEntryProto &entry : tensor.external_data())
    entries[entry.key()] = entry.value();
  std::shared_ptr<llvm::MemoryBuffer> file = openExternalFile(entries["location"]);
  auto getCount = [&](const char *key, uint64_t limit, uint64_t count) {
    if (entries.contains(key))
      require(llvm::to_integer(entries[key], count, 10) && count <= limit,
              "the {0} '{1}' does not lie within '{2}', which has {3} bytes", key, entries[key],
              entries["location"], file->getBufferSize());
    return count;
  };
  StringRef data = file->getBuffer().drop_front(getCount("offset", file->getBufferSize(), 0));
  return shareData(data.take_front(getCount("length", data.size(), data.size())), alignment, file);
}

std::shared_ptr<llvm::MemoryBuffer> TensorReader::openExternalFile(const std::string &location) {
  std::error_code error;
  require(fs::is_regular_file(modelPath, error),
          "external data needs a model that is read from a file");
  fs::path folder = fs::canonical(fs::absolute(modelPath).parent_path());
  fs::path path = fs::weakly_canonical(folder / location);
  require(fs::path(location).is_relative() && *path.lexically_relative(folder).begin() != "..",
          "the external data '{0}' must be a relative path within the model's folder", location);
  require(fs::is_regular_file(path, error), "cannot find the external data '{0}'", location);

  std::shared_ptr<llvm::MemoryBuffer> &file = externalFiles[path.string()];
  if (!file) {
    auto opened = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                              /*RequiresNullTerminator=*/false);
    require(bool(opened), "cannot read the external data '{0}': {1}", location,
            opened.getError().message());
    file = std::move(*opened);
  }
  return file;
}

SmallVector<StringRef> TensorReader::getExternalFiles() const {
  return llvm::to_vector_of<StringRef>(llvm::make_first_range(externalFiles));
}
