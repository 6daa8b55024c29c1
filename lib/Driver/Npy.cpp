//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A file is a magic string, a version, the length of a header, the header as a Python dictionary,
// and the elements.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Driver/Npy.h"

#include "ngdialect/Driver/Model.h"
#include "ngdialect/Support/ReplaceFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <cstring>

using namespace llvm;
using namespace ngdialect;

constexpr StringLiteral kMagic = "\x93NUMPY";

namespace {
struct Header {
  NgElementType type;
  SmallVector<int64_t> shape;
  bool isBigEndian;
  bool isColumnMajor;
};
} // namespace

/// Returns the first group of `valuePattern` in the dictionary's entry for `key`.
static std::optional<StringRef> findEntry(StringRef dictionary, StringRef key,
                                          StringRef valuePattern) {
  SmallVector<StringRef> groups;
  if (!Regex(("['\"]" + key + "['\"] *: *" + valuePattern).str()).match(dictionary, &groups))
    return std::nullopt;
  return groups[1];
}

static Expected<Header> parseHeader(StringRef dictionary) {
  std::optional<StringRef> type = findEntry(dictionary, "descr", "['\"]([^'\"]+)");
  std::optional<StringRef> order = findEntry(dictionary, "fortran_order", "(True|False)");
  std::optional<StringRef> shape = findEntry(dictionary, "shape", "\\(([^)]*)\\)");
  if (!type || !order || !shape)
    return createStringError("the header does not describe a plain array");

  StringRef code = type->ltrim("<>|=");
  std::optional<NgElementType> elementType;
  if (size_t size; !code.empty() && to_integer(code.drop_front(), size, 10))
    elementType = findElementType(ElementKind(code.front()), size);
  if (!elementType)
    return createStringError("the element type '" + *type + "' is not supported");

  Header header = {*elementType, {}, type->starts_with(">"), order == "True"};
  SmallVector<StringRef> sizes;
  // Python 2 wrote an L after each size.
  SplitString(*shape, sizes, ", L");
  bool isValid = all_of(
      sizes, [&](StringRef size) { return to_integer(size, header.shape.emplace_back(), 10); });
  if (!isValid || !getByteCount(header.type, header.shape))
    return createStringError("the shape (" + *shape + ") is not valid");
  return header;
}

static void copyFromColumnMajor(const char *source, Shape shape, size_t elementSize,
                                MutableArrayRef<char> target) {
  SmallVector<size_t> strides = {elementSize};
  for (int64_t size : shape)
    strides.push_back(strides.back() * size);
  SmallVector<int64_t> index(shape.size());
  for (size_t to = 0, from = 0; to < target.size(); to += elementSize) {
    std::memcpy(&target[to], source + from, elementSize);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      index[axis] = 0;
      from -= strides[axis + 1];
    }
  }
}

Expected<Tensor> ngdialect::parseNpy(StringRef file) {
  if (!file.consume_front(kMagic))
    return createStringError("not a .npy file");
  DataExtractor reader(file, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor cursor(0);
  unsigned version = reader.getU8(cursor);
  reader.skip(cursor, 1);
  StringRef dictionary = reader.getBytes(cursor, reader.getUnsigned(cursor, version == 1 ? 2 : 4));
  if (errorToBool(cursor.takeError()))
    return createStringError("the file is truncated inside its header");
  if (version < 1 || version > 3)
    return createStringError("version " + Twine(version) + " of the format is not supported");
  Expected<Header> header = parseHeader(dictionary);
  if (!header)
    return header.takeError();

  StringRef elements = file.drop_front(cursor.tell());
  size_t byteCount = *getByteCount(header->type, header->shape);
  if (elements.size() < byteCount)
    return createStringError("the file is truncated: " + formatType(header->type, header->shape) +
                             " takes " + Twine(byteCount) + " bytes, but it holds " +
                             Twine(elements.size()));
  Expected<Tensor> tensor = Tensor::allocate(header->type, header->shape);
  if (!tensor)
    return tensor;
  MutableArrayRef<char> bytes = tensor->getBytes();
  size_t elementSize = kElementTraits[header->type].size;
  if (header->isColumnMajor)
    copyFromColumnMajor(elements.data(), header->shape, elementSize, bytes);
  else
    copy(elements.take_front(byteCount), bytes.begin());
  if (header->isBigEndian)
    for (char *element = bytes.begin(); element != bytes.end(); element += elementSize)
      std::reverse(element, element + elementSize);
  return tensor;
}

Expected<Tensor> ngdialect::readNpy(StringRef path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return makeFileError(path, file.getError().message());
  Expected<Tensor> tensor = parseNpy((*file)->getBuffer());
  if (!tensor)
    return makeFileError(path, toString(tensor.takeError()));
  return tensor;
}

Error ngdialect::writeNpy(StringRef path, const NgTensor &tensor) {
  const ElementTraits &traits = kElementTraits[tensor.type];
  std::string shape;
  for (int64_t size : getShape(tensor))
    shape += std::to_string(size) + ",";
  std::string header = formatv("{{'descr': '<{0}{1}', 'fortran_order': False, 'shape': ({2})}",
                               char(traits.kind), traits.size, shape);
  constexpr std::array<char, 2> kVersion = {1, 0};
  size_t used = kMagic.size() + kVersion.size() + sizeof(uint16_t) + header.size() + 1;
  header.append(alignTo(used, NG_ALIGNMENT) - used, ' ').push_back('\n');

  return replaceFile(path, [&](raw_ostream &os) {
    os << kMagic << kVersion[0] << kVersion[1];
    support::endian::write<uint16_t>(os, header.size(), endianness::little);
    os << header << getBytes(tensor);
  });
}
