//===- Bf16AsBits.cpp - Keeps bf16 away from LLVM -------------------------===//

#include "ngdialect/Conversion/Passes.h"

#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::ng {
#define GEN_PASS_DEF_BF16ASBITSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct Bf16AsBitsPass final : ng::impl::Bf16AsBitsPassBase<Bf16AsBitsPass> {
  void runOnOperation() override {
    Type bits = IntegerType::get(&getContext(), 16);
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](BFloat16Type) { return bits; });
    replacer.addReplacement([&](FloatAttr value) -> Attribute {
      if (!value.getType().isBF16())
        return value;
      return IntegerAttr::get(bits, value.getValue().bitcastToAPInt());
    });
    replacer.addReplacement([&](DenseElementsAttr values) -> Attribute {
      return values.getElementType().isBF16() ? values.bitcast(bits) : values;
    });
    replacer.recursivelyReplaceElementsIn(getOperation(), /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false, /*replaceTypes=*/true);
  }
};
} // namespace
