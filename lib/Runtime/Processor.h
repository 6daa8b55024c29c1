//===- Processor.h - What differs between architectures -------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_PROCESSOR_H
#define NGDIALECT_LIB_RUNTIME_PROCESSOR_H

#include <string_view>

namespace ngdialect {

/// Whether this machine is known to lack a feature, named as LLVM does. Only the features that a
/// code generator uses unasked are known: tuning flags and system instructions cannot matter.
bool lacksCpuFeature(std::string_view name);

/// Tells the core that this thread is spinning.
inline void relaxCpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  // On a core with one thread `yield` takes no time, so a count of spins would bound no wait.
  asm volatile("isb");
#endif
}

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_PROCESSOR_H
