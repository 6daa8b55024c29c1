//===- BinaryCache.h - What a driver made of SPIR-V, kept between runs ----===//

#ifndef NGDIALECT_LIB_RUNTIME_OPENCL_BINARYCACHE_H
#define NGDIALECT_LIB_RUNTIME_OPENCL_BINARYCACHE_H

#include <filesystem>
#include <string>

namespace ngdialect::opencl {

/// A file in the folder of cached artifacts, which drops it along with them. Nothing here fails:
/// without a folder that only this user can write, there is no cache.
class CachedBinary {
public:
  /// `key` holds all that decides the binary.
  explicit CachedBinary(std::string key);

  /// Empty unless an intact one is there.
  std::string read() const;
  void write(std::string_view binary) const;

private:
  std::string getHeader(std::string_view binary) const;

  std::string key;
  std::filesystem::path path;
};

} // namespace ngdialect::opencl

#endif // NGDIALECT_LIB_RUNTIME_OPENCL_BINARYCACHE_H
