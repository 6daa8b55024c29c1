//===- Execution.cpp - Threads, their memory, and how they meet -----------===//

#include "../Double/Machine.h"
#include "Simulator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>
#include <utility>

using namespace ptx;

constexpr size_t kWarpSize = 32;
/// An address in the cluster's shared memory has its block's number, plus one, from this bit on.
constexpr unsigned kRankShift = 24;

namespace ptx {
/// What an instruction waits for. It runs when all of those threads have reached it.
enum class Meeting { None, Warp, Block, Cluster };

struct TransactionBarrier {
  int64_t pendingArrivals = 0, pendingBytes = 0, arrivalCount = 0;
  bool phase = false;

  void update(int64_t arrivals, int64_t bytes) {
    require(arrivalCount > 0, "a barrier must have been initialized");
    pendingArrivals -= arrivals;
    pendingBytes += bytes;
    if (pendingArrivals == 0 && pendingBytes == 0)
      std::tie(phase, pendingArrivals) = std::pair(!phase, arrivalCount);
  }
};

struct Block {
  std::vector<char> shared;
  std::map<Word, TransactionBarrier> barriers;
  std::span<Thread> threads;
  size_t liveCount;
};

struct Launch {
  const Kernel &kernel;
  std::span<const Word> parameters;
  const std::map<Word, std::span<char>> &memory;
  std::vector<Block> cluster;
};

struct Copy {
  char *target;
  std::array<char, 16> bytes;
};
} // namespace ptx

struct ptx::Thread {
  Word &operator[](Instruction::Operand operand) { return registers[operand.slot]; }
  Word getAddress(Instruction::Operand operand) { return registers[operand.slot] + operand.offset; }
  std::span<Thread> getWarp() {
    return block->threads.subspan(registers[Kernel::kThreadId] / kWarpSize * kWarpSize, kWarpSize);
  }
  /// Takes the number of the block out of an address in shared memory.
  Block &findBlock(Word &address);
  char *access(char space, Word address, size_t size);

  Launch *launch;
  Block *block;
  std::vector<Word> registers;
  size_t next = 0;
  Meeting meeting = Meeting::None;
  bool isDone = false, isSpinning = false;
  /// Groups of asynchronous copies, of which the last is open.
  std::vector<std::vector<Copy>> copies;
};

Block &Thread::findBlock(Word &address) {
  size_t number = uint32_t(address) >> kRankShift;
  address %= 1 << kRankShift;
  require(number <= launch->cluster.size(), "a block must be in the cluster");
  Block &owner = number == 0 ? *block : launch->cluster[number - 1];
  require(owner.liveCount > 0, "a block's shared memory ends with it");
  return owner;
}

char *Thread::access(char space, Word address, size_t size) {
  require(address % size == 0, "an access must be aligned");
  std::span<const char> bytes;
  if (space == 's') {
    bytes = findBlock(address).shared;
  } else if (space == 'c') {
    bytes = launch->kernel.constants;
  } else if (space == 'p') {
    bytes = {reinterpret_cast<const char *>(launch->parameters.data()),
             launch->parameters.size_bytes()};
  } else if (auto after = launch->memory.upper_bound(address); after != launch->memory.begin()) {
    address -= (--after)->first;
    bytes = after->second;
  }
  require(address < bytes.size() && size <= bytes.size() - address,
          "an access must be within bounds");
  return const_cast<char *>(bytes.data()) + address;
}

using Behaviour = std::function<void(Thread &)>;

static Behaviour findAccess(const Instruction &instruction) {
  auto operands = instruction.operands;
  const std::string &type = instruction.modifiers.back();
  unsigned width = getWidth(type);
  size_t size = width / 8;
  if (instruction.has("async"))
    return [=](Thread &thread) {
      std::memcpy(thread.access('s', thread.getAddress(operands[0]), size), &thread[operands[1]],
                  size);
      Word barrier = thread.getAddress(operands[2]);
      thread.findBlock(barrier).barriers[barrier].update(0, -int64_t(size));
    };
  char space = instruction.modifiers[1][0];
  bool isLoad = instruction.name == "ld", isSigned = type[0] == 's';
  Instruction::Operand address = isLoad ? operands.back() : operands.front();
  operands.erase(isLoad ? operands.end() - 1 : operands.begin());
  return [=](Thread &thread) {
    char *bytes = thread.access(space, thread.getAddress(address), size * operands.size());
    for (Instruction::Operand operand : operands) {
      isLoad ? std::memcpy(&thread[operand], bytes, size)
             : std::memcpy(bytes, &thread[operand], size);
      if (isLoad)
        thread[operand] = extend(thread[operand], width, isSigned);
      bytes += size;
    }
  };
}

