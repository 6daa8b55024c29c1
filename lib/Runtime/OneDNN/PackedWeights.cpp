//===- PackedWeights.cpp - Constants in oneDNN's layouts ------------------===//

#include "PackedWeights.h"

#include "ngdialect/Runtime/ABI.h"

#include <utility>

using namespace ngdialect;
using namespace ngdialect::onednn;

/// Small weights share chunks, so that they too lie in huge pages. An untouched end costs nothing.
constexpr size_t kChunkSize = 32 << 20;

sys::Memory onednn::allocateOrThrow(size_t byteCount) {
  sys::Memory memory = sys::allocate(byteCount);
  if (!memory)
    throw std::runtime_error("cannot allocate " + std::to_string(byteCount) + " bytes");
  return memory;
}

void *PackedWeights::allocate(size_t byteCount) {
  byteCount = (byteCount + NG_ALIGNMENT - 1) / NG_ALIGNMENT * NG_ALIGNMENT;
  if (byteCount > unused.size()) {
    size_t size = std::max(byteCount, kChunkSize);
    unused = {chunks.emplace_back(allocateOrThrow(size)).get(), size};
  }
  return std::exchange(unused, unused.subspan(byteCount)).data();
}

void *PackedWeights::get(const char *plain, const dnnl::memory::desc &from,
                         const dnnl::memory::desc &to, dnnl::stream &stream) {
  if (from == to)
    return const_cast<char *>(plain);
  std::scoped_lock lock(mutex);
  for (auto [entry, end] = entries.equal_range(plain); entry != end; ++entry)
    if (entry->second.from == from && entry->second.to == to)
      return entry->second.data;

  dnnl::memory source(from, stream.get_engine(), const_cast<char *>(plain));
  dnnl::memory packed(to, stream.get_engine(), allocate(to.get_size()));
  dnnl::reorder(source, packed).execute(stream, source, packed);
  sys::releaseMappedPages({plain, from.get_size()});
  return entries.emplace(plain, Entry{from, to, packed.get_data_handle()})->second.data;
}
