//===- ProgramContext.cpp - Scratch memory and errors of a host program ---===//

#include "ProgramContext.h"

#include <utility>

using namespace ngdialect;

ProgramContext::ProgramContext(const NgModel &model, const NgContextOptions &options,
                               MemorySpace &space)
    : NgContext(model, options, space),
      NgCall{.getArena = serve<ProgramContext, &ProgramContext::provideArena>,
             .fail = serve<ProgramContext, &ProgramContext::refuseInputs>,
             .reserve = serve<ProgramContext, &ProgramContext::provideBlock>},
      arena(space) {}

void ProgramContext::runProgram(const HostProgram &program) {
  program.run(this);
  ++index;
  if (failure)
    std::rethrow_exception(std::exchange(failure, nullptr));
}

void *ProgramContext::prepareMemory(char *memory, size_t byteCount, size_t keptCount) {
  // All ones is a NaN in every floating-point type.
  if (options.poison)
    space.fill(memory + keptCount, 0xff, byteCount - keptCount);
  return memory;
}

void *ProgramContext::provideArena(int64_t byteCount) {
  if (byteCount < 0)
    throw Failure(NG_OUT_OF_MEMORY, "the size of the model's scratch memory overflows");
  return prepareMemory(arena.reserve(byteCount), byteCount);
}

void *ProgramContext::provideBlock(int64_t block, int64_t byteCount, int64_t keptCount) {
  while (size_t(block) >= blocks.size())
    blocks.emplace_back(space);
  // A branch's result is given memory before the check that rejects a negative size.
  size_t size = std::max<int64_t>(byteCount, 1);
  return prepareMemory(blocks[block].reserve(size, keptCount), size, keptCount);
}

void ProgramContext::refuseInputs(const char *message, int64_t first, int64_t second) {
  std::string text = message;
  for (int64_t value : {first, second})
    if (size_t position = text.find("{}"); position != std::string::npos)
      text.replace(position, 2, std::to_string(value));
  throw Failure(NG_RUN_FAILED, text);
}
