//===- Main.cpp - ng-run: runs a model ------------------------------------===//

#include "Compare.h"
#include "Inputs.h"
#include "Outputs.h"
#include "Timing.h"
#include "ngdialect/Driver/CommandLine.h"
#include "ngdialect/Driver/Devices.h"

using namespace llvm;
using namespace ngdialect;

/// Like `--help`, this ends the tool before it asks for a model.
static void printDevices(bool) {
  DeviceList list = listDevices();
  constexpr const char *kRow = "{0,-8} {1,-6} {2,-12} {3}\n";
  outs() << formatv(kRow, "backend", "device", "kind", "name");
  for (const DeviceList::Device &device : list.devices)
    outs() << formatv(kRow, device.backend, device.position, device.kind,
                      device.name + (device.gpuArch.empty() ? "" : " (" + device.gpuArch + ")"));
  for (const std::string &problem : list.problems)
    outs() << problem << "\n";
  std::exit(EXIT_SUCCESS);
}

namespace {
struct Flags {
  Tolerance getTolerance() const {
    auto ifGiven = [](const cl::opt<double> &flag) {
      return flag.getNumOccurrences() ? std::optional<double>(flag) : std::nullopt;
    };
    return {ifGiven(rtol), ifGiven(atol)};
  }

  ModelFlags model;
  cl::cat category{getToolCategory()};
  cl::list<std::string> inputs{"input", cl::desc("An input (default: seeded random values)"),
                               cl::value_desc("[NAME=]FILE.npy"), category};
  cl::opt<std::string> outputDir{"output-dir", cl::desc("Write DIR/output_0.npy and so on"),
                                 cl::value_desc("DIR"), category};
  cl::opt<unsigned> threads{"threads", cl::desc("How many threads to use (default: one a CPU)"),
                            cl::value_desc("N"), category};
  cl::opt<bool> bench{"bench", cl::desc("Time the call"), category};
  cl::opt<bool> profile{"profile", cl::desc("Time each step"), category};
  cl::opt<double> seconds{"seconds", cl::desc("How long to time or profile (default: 1)"),
                          cl::init(1), category};
  cl::opt<std::string> trace{"trace", cl::desc("Profile, and write one call as a Chrome trace"),
                             cl::value_desc("FILE.json"), category};
  cl::opt<bool> check{
      "check", cl::desc("Compare with the interpreter, and name the first node that differs"),
      category};
  cl::opt<std::string> expect{"expect", cl::desc("Compare with DIR/output_0.npy and so on"),
                              cl::value_desc("DIR"), category};
  cl::opt<double> rtol{"rtol", cl::desc("Relative tolerance of comparisons (f32 default: 1e-4)"),
                       category};
  cl::opt<double> atol{"atol", cl::desc("Absolute tolerance of comparisons (f32 default: 1e-4)"),
                       category};
  cl::opt<bool> json{"json", cl::desc("Report in JSON"), category};
  cl::opt<bool> listsDevices{"list-devices", cl::desc("List the devices of each back end"),
                             cl::ValueDisallowed, cl::cb<void, bool>(printDevices), category};
  cl::opt<bool> poison{"poison", cl::desc("Fill memory with NaNs before each call"), cl::Hidden,
                       category};
};
} // namespace

/// A model that leaves an input's rank open compiles only for given shapes. If it takes the files'
/// shapes to succeed, they are left in `options`.
static Expected<Model> loadForInputs(const Flags &flags, const ModelSource &source,
                                     ArrayRef<InputFile> files, CompileOptions &options) {
  Expected<Model> model = loadModel(source, options, flags.threads);
  if (model || source.isArtifact() || files.empty() || !options.inputShapes.empty())
    return model;
  consumeError(model.takeError());
  options.inputShapes = getInputShapes(files);
  return loadModel(source, options, flags.threads);
}

/// Refuses options that need the model's source, rather than ignoring them.
static Error checkArtifactFlags(const Flags &flags, const Model &model) {
  for (const cl::Option *option : std::initializer_list<const cl::Option *>{
           &flags.check, &flags.model.noFoldConstants, &flags.model.remarks, &flags.model.math,
           &flags.model.cpuKernels, &flags.model.gpuArch, &flags.model.precision,
           &flags.model.gpuKernels, std::addressof(flags.model.disabledPatterns)})
    if (option->getNumOccurrences())
      return makeFileError(model.getName(),
                           "--" + option->ArgStr + " needs the original model, not a compiled one");
  if (flags.model.backend.getNumOccurrences() && flags.model.backend != model.getBackend())
    return makeFileError(model.getName(), "compiled for the back end '" + model.getBackend() +
                                              "', not '" + flags.model.backend + "'");
  return Error::success();
}

static Error run(const Flags &flags, const ModelSource &source, Report &report) {
  CompileOptions options = flags.model.getOptions();
  Expected<std::vector<InputFile>> files = readInputFiles(flags.inputs);
  if (!files)
    return files.takeError();
  Expected<Model> model = loadForInputs(flags, source, *files, options);
  if (!model)
    return model.takeError();
  if (source.isArtifact())
    if (Error error = checkArtifactFlags(flags, *model))
      return error;
  report.addField("backend", model->getBackend().str());
  if (const NgDeviceInfo *device = model->getDevice())
    report.addField("device", json::fixUTF8(device->name));
  report.addField("threads", model->getThreadCount());
  report.addField("randomInputs", files->empty() && !model->getInputs().empty());

  Expected<std::vector<Tensor>> inputs = files->empty()
                                             ? makeRandomInputs(*model, options.inputShapes, report)
                                             : arrangeInputs(*model, std::move(*files));
  if (!inputs)
    return inputs.takeError();
  Expected<Context> context = runOnInputs(*model, *inputs, {.poison = flags.poison});
  if (!context)
    return context.takeError();

  if (flags.outputDir.empty() || flags.json)
    summarizeOutputs(*context, report);
  if (!flags.outputDir.empty())
    if (Error error = saveOutputs(*context, flags.outputDir))
      return error;
  if (!flags.expect.empty())
    if (Error error = compareWithFiles(*context, flags.expect, flags.getTolerance(), report))
      return error;
  if (flags.check)
    if (Error error = compareWithInterpreter(*context, source, options, *inputs,
                                             flags.getTolerance(), report))
      return error;
  if (flags.bench)
    if (Error error = benchmark(*context, flags.seconds, report))
      return error;
  if (flags.profile || !flags.trace.empty())
    return profile(*model, *inputs, flags.seconds, flags.trace, report);
  return Error::success();
}

int main(int argc, char **argv) {
  Flags flags;
  return runTool(argc, argv, "Runs a model: .onnx, .json, .cpio, .mlir, .mlirbc or .ngx\n", [&] {
    Report report;
    Expected<ModelSource> source = flags.model.readSource();
    Error error = source ? run(flags, *source, report) : source.takeError();
    if (error)
      report.addField("error", json::fixUTF8(toStringWithoutConsuming(error)));
    std::move(report).print(outs(), flags.json);
    return error;
  });
}
