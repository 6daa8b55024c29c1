//===- ReplaceFile.h - Writing a file whole or not at all -----------------===//

#ifndef NGDIALECT_SUPPORT_REPLACEFILE_H
#define NGDIALECT_SUPPORT_REPLACEFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

namespace ngdialect {

/// Replaces the file at `path` with what `write` gives, or leaves it as it was. Unlike this,
/// `llvm::writeToOutput` puts a truncated file in place when the disk is full.
inline llvm::Error replaceFile(llvm::StringRef path,
                               llvm::function_ref<void(llvm::raw_ostream &)> write) {
  auto temporary = llvm::sys::fs::TempFile::create(path + ".%%%%%%.partial");
  if (!temporary)
    return llvm::createFileError(path, temporary.takeError());
  llvm::raw_fd_ostream stream(temporary->FD, /*shouldClose=*/false);
  write(stream);
  stream.flush();
  if (std::error_code error = stream.error()) {
    stream.clear_error();
    llvm::consumeError(temporary->discard());
    return llvm::createFileError(path, error);
  }
  if (llvm::Error error = temporary->keep(path))
    return llvm::createFileError(path, std::move(error));
  return llvm::Error::success();
}

} // namespace ngdialect

#endif // NGDIALECT_SUPPORT_REPLACEFILE_H
