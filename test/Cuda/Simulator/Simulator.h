//===- Simulator.h - Runs PTX on the host ---------------------------------===//
//
// It knows the instructions that our kernels use, as NVIDIA's manual describes them. Accesses are
// checked for bounds and alignment. Shared memory starts as NaN, an asynchronous copy arrives as
// late as it may, and a warp runs as far ahead as it may, so a missing wait gives a wrong result.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_TEST_CUDA_SIMULATOR_SIMULATOR_H
#define NGDIALECT_TEST_CUDA_SIMULATOR_SIMULATOR_H

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ptx {

using Word = uint64_t;
struct Thread;

struct Instruction {
  /// An operand is a register, and for an address also an offset. Literals have registers too.
  struct Operand {
    size_t slot;
    int64_t offset = 0;
  };

  bool has(std::string_view modifier) const;

  std::string name;
  std::vector<std::string> modifiers;
  /// The elements of a vector are separate operands.
  std::vector<Operand> operands;
  size_t guard;
  bool isGuardNegated = false, startsWithVector = false;
  std::function<void(Thread &)> run;
};

struct Kernel {
  enum Slot { kTrue, kThreadId, kBlockId, kFixedSlotCount };

  /// Reads one kernel of a module. Throws std::logic_error, as `launch` does.
  Kernel(std::string_view module, const std::string &name);

  /// `memory` holds the allocations that the kernel may touch, by their addresses.
  void launch(std::span<const Word> parameters, const std::map<Word, std::span<char>> &memory,
              size_t blockCount, size_t threadCount, size_t clusterSize, size_t sharedBytes) const;

  std::vector<Instruction> instructions;
  std::vector<Word> initialRegisters;
  std::string constants;
};

using Arithmetic = std::function<Word(Word, Word, Word)>;
/// What an instruction computes from up to three registers, or nothing if it is of another kind.
Arithmetic findArithmetic(const Instruction &instruction);
/// The size in bits of the type that a modifier names, and a value of it extended to a word.
unsigned getWidth(std::string_view type);
Word extend(Word value, unsigned width, bool isSigned);

std::function<void(Thread &)> findBehaviour(const Instruction &instruction);

} // namespace ptx

#endif // NGDIALECT_TEST_CUDA_SIMULATOR_SIMULATOR_H
