//===- TopK.cpp - A host program that makes one library call --------------===//
//
// Takes a tensor of rank 3 and k, and returns the indices and values that step 0 selects.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Runtime/ABI.h"

extern "C" NG_API void ng_main(NgCall *call) { // NOLINT(readability-identifier-naming)
  auto [data, shape] = call->inputs[0];
  int64_t k = *static_cast<const int64_t *>(call->inputs[1].data);
  int64_t resultShape[] = {shape[0], k, shape[2]};
  void *indices = call->getOutput(call, 0, resultShape);
  void *values = call->getOutput(call, 1, resultShape);
  if (!indices || !values)
    return;
  NgWord arguments[] = {
      NgWord(data), NgWord(indices), NgWord(values), shape[0], shape[1], shape[2], k};
  call->callLibrary(call, 0, arguments);
}
