//===- PackedWeights.cpp - Constants in oneDNN's layouts ------------------===//

#include "PackedWeights.h"

#include "../System.h"

using namespace ngdialect;
using namespace ngdialect::onednn;

void *PackedWeights::get(const char *plain, const dnnl::memory::desc &from,
                         const dnnl::memory::desc &to, dnnl::stream &stream) {
  if (from == to)
    return const_cast<char *>(plain);
  std::scoped_lock lock(mutex);
  for (auto [entry, end] = entries.equal_range(plain); entry != end; ++entry)
    if (entry->second.from == from && entry->second.packed.get_desc() == to)
      return entry->second.packed.get_data_handle();

  dnnl::memory source(from, stream.get_engine(), const_cast<char *>(plain));
  dnnl::memory packed(to, stream.get_engine());
  dnnl::reorder(source, packed).execute(stream, source, packed);
  sys::releaseMappedPages({plain, from.get_size()});
  entries.emplace(plain, Entry{from, packed});
  return packed.get_data_handle();
}
