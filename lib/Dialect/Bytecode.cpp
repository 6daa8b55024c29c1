//===- Bytecode.cpp - The version of the dialect in bytecode --------------===//

#include "Bytecode.h"

#include "mlir/Bytecode/BytecodeImplementation.h"

using namespace mlir;
using namespace mlir::ng;

/// Models are kept as bytecode. A change to the operands, attributes or meaning of an op raises
/// this, and overrides `upgradeFromVersion` to rewrite the older form.
constexpr uint64_t kVersion = 1;

namespace {
struct NgBytecodeInterface final : BytecodeDialectInterface {
  explicit NgBytecodeInterface(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override { writer.writeVarInt(kVersion); }

  std::unique_ptr<DialectVersion> readVersion(DialectBytecodeReader &reader) const override {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kVersion)
      return std::make_unique<DialectVersion>();
    reader.emitError() << "the model uses version " << version
                       << " of the ng dialect, but this ngdialect reads only up to version "
                       << kVersion << "; install a newer release";
    return nullptr;
  }
};
} // namespace

void ng::addBytecodeInterface(NgDialect &dialect) { dialect.addInterfaces<NgBytecodeInterface>(); }
