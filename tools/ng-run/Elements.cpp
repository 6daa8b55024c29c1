//===- Elements.cpp - Single elements of tensors of any type --------------===//

#include "Elements.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cstring>

using namespace llvm;
using namespace ngdialect;

static const fltSemantics &getHalfSemantics(NgElementType type) {
  return type == NG_F16 ? APFloat::IEEEhalf() : APFloat::BFloat();
}

static APInt getBits(const NgTensor &tensor, size_t index) {
  size_t size = kElementTraits[tensor.type].size;
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char *>(tensor.data) + index * size, size);
  return APInt(8 * size, bits);
}

static bool isSigned(NgElementType type) {
  return kElementTraits[type].kind == ElementKind::Signed;
}

double ngdialect::getElement(const NgTensor &tensor, size_t index) {
  switch (tensor.type) {
  case NG_F32:
    return static_cast<const float *>(tensor.data)[index];
  case NG_F64:
    return static_cast<const double *>(tensor.data)[index];
  case NG_F16:
  case NG_BF16:
    return APFloat(getHalfSemantics(tensor.type), getBits(tensor, index)).convertToDouble();
  default:
    return getBits(tensor, index).roundToDouble(isSigned(tensor.type));
  }
}

std::string ngdialect::formatElement(const NgTensor &tensor, size_t index, int digits) {
  if (kElementTraits[tensor.type].isFloat())
    return to_string(format("%.*g", digits, getElement(tensor, index)));
  return toString(getBits(tensor, index), /*Radix=*/10, isSigned(tensor.type));
}

static uint64_t encode(NgElementType type, double value) {
  switch (type) {
  case NG_F32:
    return bit_cast<uint32_t>(float(value));
  case NG_F64:
    return bit_cast<uint64_t>(value);
  case NG_F16:
  case NG_BF16: {
    APFloat half(value);
    bool losesInfo;
    half.convert(getHalfSemantics(type), APFloat::rmNearestTiesToEven, &losesInfo);
    return half.bitcastToAPInt().getZExtValue();
  }
  default:
    return int64_t(value);
  }
}

void ngdialect::setElement(Tensor &tensor, size_t index, double value) {
  NgElementType type = tensor.getView().type;
  uint64_t bits = encode(type, value);
  size_t size = kElementTraits[type].size;
  std::memcpy(&tensor.getBytes()[index * size], &bits, size);
}