static Behaviour findAsynchronousCopy(const Instruction &instruction) {
  auto operands = instruction.operands;
  if (instruction.has("commit_group"))
    return [](Thread &thread) { thread.copies.emplace_back(); };
  if (instruction.has("wait_group"))
    return [=](Thread &thread) {
      for (; thread.copies.size() > thread[operands[0]] + 1;
           thread.copies.erase(thread.copies.begin()))
        for (const Copy &copy : thread.copies.front())
          std::ranges::copy(copy.bytes, copy.target);
    };
  return [=](Thread &thread) {
    Copy copy{thread.access('s', thread.getAddress(operands[0]), 16), {}};
    if (uint32_t size = thread[operands.back()])
      std::memcpy(copy.bytes.data(), thread.access('g', thread.getAddress(operands[1]), 16), size);
    // It may also arrive at once, so what was there is lost.
    std::memset(copy.target, 0xff, 16);
    thread.copies.back().push_back(copy);
  };
}

static Behaviour findTransactionBarrier(const Instruction &instruction) {
  auto operands = instruction.operands;
  bool isInit = instruction.has("init"), isArrival = instruction.has("arrive");
  return [=](Thread &thread) {
    TransactionBarrier &barrier =
        thread.block->barriers[uint32_t(thread.getAddress(operands.end()[-2]))];
    int32_t number = thread[operands.back()];
    if (isInit)
      barrier = {number, 0, number};
    else if (isArrival)
      barrier.update(1, number);
    else
      thread.isSpinning = !(thread[operands[0]] = barrier.phase != bool(number));
  };
}

/// Runs `body` once all threads of the warp have arrived.
static Behaviour inWarp(std::function<void(std::span<Thread>)> body) {
  return [=](Thread &thread) {
    thread.meeting = Meeting::Warp;
    std::span<Thread> warp = thread.getWarp();
    if (!std::ranges::all_of(warp | std::views::reverse, [&](Thread &other) {
          return other.meeting == Meeting::Warp && other.next == thread.next;
        }))
      return;
    body(warp);
    for (Thread &other : warp)
      other.meeting = Meeting::None;
  };
}

/// The shape m16n8k8 of TF32.
static void multiplyMatrices(std::span<Thread> warp,
                             std::span<const Instruction::Operand> operands) {
  constexpr uint32_t kTf32Bits = 0xffffe000;
  auto toFloat = [](Word bits) -> double { return std::bit_cast<float>(uint32_t(bits)); };
  double left[16][8] = {}, right[8][8] = {};
  for (auto [lane, thread] : std::views::enumerate(warp)) {
    for (size_t number = 0; number < 4; ++number)
      left[lane / 4 + number % 2 * 8][lane % 4 + number / 2 * 4] =
          toFloat(thread[operands[4 + number]] & kTf32Bits);
    for (size_t number = 0; number < 2; ++number)
      right[lane / 4][lane % 4 + number * 4] = toFloat(thread[operands[8 + number]] & kTf32Bits);
  }
  for (auto [lane, thread] : std::views::enumerate(warp))
    for (size_t number = 0; number < 4; ++number) {
      double sum = toFloat(thread[operands[10 + number]]);
      for (size_t k = 0; k < 8; ++k)
        sum += left[lane / 4 + number / 2 * 8][k] * right[lane % 4 * 2 + number % 2][k];
      // Tensor cores truncate.
      float rounded = sum;
      thread[operands[number]] = std::bit_cast<uint32_t>(rounded) -
                                 (std::abs(rounded) > std::abs(sum) && std::isfinite(rounded));
    }
}

/// Puts two registers together, or takes one apart.
static Behaviour findRepacking(const Instruction &instruction, bool isPacking) {
  auto operands = instruction.operands;
  unsigned half = getWidth(instruction.modifiers.back()) / 2;
  return [=](Thread &thread) {
    if (isPacking) {
      thread[operands[0]] = extend(thread[operands[1]], half, false) | thread[operands[2]] << half;
      return;
    }
    Word whole = thread[operands[2]];
    thread[operands[0]] = whole;
    thread[operands[1]] = whole >> half;
  };
}

