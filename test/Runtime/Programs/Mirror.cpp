//===- Mirror.cpp - A host program that uses the arena, weights and kernels ===//
//
// Computes reverse(x) * weight + y + BIAS for two f32 vectors. Reversing shows any overlap of the
// result with an input. The second result is the arena's first word as the call found it.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Runtime/ABI.h"

#include <cstring>

static int64_t scale(const NgWord *arguments, int64_t begin, int64_t end, void *, int64_t) {
  const auto *x = reinterpret_cast<const float *>(arguments[0]);
  auto *scaled = reinterpret_cast<float *>(arguments[1]);
  for (int64_t i = begin; i < end; ++i)
    scaled[i] = x[arguments[3] - 1 - i] * *reinterpret_cast<const float *>(arguments[2]);
  return arguments[3];
}

static int64_t add(const NgWord *arguments, int64_t begin, int64_t end, void *, int64_t) {
  const auto *scaled = reinterpret_cast<const float *>(arguments[0]);
  const auto *y = reinterpret_cast<const float *>(arguments[1]);
  for (int64_t i = begin; i < end; ++i)
    reinterpret_cast<float *>(arguments[2])[i] = scaled[i] + y[i] + BIAS;
  return arguments[3];
}

extern "C" NG_API void ng_main(NgCall *call) { // NOLINT(readability-identifier-naming)
  NgInput x = call->inputs[0], y = call->inputs[1];
  int64_t size = x.shape[0];
  if (size == 13)
    return call->fail(call, "node 'luck': size {} in call {}", size, call->index);
  void *arena = call->getArena(call, (size + 1) * sizeof(float));
  void *sum = call->getOutput(call, 0, x.shape);
  void *leftover = call->getOutput(call, 1, nullptr);
  if (!arena || !sum || !leftover)
    return;
  std::memcpy(leftover, arena, sizeof(uint32_t));
  // Writing the result first spoils an input that overlaps it.
  std::memset(sum, 0, size * sizeof(float));
  NgWord scaleArguments[] = {NgWord(x.data), NgWord(arena), NgWord(call->weights), size};
  call->launch(call, 0, scale, scaleArguments);
  NgWord addArguments[] = {NgWord(arena), NgWord(y.data), NgWord(sum), size};
  call->launch(call, 1, add, addArguments);
}
