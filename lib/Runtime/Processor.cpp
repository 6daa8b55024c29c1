//===- Processor.cpp - Detecting CPU features -----------------------------===//

#include "Processor.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace {
/// The machine has it if a bit of a word is set.
struct Feature {
  std::string_view name;
  uint64_t word;
  unsigned bit;
};
} // namespace

#if defined(__x86_64__)

#include <cpuid.h>

namespace {
struct CpuidLeaf {
  CpuidLeaf(unsigned leaf, unsigned subleaf) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }

  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};
} // namespace

/// The register files that the operating system saves, as the bits of XCR0.
static uint32_t getSavedRegisters() {
  uint32_t low;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

static std::vector<Feature> detectFeatures() {
  CpuidLeaf basic(1, 0), modern(7, 0), recent(7, 1), extended(0x80000001, 0);
  uint32_t saved = basic.ecx & bit_OSXSAVE ? getSavedRegisters() : 0;
  auto ifSaved = [&](uint32_t files, unsigned word) { return (saved & files) == files ? word : 0; };
  constexpr uint32_t kYmm = 0x6, kZmm = 0xe6, kApx = 1 << 19;
  // Every other vector extension implies avx or avx512f, so only those check for the registers.
  return {
      {"sse3", basic.ecx, 0},
      {"pclmul", basic.ecx, 1},
      {"ssse3", basic.ecx, 9},
      {"fma", basic.ecx, 12},
      {"sse4.1", basic.ecx, 19},
      {"sse4.2", basic.ecx, 20},
      {"movbe", basic.ecx, 22},
      {"popcnt", basic.ecx, 23},
      {"avx", ifSaved(kYmm, basic.ecx), 28},
      {"f16c", basic.ecx, 29},
      {"bmi", modern.ebx, 3},
      {"avx2", modern.ebx, 5},
      {"bmi2", modern.ebx, 8},
      {"avx512f", ifSaved(kZmm, modern.ebx), 16},
      {"avx512dq", modern.ebx, 17},
      {"avx512ifma", modern.ebx, 21},
      {"avx512cd", modern.ebx, 28},
      {"avx512bw", modern.ebx, 30},
      {"avx512vl", modern.ebx, 31},
      {"avx512vbmi", modern.ecx, 1},
      {"avx512vbmi2", modern.ecx, 6},
      {"gfni", modern.ecx, 8},
      {"avx512vnni", modern.ecx, 11},
      {"avx512bitalg", modern.ecx, 12},
      {"avx512vpopcntdq", modern.ecx, 14},
      {"avx512fp16", modern.edx, 23},
      {"avxvnni", recent.eax, 4},
      {"avx512bf16", recent.eax, 5},
      {"avxifma", recent.eax, 23},
      {"avxvnniint8", recent.edx, 4},
      {"avxneconvert", recent.edx, 5},
      {"avxvnniint16", recent.edx, 10},
      {"egpr", ifSaved(kApx, recent.edx), 21},
      {"lzcnt", extended.ecx, 5},
      {"sse4a", extended.ecx, 6},
      {"xop", extended.ecx, 11},
      {"fma4", extended.ecx, 16},
      {"tbm", extended.ecx, 21},
  };
}

#elif defined(__aarch64__)

#include <sys/auxv.h>

static std::vector<Feature> detectFeatures() {
  // Linux's HWCAP bits go by number, since older C libraries lack the later names.
  uint64_t first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
  return {
      {"fp-armv8", first, 0},  {"neon", first, 1},     {"lse", first, 8},
      {"fullfp16", first, 10}, {"rdm", first, 12},     {"complxnum", first, 14},
      {"rcpc", first, 15},     {"sha3", first, 17},    {"dotprod", first, 20},
      {"sve", first, 22},      {"fp16fml", first, 23}, {"sve2", second, 1},
      {"fptoint", second, 8},  {"i8mm", second, 13},   {"bf16", second, 14},
      {"sme", second, 23},     {"cssc", second, 34},   {"sve2p1", second, 36},
      {"mops", second, 43},    {"hbc", second, 44},    {"faminmax", second, 50},
  };
}

#else

static std::vector<Feature> detectFeatures() { return {}; }

#endif

bool ngdialect::lacksCpuFeature(std::string_view name) {
  static const std::vector<Feature> features = detectFeatures();
  auto feature = std::ranges::find(features, name, &Feature::name);
  return feature != features.end() && !(feature->word >> feature->bit & 1);
}
