//===- ProgramContext.h - A context that serves a host program ------------===//

#ifndef NGDIALECT_LIB_RUNTIME_PROGRAMCONTEXT_H
#define NGDIALECT_LIB_RUNTIME_PROGRAMCONTEXT_H

#include "Context.h"
#include "HostProgram.h"

namespace ngdialect {

/// Fills in the part of the NgCall that is the same wherever the buffers are.
class ProgramContext : public NgContext, protected NgCall {
protected:
  ProgramContext(const NgModel &model, const NgContextOptions &options, MemorySpace &space);

  /// The C function that calls a member function of `Context`, and records what that throws.
  template <typename Context, auto Method, typename Result, typename... Arguments>
  static Result serve(NgCall *call, Arguments... arguments) noexcept {
    auto *context = static_cast<ProgramContext *>(call);
    try {
      return (static_cast<Context *>(context)->*Method)(arguments...);
    } catch (...) {
      if (!context->failure)
        context->failure = std::current_exception();
      return Result();
    }
  }

  /// Throws the first thing that went wrong.
  void runProgram(const HostProgram &program);
  /// Poisons the memory if the options ask for it, and returns it.
  void *prepareMemory(char *memory, size_t byteCount, size_t keptCount = 0);

  Buffer arena;
  std::vector<Buffer> blocks;

private:
  void *provideArena(int64_t byteCount);
  void *provideBlock(int64_t block, int64_t byteCount, int64_t keptCount);
  void refuseInputs(const char *message, int64_t first, int64_t second);

  std::exception_ptr failure;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_PROGRAMCONTEXT_H
