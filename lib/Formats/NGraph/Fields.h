//===- Fields.h - The keys of a JSON object, with their types checked -----===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_FIELDS_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_FIELDS_H

#include "FormatError.h"

#include "mlir/IR/BuiltinTypes.h"

#include <nlohmann/json_fwd.hpp>

namespace mlir::ng::ngraph {

using Json = nlohmann::json;
using Integers = SmallVector<int64_t>;

/// A view of a JSON object. A getter throws a FormatError that names the key if its value has the
/// wrong type, or if it is missing and there is no fallback.
class Fields {
public:
  /// `what` names the object in the error if it is none.
  Fields(const Json &object, const Twine &what);

  bool has(StringRef key) const;
  /// `key`, or `olderKey` if only that is present.
  StringRef either(StringRef key, StringRef olderKey) const {
    return !has(key) && has(olderKey) ? olderKey : key;
  }
  bool isObject(StringRef key) const;

  Fields getObject(StringRef key) const;
  ArrayRef<Json> getArray(StringRef key) const;
  const std::string &getString(StringRef key) const;
  bool getFlag(StringRef key, std::optional<bool> fallback = {}) const;
  /// An integer that is small enough to compute sizes with.
  int64_t getInteger(StringRef key, std::optional<int64_t> fallback = {}) const;
  /// Any signed or unsigned 64-bit integer.
  uint64_t getBits(StringRef key) const;
  /// A number, or a string that holds one.
  double getReal(StringRef key) const;
  Integers getIntegers(StringRef key) const;
  /// The position among `names` of a value that is that position, or that name in any case.
  int64_t getChoice(StringRef key, ArrayRef<StringRef> names,
                    std::optional<int64_t> fallback = {}) const;
  Type getElementType(StringRef key, MLIRContext *context) const;
  /// A tensor type with the partial shape at `key`.
  TensorType getTensorType(StringRef key, Type elementType) const;

private:
  const Json &get(StringRef key) const;

  const Json *object;
};

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_FIELDS_H
