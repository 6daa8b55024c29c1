//===- PackedWeights.h - Constants in oneDNN's layouts --------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_ONEDNN_PACKEDWEIGHTS_H
#define NGDIALECT_LIB_RUNTIME_ONEDNN_PACKEDWEIGHTS_H

#include <oneapi/dnnl/dnnl.hpp>

#include <map>
#include <mutex>

namespace ngdialect::onednn {

/// Packs each constant once for each layout that is asked for. Several threads may use it at once.
class PackedWeights {
public:
  /// `plain` lies in the artifact, and has the layout `from`.
  void *get(const char *plain, const dnnl::memory::desc &from, const dnnl::memory::desc &to,
            dnnl::stream &stream);

private:
  struct Entry {
    dnnl::memory::desc from;
    dnnl::memory packed;
  };

  std::mutex mutex;
  std::multimap<const char *, Entry> entries;
};

} // namespace ngdialect::onednn

#endif // NGDIALECT_LIB_RUNTIME_ONEDNN_PACKEDWEIGHTS_H
