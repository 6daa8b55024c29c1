//===- Fields.cpp - The keys of a JSON object, with their types checked ---===//

#include "Fields.h"

#include "Literals.h"

#include "llvm/ADT/StringExtras.h"

#include <nlohmann/json.hpp>

using namespace mlir;
using namespace mlir::ng::ngraph;

/// Far above any real size, and far enough below overflow for any byte count.
constexpr double kMaxSize = int64_t(1) << 48;

static const Json &expect(const Json &value, bool isValid, const Twine &what,
                          const Twine &expected) {
  if (isValid)
    return value;
  std::string found = value.is_structured() ? std::string("an ") + value.type_name() : value.dump();
  refuse(what + " must be " + expected + ", but is " + found);
}

static int64_t toInteger(const Json &value, const Twine &what) {
  expect(value, value.is_number_integer(), what, "an integer");
  return expect(value, std::abs(value.get<double>()) <= kMaxSize, what, "within 2^48 of zero");
}

Fields::Fields(const Json &object, const Twine &what)
    : object(&expect(object, object.is_object(), what, "an object")) {}

bool Fields::has(StringRef key) const { return object->contains(std::string_view(key)); }

bool Fields::isObject(StringRef key) const { return get(key).is_object(); }

const Json &Fields::get(StringRef key) const {
  auto found = object->find(std::string_view(key));
  if (found == object->end())
    refuse("the key '" + key + "' is missing");
  return *found;
}

Fields Fields::getObject(StringRef key) const { return {get(key), "'" + key + "'"}; }

ArrayRef<Json> Fields::getArray(StringRef key) const {
  const Json &value = get(key);
  return expect(value, value.is_array(), "'" + key + "'", "an array")
      .get_ref<const Json::array_t &>();
}

const std::string &Fields::getString(StringRef key) const {
  const Json &value = get(key);
  return expect(value, value.is_string(), "'" + key + "'", "a string")
      .get_ref<const std::string &>();
}

bool Fields::getFlag(StringRef key, std::optional<bool> fallback) const {
  if (fallback && !has(key))
    return *fallback;
  return expect(get(key), get(key).is_boolean(), "'" + key + "'", "true or false");
}

int64_t Fields::getInteger(StringRef key, std::optional<int64_t> fallback) const {
  return fallback && !has(key) ? *fallback : toInteger(get(key), "'" + key + "'");
}

uint64_t Fields::getBits(StringRef key) const {
  return expect(get(key), get(key).is_number_integer(), "'" + key + "'", "an integer");
}

double Fields::getReal(StringRef key) const {
  if (get(key).is_string())
    return parseReal(getString(key));
  return expect(get(key), get(key).is_number(), "'" + key + "'", "a number");
}

Integers Fields::getIntegers(StringRef key) const {
  return llvm::map_to_vector(
      getArray(key), [&](const Json &entry) { return toInteger(entry, "each of '" + key + "'"); });
}

int64_t Fields::getChoice(StringRef key, ArrayRef<StringRef> names,
                          std::optional<int64_t> fallback) const {
  if (fallback && !has(key))
    return *fallback;
  const Json &value = get(key);
  auto positions = llvm::seq<int64_t>(names.size());
  auto found = llvm::find_if(positions, [&](int64_t position) {
    return value.is_string() ? names[position].equals_insensitive(getString(key))
                             : value == position;
  });
  expect(value, found != positions.end(), "'" + key + "'",
         "0 to " + Twine(names.size() - 1) + " (" + llvm::join(names, ", ") + ")");
  return *found;
}

Type Fields::getElementType(StringRef key, MLIRContext *context) const {
  return parseElementType(
      isObject(key) ? getObject(key).getString("c_type_string") : getString(key), context);
}

TensorType Fields::getTensorType(StringRef key, Type elementType) const {
  if (get(key).is_null())
    return UnrankedTensorType::get(elementType);
  Integers shape;
  double count = 1;
  for (const Json &entry : getArray(key)) {
    int64_t size = entry.is_null() ? 1 : toInteger(entry, "each of '" + key + "'");
    expect(entry, size >= 0, "each of '" + key + "'", "0 or more");
    count *= std::max<int64_t>(size, 1);
    shape.push_back(entry.is_null() ? ShapedType::kDynamic : size);
  }
  if (count > kMaxSize)
    refuse("'" + key + "' has too many elements");
  return RankedTensorType::get(shape, elementType);
}
