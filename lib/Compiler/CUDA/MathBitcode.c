//===- MathBitcode.c - The part of libclc that the compiler carries -------===//

#include <stddef.h>

alignas(8) const unsigned char ngMathBitcode[] = {
#embed NG_MATH_BITCODE
};
const size_t ngMathBitcodeSize = sizeof(ngMathBitcode);
