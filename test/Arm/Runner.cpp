//===- Runner.cpp - Calls an artifact for a test in another process -------===//
//
// usage: ng-test-runner MODEL.ngx THREADS
//
// It needs only the runtime, so it runs where Python and the tools are not built. All that it reads
// and writes is 64-bit words and raw bytes. A tensor is its type, rank, sizes and elements.
//
// Loading and each call are answered by an error's length and text, which is empty on success. A
// call is a count of tensors and then those. So is its result, followed by how many elements were
// redone.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Runtime/TensorTypes.h"

#include <iostream>
#include <vector>

using namespace ngdialect;

static int64_t readWord() {
  int64_t word = 0;
  std::cin.read(reinterpret_cast<char *>(&word), sizeof(word));
  return word;
}

static void writeWord(int64_t word) {
  std::cout.write(reinterpret_cast<const char *>(&word), sizeof(word));
}

namespace {
struct Input {
  /// The result points into this object.
  NgTensor read() {
    auto type = NgElementType(readWord());
    shape.resize(readWord());
    for (int64_t &size : shape)
      size = readWord();
    bytes.resize(getByteCount(type, shape).value_or(0));
    std::cin.read(bytes.data(), std::ssize(bytes));
    return {type, shape.size(), shape.data(), bytes.data()};
  }

  std::vector<int64_t> shape;
  std::vector<char> bytes;
};
} // namespace

static void writeTensor(const NgTensor &tensor) {
  writeWord(tensor.type);
  writeWord(tensor.rank);
  for (int64_t size : getShape(tensor))
    writeWord(size);
  std::cout.write(static_cast<const char *>(tensor.data),
                  getByteCount(tensor.type, getShape(tensor)).value_or(0));
}

/// Returns whether `status` is a success.
static bool writeStatus(NgStatus status) {
  std::string_view error = status == NG_OK ? "" : ngGetLastError();
  writeWord(std::ssize(error));
  std::cout << error;
  return status == NG_OK;
}

static void serveCall(NgContext *context, size_t outputCount) {
  std::vector<Input> inputs(readWord());
  NgStatus status = NG_OK;
  for (size_t index = 0; index < inputs.size(); ++index) {
    NgTensor tensor = inputs[index].read();
    if (status == NG_OK)
      status = ngContextBindInput(context, index, &tensor);
  }
  if (!writeStatus(status == NG_OK ? ngContextRun(context) : status))
    return;
  writeWord(outputCount);
  for (const NgTensor &output : std::span(ngContextGetOutputs(context), outputCount))
    writeTensor(output);

  size_t runCount = 0;
  const NgStepRun *runs = ngContextGetProfile(context, &runCount);
  uint64_t redoneCount = 0;
  for (const NgStepRun &run : std::span(runs, runCount))
    redoneCount += run.redoneCount;
  writeWord(redoneCount);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: ng-test-runner MODEL.ngx THREADS\n";
    return EXIT_FAILURE;
  }
  NgModel *model = nullptr;
  NgContext *context = nullptr;
  NgContextOptions options{.profile = true, .poison = true};
  NgStatus status = ngModelLoad(argv[1], std::strtoul(argv[2], nullptr, 10), &model);
  if (writeStatus(status == NG_OK ? ngContextCreate(model, &options, &context) : status))
    // Reading flushes the answer before.
    while (std::cin.peek() != EOF)
      serveCall(context, ngModelGetInfo(model)->outputCount);
  ngContextDestroy(context);
  ngModelDestroy(model);
}