Behaviour ptx::findBehaviour(const Instruction &instruction) {
  const std::string &name = instruction.name;
  auto operands = instruction.operands;
  if (name == "mov" && operands.size() == 3)
    return findRepacking(instruction, !instruction.startsWithVector);
  if (name == "ld" || name == "st")
    return findAccess(instruction);
  if (name == "cp")
    return findAsynchronousCopy(instruction);
  if (name == "mbarrier")
    return findTransactionBarrier(instruction);
  if (name == "mapa")
    return [=](Thread &thread) {
      thread[operands[0]] = uint32_t(thread[operands[1]]) % (1 << kRankShift) |
                            (thread[operands[2]] + 1) << kRankShift;
    };
  if (name == "mma" && instruction.has("m16n8k8") && instruction.has("tf32"))
    return inWarp([=](auto warp) { multiplyMatrices(warp, operands); });
  if (name == "shfl" && instruction.has("bfly"))
    return inWarp([=](std::span<Thread> warp) {
      std::array<Word, kWarpSize> sent;
      std::ranges::transform(warp, sent.begin(),
                             [&](Thread &thread) { return thread[operands[1]]; });
      for (auto [lane, thread] : std::views::enumerate(warp))
        thread[operands[0]] = sent.at(lane ^ thread[operands[2]]);
    });
  if (name == "bar" || (name == "barrier" && instruction.has("wait")))
    return [meeting = name == "bar" ? Meeting::Block : Meeting::Cluster](Thread &thread) {
      thread.meeting = meeting;
    };
  if (name == "bra")
    return [=](Thread &thread) { thread.next = thread[operands[0]]; };
  if (name == "ret")
    return [](Thread &thread) { thread.isDone = true, --thread.block->liveCount; };
  if (name == "barrier" || name == "fence" || name == "griddepcontrol" || name == "prefetch")
    return [](Thread &) {};
  Arithmetic compute = findArithmetic(instruction);
  if (!compute || operands.size() > 4)
    return nullptr;
  operands.resize(4, {Kernel::kTrue});
  return [compute, d = operands[0], a = operands[1], b = operands[2], c = operands[3]](
             Thread &thread) { thread[d] = compute(thread[a], thread[b], thread[c]); };
}

/// Runs a thread until it has to wait, and returns whether it has got anywhere.
static bool advance(Thread &thread) {
  size_t count = 0;
  for (thread.isSpinning = false;
       !thread.isDone && !thread.isSpinning && thread.meeting == Meeting::None; ++count) {
    const Instruction &instruction = thread.launch->kernel.instructions[thread.next++];
    if (bool(thread.registers[instruction.guard] & 1) != instruction.isGuardNegated)
      instruction.run(thread);
  }
  // Spinning is a branch and a try.
  return count > (thread.isSpinning ? 2 : 0);
}

static bool release(std::span<Thread> threads, Meeting meeting) {
  if (!std::ranges::all_of(threads, [&](Thread &thread) {
        return thread.meeting == meeting && thread.next == threads[0].next;
      }))
    return false;
  for (Thread &thread : threads)
    thread.meeting = Meeting::None;
  return true;
}

/// Warps take their turns in one order, or with `isBackwards` in the other.
static void runCluster(std::vector<Block> &cluster, std::span<Thread> threads, bool isBackwards) {
  for (bool hasMoved = true; std::exchange(hasMoved, false);) {
    for (size_t first = 0; first < threads.size(); first += kWarpSize) {
      auto warp =
          threads.subspan(isBackwards ? threads.size() - kWarpSize - first : first, kWarpSize);
      while (std::ranges::count_if(warp, advance) > 0)
        hasMoved = true;
    }
    for (Block &block : cluster)
      hasMoved |= release(block.threads, Meeting::Block);
    hasMoved |= release(threads, Meeting::Cluster);
  }
  require(std::ranges::all_of(threads, &Thread::isDone), "all threads must reach each barrier");
}

void Kernel::launch(std::span<const Word> parameters, const std::map<Word, std::span<char>> &memory,
                    size_t blockCount, size_t threadCount, size_t clusterSize,
                    size_t sharedBytes) const {
  require(threadCount % kWarpSize == 0, "a block has whole warps");
  Launch launch{*this, parameters, memory, std::vector<Block>(clusterSize)};
  std::vector<Thread> threads(clusterSize * threadCount);
  for (size_t first = 0; first < blockCount; first += clusterSize) {
    for (auto [rank, block] : std::views::enumerate(launch.cluster)) {
      block = {std::vector<char>(sharedBytes, char(0xff)),
               {},
               std::span(threads).subspan(rank * threadCount, threadCount),
               threadCount};
      for (auto [number, thread] : std::views::enumerate(block.threads)) {
        thread = {.launch = &launch,
                  .block = &block,
                  .registers = initialRegisters,
                  .copies = decltype(Thread::copies)(1)};
        thread.registers[kThreadId] = number;
        thread.registers[kBlockId] = first + rank;
      }
    }
    runCluster(launch.cluster, threads, first / clusterSize % 2);
  }
}
