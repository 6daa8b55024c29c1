//===- Literals.h - How nGraph spells element types and numbers -----------===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_LITERALS_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_LITERALS_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::ng::ngraph {

// The parsers throw FormatError.

Type parseElementType(StringRef spelling, MLIRContext *context);
StringRef spellElementType(Type type);

/// Takes whatever `strtod` does in the C locale.
double parseReal(const std::string &text);
/// The shortest text that parseReal turns back into `value`.
std::string spellReal(double value);

/// Stores one element at `target`. Integers are exact in all 64 bits.
void parseElement(const std::string &text, Type type, char *target);
/// Text that parseElement turns back into the same bits, except that a signalling NaN turns quiet.
std::string spellElement(const char *source, Type type);

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_LITERALS_H
