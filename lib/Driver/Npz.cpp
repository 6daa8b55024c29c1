//===- Npz.cpp - NumPy's archives of arrays -------------------------------===//

#include "ngdialect/Driver/Npz.h"

#include "ngdialect/Driver/Model.h"
#include "ngdialect/Driver/Npy.h"

#include "llvm/ADT/ScopeExit.h"

#include <zip.h>

using namespace llvm;
using namespace ngdialect;

static Expected<Tensor> readArray(zip_t *archive, zip_int64_t index) {
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, index, 0),
                                                          zip_fclose);
  if (!file)
    return createStringError(zip_strerror(archive));
  // This grows with the data, rather than trusting the size that the archive states.
  std::string contents;
  std::array<char, 1 << 16> block;
  while (zip_int64_t count = zip_fread(file.get(), block.data(), block.size())) {
    if (count < 0)
      return createStringError(Twine("the archive is damaged: ") + zip_file_strerror(file.get()));
    contents.append(block.data(), count);
  }
  return parseNpy(contents);
}

static std::string describeOpenError(int code) {
  if (code == ZIP_ER_NOZIP)
    return "not an .npz file";
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  scope_exit release([&] { zip_error_fini(&error); });
  return zip_error_strerror(&error);
}

Expected<std::vector<NamedTensor>> ngdialect::readNpz(const std::string &path) {
  int code = ZIP_ER_OK;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(path.c_str(), ZIP_RDONLY, &code),
                                                         zip_discard);
  if (!archive)
    return makeFileError(path, describeOpenError(code));

  std::vector<NamedTensor> arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    StringRef name = zip_get_name(archive.get(), index, 0);
    name.consume_back(".npy");
    Expected<Tensor> tensor = readArray(archive.get(), index);
    if (!tensor)
      return makeFileError(path, "array '" + name + "': " + toString(tensor.takeError()));
    arrays.push_back({name.str(), std::move(*tensor)});
  }
  return arrays;
}
