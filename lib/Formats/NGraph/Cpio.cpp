//===- Cpio.cpp - The old binary cpio archive -----------------------------===//

#include "Cpio.h"

#include "FormatError.h"

#include "ngdialect/Formats/NGraph.h"

#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;
using llvm::endianness;

constexpr uint16_t kMagicNumber = 070707;

namespace {
/// The 16-bit words of a record's header that matter. The others are zero.
enum HeaderWord { Magic = 0, NameSize = 10, DataSizeHigh, DataSizeLow, WordCount };
} // namespace

std::optional<endianness> ngraph::getCpioByteOrder(StringRef contents) {
  for (endianness order : {endianness::little, endianness::big})
    if (contents.size() >= 2 &&
        llvm::support::endian::read16(contents.data(), order) == kMagicNumber)
      return order;
  return std::nullopt;
}

bool ng::isCpio(StringRef contents) { return getCpioByteOrder(contents).has_value(); }

SmallVector<CpioRecord> ngraph::readCpio(StringRef archive, endianness order) {
  size_t offset = 0;
  auto take = [&](size_t size) {
    if (offset + size > archive.size())
      refuse("the cpio archive is truncated: it ends after " + Twine(archive.size()) + " bytes");
    return archive.substr(std::exchange(offset, offset + llvm::alignTo(size, 2)), size);
  };
  SmallVector<CpioRecord> records;
  while (true) {
    StringRef header = take(WordCount * 2);
    auto getWord = [&](HeaderWord word) -> size_t {
      return llvm::support::endian::read16(header.data() + word * 2, order);
    };
    if (getWord(Magic) != kMagicNumber)
      refuse("the cpio archive is damaged: no record starts at byte " +
             Twine(offset - header.size()));
    StringRef name = take(getWord(NameSize)).split('\0').first;
    if (name == kCpioTrailer)
      return records;
    records.push_back({name, take(getWord(DataSizeHigh) << 16 | getWord(DataSizeLow))});
  }
}

std::string ngraph::writeCpio(ArrayRef<CpioRecord> records) {
  std::string archive;
  auto put = [&](StringRef bytes) {
    archive += bytes;
    archive.resize(llvm::alignTo(archive.size(), 2));
  };
  auto putRecord = [&](CpioRecord record) {
    if (!llvm::isUInt<32>(record.data.size()))
      refuse("'" + record.name + "' is larger than the 4 GiB that cpio allows; write .mlirbc");
    std::array<uint16_t, WordCount> header{};
    header[Magic] = kMagicNumber;
    header[NameSize] = record.name.size() + 1;
    header[DataSizeHigh] = record.data.size() >> 16;
    header[DataSizeLow] = record.data.size();
    put({reinterpret_cast<const char *>(header.data()), sizeof(header)});
    put(record.name.str() + '\0');
    put(record.data);
  };
  llvm::for_each(records, putRecord);
  putRecord({kCpioTrailer, ""});
  return archive;
}
