//===- RecentlyUsed.h - A small cache with lists of words as keys ---------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_RECENTLYUSED_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_RECENTLYUSED_H

#include <algorithm>
#include <cstdint>
#include <list>
#include <vector>

namespace ngdialect {

template <typename Value, size_t Capacity>
class RecentlyUsed {
public:
  using Key = std::vector<int64_t>;

  Value *find(const Key &key) {
    auto found = std::ranges::find(entries, key, &Entry::key);
    if (found == entries.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found);
    return &found->value;
  }

  /// Makes an entry for a new key. If it is full, it reuses the least recently used, whose value is
  /// then still there.
  Value &add(const Key &key) {
    if (entries.size() < Capacity)
      entries.emplace_front();
    else
      entries.splice(entries.begin(), entries, std::prev(entries.end()));
    entries.front().key = key;
    return entries.front().value;
  }

  void clear() { entries.clear(); }

private:
  struct Entry {
    Key key;
    Value value;
  };

  std::list<Entry> entries;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_RECENTLYUSED_H
