//===- Module.cpp - The extension module ngdialect._native ----------------===//
//
// ngdialect/_native.pyi declares the same names for type checkers.
//
//===----------------------------------------------------------------------===//

#include "CallableModel.h"
#include "Errors.h"
#include "ngdialect/Driver/Compile.h"
#include "ngdialect/Driver/Devices.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

using namespace ngdialect;
namespace nb = nanobind;

using InputShapes = std::map<std::string, std::vector<int64_t>>;
using Constants = std::vector<std::pair<std::string, nb::object>>;

/// Makes each of `constants` a dense array, which `source` then views.
static void bindConstants(ModelSource &source, Constants &constants) {
  for (auto &[name, value] : constants) {
    value = toDenseArray(value);
    std::optional<NgTensor> tensor = viewArray(value);
    if (!tensor)
      throw Exception(
          makeFileError(source.path, "constant '" + name + "' has the unsupported dtype " +
                                         nb::str(nb::object(value.attr("dtype"))).c_str()));
    source.boundInputs.push_back({name, *tensor});
  }
}

static std::unique_ptr<CallableModel>
load(std::string path, std::optional<nb::bytes> data, std::string backend, size_t threads,
     const InputShapes &inputShapes, Constants constants, std::vector<std::string> states,
     std::string cpu, std::string math, std::string cpuKernels, std::string gpuArch,
     std::string precision, std::string gpuKernels, std::string device,
     std::vector<std::string> disabledPatterns, bool foldConstants, bool poison) {
  ModelSource source = {std::move(path)};
  if (data)
    source.data.emplace(data->c_str(), data->size());
  bindConstants(source, constants);
  CompileOptions options = {.backend = std::move(backend),
                            .cpu = std::move(cpu),
                            .math = std::move(math),
                            .cpuKernels = std::move(cpuKernels),
                            .gpuArch = std::move(gpuArch),
                            .precision = std::move(precision),
                            .gpuKernels = std::move(gpuKernels),
                            .device = std::move(device),
                            .states = std::move(states),
                            .disabledPatterns = std::move(disabledPatterns),
                            .foldConstants = foldConstants};
  for (const auto &[input, shape] : inputShapes)
    options.inputShapes.push_back(formatInputShape(input, shape));
  nb::gil_scoped_release release;
  return std::make_unique<CallableModel>(valueOrThrow(loadModel(source, options, threads)), poison);
}

static nb::list describe(llvm::ArrayRef<NgTensorInfo> infos) {
  nb::object makeInfo = nb::module_::import_("ngdialect").attr("TensorInfo");
  nb::list descriptions;
  for (const NgTensorInfo &info : infos) {
    nb::list shape;
    for (auto [axis, size] : llvm::enumerate(getShape(info))) {
      if (const char *name = info.dimensionNames[axis])
        shape.append(name);
      else
        shape.append(size == NG_DYNAMIC ? nb::none() : nb::cast(size));
    }
    descriptions.append(makeInfo(info.name, getDtype(info.type), nb::tuple(shape)));
  }
  return descriptions;
}

static nb::dict getMetadata(const CallableModel &self) {
  nb::dict metadata;
  for (auto [key, value] : self.getModel().getMetadata())
    metadata[key] = value;
  return metadata;
}

static nb::list getDevices() {
  nb::object makeDevice = nb::module_::import_("ngdialect").attr("Device");
  nb::list devices;
  for (const auto &[backend, position, name, kind, gpuArch] : listDevices().devices)
    devices.append(makeDevice(backend, position, name, kind, gpuArch));
  return devices;
}

NB_MODULE(_native, module) {
  importNumPy();
  module.attr("__version__") = NG_VERSION;
  nb::exception<Exception>(module, "Error").attr("__module__") = "ngdialect";

  using namespace nb::literals;
  nb::class_<DeviceArray>(module, "DeviceArray", "A result on a GPU, which DLPack can share.")
      .def_prop_ro("shape", &DeviceArray::getShape)
      .def_prop_ro("dtype", [](DeviceArray &self) { return getDtype(self.getType()); })
      .def("numpy", &DeviceArray::copyToHost, "Waits for the result, and copies it to the host.")
      .def("__dlpack_device__", &DeviceArray::getDevice)
      .def("__dlpack__", &DeviceArray::share, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none());

  nb::class_<Session>(module, "Session", "Calls of a model, with its state in between.")
      .def("__call__", [](Session &self, const nb::args &positional,
                          const nb::kwargs &named) { return self.call(positional, named); })
      .def_rw("stream", &Session::stream, nb::for_setter(nb::arg("value").none()),
              "The handle of the CUDA stream for calls with arrays on the GPU.")
      .def("get_state", &Session::getState, "Copies of the states, by their inputs' names.")
      .def("set_state", &Session::setState, "Replaces some of the states.")
      .def("reset", &Session::reset, "Makes the states as they were at the start.");

  nb::class_<CallableModel>(module, "Model", "A compiled model. Call it like a function.")
      .def("__call__", [](CallableModel &self, const nb::args &positional,
                          const nb::kwargs &named) { return self.call(positional, named); })
      .def("start_session", &CallableModel::startSession, "Starts calls that share a state.")
      .def_prop_ro("metadata", getMetadata)
      .def_prop_ro("states",
                   [](CallableModel &self) { return describe(self.getModel().getStates()); })
      .def_prop_ro("inputs",
                   [](CallableModel &self) { return describe(self.getModel().getInputs()); })
      .def_prop_ro("outputs",
                   [](CallableModel &self) { return describe(self.getModel().getOutputs()); })
      .def_prop_ro("backend",
                   [](CallableModel &self) { return self.getModel().getBackend().str(); })
      .def_prop_ro("device",
                   [](CallableModel &self) {
                     const NgDeviceInfo *device = self.getModel().getDevice();
                     return device ? nb::cast(device->name) : nb::none();
                   })
      .def_prop_ro("threads", [](CallableModel &self) { return self.getModel().getThreadCount(); });

  module.def("list_devices", getDevices, "The CPU, and the devices that the back ends find.");
  module.def("load", load, "path"_a, "data"_a.none(), "backend"_a, "threads"_a, "input_shapes"_a,
             "constants"_a, "states"_a, "cpu"_a, "math"_a, "cpu_kernels"_a, "gpu_arch"_a,
             "precision"_a, "gpu_kernels"_a, "device"_a, "disabled_patterns"_a, "fold_constants"_a,
             "poison"_a);
}
