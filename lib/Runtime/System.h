//===- System.h - All that the runtime asks of the operating system -------===//

#ifndef NGDIALECT_LIB_RUNTIME_SYSTEM_H
#define NGDIALECT_LIB_RUNTIME_SYSTEM_H

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>

namespace ngdialect::sys {

/// A whole file, mapped read-only.
class MappedFile {
public:
  explicit MappedFile(const char *path);
  MappedFile(const MappedFile &) = delete;
  ~MappedFile();

  std::span<const char> getBytes() const { return bytes; }

private:
  std::span<const char> bytes;
};

/// Stops counting part of a MappedFile as this process's memory. It can still be read.
void releaseMappedPages(std::span<const char> bytes);

class SharedLibrary {
public:
  /// The library stays loaded for good, since it may have left threads or thread-local objects.
  static SharedLibrary openPermanently(const std::string &path);
  static SharedLibrary openImage(std::span<const char> image);

  void *getSymbol(const char *name) const;

private:
  SharedLibrary(const std::string &path, int flags);

  std::unique_ptr<void, int (*)(void *)> handle;
};

struct FreeMemory {
  void operator()(char *memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<char[], FreeMemory>;

/// Returns memory aligned to NG_ALIGNMENT, or null.
Memory allocate(size_t byteCount);

const std::string &getRuntimeDirectory();

/// As `uname -m` spells it.
std::string getArchitecture();

/// How many threads the affinity mask and the cgroup quotas let run at once.
size_t countUsableCpus();

/// The time on a steady clock.
inline uint64_t getNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Sleeps until woken, unless `word` differs from `value`. May return early.
void sleepWhileEqual(std::atomic<uint32_t> &word, uint32_t value);
void wakeAll(std::atomic<uint32_t> &word);

void onFork(void (*before)(), void (*inParent)(), void (*inChild)());

} // namespace ngdialect::sys

#endif // NGDIALECT_LIB_RUNTIME_SYSTEM_H
