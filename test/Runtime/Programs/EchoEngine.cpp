//===- EchoEngine.cpp - An engine whose programs return their own code ----===//

#include "ngdialect/Runtime/ABI.h"

#include <string_view>

static void *load(const void *code, size_t byteCount, NgErrorSink *errors) {
  if (byteCount > 0)
    return new std::string_view(static_cast<const char *>(code), byteCount);
  errors->report(errors, "nothing to echo");
  return nullptr;
}

static void unload(void *program) { delete static_cast<std::string_view *>(program); }

static void run(void *program, NgCall *call) {
  std::string_view code = *static_cast<std::string_view *>(program);
  int64_t size = code.size();
  if (void *output = call->getOutput(call, 0, &size))
    code.copy(static_cast<char *>(output), size);
}

extern "C" NG_API const NgEngine ngEngine = {NG_ABI_VERSION, load, unload, run};
