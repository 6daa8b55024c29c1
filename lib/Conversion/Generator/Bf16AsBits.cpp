//===- Bf16AsBits.cpp - Keeps bf16 away from LLVM -------------------------===//

#include "FloatsAsBits.h"

#include "ngdialect/Conversion/Passes.h"

#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::ng {
#define GEN_PASS_DEF_BF16ASBITSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

void ng::replaceFloatsWithBits(Operation *root, FloatType type) {
  Type bits = IntegerType::get(type.getContext(), type.getWidth());
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType found) { return found == type ? bits : found; });
  replacer.addReplacement([&](FloatAttr value) -> Attribute {
    if (value.getType() != type)
      return value;
    return IntegerAttr::get(bits, value.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseElementsAttr values) -> Attribute {
    return values.getElementType() == type ? values.bitcast(bits) : values;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct Bf16AsBitsPass final : ng::impl::Bf16AsBitsPassBase<Bf16AsBitsPass> {
  void runOnOperation() override {
    replaceFloatsWithBits(getOperation(), BFloat16Type::get(&getContext()));
  }
};
} // namespace
