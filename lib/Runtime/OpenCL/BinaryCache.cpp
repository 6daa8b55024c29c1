//===- BinaryCache.cpp - What a driver made of SPIR-V, kept between runs --===//

#include "BinaryCache.h"

#include <format>
#include <fstream>
#include <sstream>

#include <sys/stat.h>
#include <unistd.h>

using namespace ngdialect::opencl;
namespace fs = std::filesystem;

static fs::path findPrivateFolder() {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  fs::path folder = (cache ? fs::path(cache) : fs::path(home ? home : "") / ".cache") / "ngdialect";
  if (!folder.is_absolute())
    return {};
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status;
  bool isPrivate = stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                   status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
  return isPrivate ? folder : fs::path();
}

static std::string hash(std::string_view bytes) {
  return std::format("{:016x}", std::hash<std::string_view>()(bytes));
}

CachedBinary::CachedBinary(std::string key) : key(std::move(key)) {
  // Pruning takes only files with this prefix.
  if (fs::path folder = findPrivateFolder(); !folder.empty())
    path = folder / std::format("llvmcache-{}.opencl", hash(this->key));
}

/// The whole key, since names may collide, and a checksum, since drivers trust a binary.
std::string CachedBinary::getHeader(std::string_view binary) const { return key + hash(binary); }

std::string CachedBinary::read() const {
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  std::string_view contents = stream.view();
  std::string binary(contents.substr(std::min(getHeader("").size(), contents.size())));
  return contents.starts_with(getHeader(binary)) ? binary : "";
}

void CachedBinary::write(std::string_view binary) const {
  if (path.empty())
    return;
  fs::path temporary = std::format("{}.{}", path.string(), gettid());
  std::ofstream(temporary, std::ios::binary) << getHeader(binary) << binary;
  std::error_code error;
  fs::rename(temporary, path, error);
  if (error)
    fs::remove(temporary, error);
}
