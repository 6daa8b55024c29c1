//===- Cpio.h - The old binary cpio archive -------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_CPIO_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_CPIO_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/bit.h"

namespace mlir::ng::ngraph {

/// The name of the empty record that ends an archive.
constexpr StringLiteral kCpioTrailer = "TRAILER!!!";

struct CpioRecord {
  StringRef name, data;
};

/// The byte order of an archive's headers and numbers, or nothing if `contents` are no archive.
std::optional<llvm::endianness> getCpioByteOrder(StringRef contents);

/// The records before the trailer. Throws FormatError.
SmallVector<CpioRecord> readCpio(StringRef archive, llvm::endianness order);

/// An archive in this machine's byte order. Throws FormatError.
std::string writeCpio(ArrayRef<CpioRecord> records);

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_CPIO_H
