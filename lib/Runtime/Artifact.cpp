//===- Artifact.cpp - Reading and validating an .ngx file -----------------===//

#include "Artifact.h"

#include "Failure.h"
#include "Processor.h"
#include "ngdialect/Runtime/ArtifactFormat.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <cstring>

using namespace ngdialect;
using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the header is read as it lies");

static std::span<const char> getSection(std::span<const char> file, ArtifactSection section,
                                        const char *name, uint64_t alignment = 1) {
  if (section.size == 0)
    return file.first(0);
  if (section.offset > file.size() || section.size > file.size() - section.offset)
    throw Failure(NG_INVALID_ARTIFACT, "the file is truncated: it has ", file.size(),
                  " bytes, but needs ", section.size, " for its ", name, " from byte ",
                  section.offset);
  if (section.offset % alignment != 0)
    throw Failure(NG_INVALID_ARTIFACT, "the header is damaged: it misaligns the ", name);
  return file.subspan(section.offset, section.size);
}

static ArtifactHeader readHeader(std::span<const char> file) {
  size_t magicSize = std::min(file.size(), kArtifactMagic.size());
  if (!std::equal(file.begin(), file.begin() + magicSize, kArtifactMagic.begin()))
    throw Failure(NG_INVALID_ARTIFACT, "not a compiled model");
  ArtifactHeader header;
  std::memcpy(&header, getSection(file, {0, sizeof(header)}, "header").data(), sizeof(header));
  if (header.abiVersion != NG_ABI_VERSION)
    throw Failure(NG_INVALID_ARTIFACT, "compiled for version ", header.abiVersion,
                  " of the runtime's ABI, but this is version ", NG_ABI_VERSION,
                  "; compile the model again");
  return header;
}

static const json::array_t &getArray(const json &object, const char *key) {
  return object.at(key).get_ref<const json::array_t &>();
}

static void checkProcessor(const json &metadata) {
  std::string wanted = metadata.at("arch"), actual = sys::getArchitecture();
  if (wanted != actual)
    throw Failure(NG_UNAVAILABLE, "compiled for ", wanted, ", but this machine is ", actual);
  std::string missing;
  for (std::string feature : getArray(metadata, "cpuFeatures"))
    if (lacksCpuFeature(feature.starts_with('+') ? feature.substr(1) : feature))
      missing += (missing.empty() ? "" : ", ") + feature;
  if (!missing.empty())
    throw Failure(NG_UNAVAILABLE, "compiled for a CPU with ", missing,
                  ", which this one lacks; compile the model again with a suitable --cpu");
}

/// A module's name becomes part of a path.
static std::string readModuleName(const json &value) {
  std::string name = value;
  if (name.find('/') != std::string::npos)
    throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: no module is named ", value);
  return name;
}

class Artifact::MetadataReader {
public:
  MetadataReader(Artifact &artifact, std::span<const char> deviceCode)
      : artifact(artifact), deviceCode(deviceCode) {}

  void read(const json &metadata) {
    artifact.backend = keep(metadata.at("backend"));
    if (metadata.contains("engine"))
      artifact.engine = readModuleName(metadata["engine"]);
    else if (metadata.contains("stages"))
      readStages(metadata);
    else
      checkProcessor(metadata);
    for (const json &input : getArray(metadata, "inputs"))
      artifact.inputs.push_back(readTensor(input));
    for (const json &output : getArray(metadata, "outputs"))
      artifact.outputs.push_back(readTensor(output));
    if (metadata.contains("states"))
      readStates(getArray(metadata, "states"), getArray(metadata, "inputs"));
    if (metadata.contains("properties"))
      for (const auto &[key, value] : metadata["properties"].get_ref<const json::object_t &>())
        artifact.properties.push_back({keep(key), keep(value)});
    if (metadata.contains("device"))
      readDevice(metadata);
    if (metadata.contains("steps"))
      readSteps(getArray(metadata, "steps"));
    if (metadata.contains("sources"))
      for (const json &source : getArray(metadata, "sources"))
        artifact.sources.push_back(keep(source));
  }

private:
  const char *keep(const json &string) {
    return artifact.strings.emplace_back(string.get<std::string>()).c_str();
  }

  NgTensorInfo readTensor(const json &tensor) {
    std::optional<NgElementType> type = findElementType(tensor.at("type").get<std::string>());
    if (!type)
      throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: unknown type ", tensor["type"]);
    std::vector<int64_t> &shape = artifact.shapes.emplace_back();
    std::vector<const char *> &names = artifact.dimensionNames.emplace_back();
    for (const json &dimension : getArray(tensor, "shape")) {
      bool isDynamic = dimension.is_null() || dimension.is_string();
      if (!isDynamic && (!dimension.is_number_unsigned() || dimension.get<int64_t>() < 0))
        throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: bad dimension ", dimension);
      shape.push_back(isDynamic ? NG_DYNAMIC : dimension.get<int64_t>());
      names.push_back(dimension.is_string() ? keep(dimension) : nullptr);
    }
    return {.name = keep(tensor.at("name")),
            .type = *type,
            .rank = shape.size(),
            .shape = shape.data(),
            .dimensionNames = names.data(),
            .bound = tensor.value("bound", int64_t(0))};
  }

  void readStates(const json::array_t &axes, const json::array_t &inputs) {
    if (axes.size() > std::min(inputs.size(), artifact.outputs.size()))
      throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: it has too many states");
    for (size_t input = inputs.size() - axes.size(); const json &axis : axes) {
      json tensor = inputs[input++];
      json &shape = tensor.at("shape");
      std::optional<size_t> &growingAxis = artifact.growingAxes.emplace_back();
      if (!axis.is_null()) {
        growingAxis = axis.get<size_t>();
        if (*growingAxis >= shape.size())
          throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: bad axis ", axis);
        std::rotate(shape.begin(), shape.begin() + 1, shape.begin() + *growingAxis + 1);
      }
      artifact.states.push_back(readTensor(tensor));
    }
  }

  void readStages(const json &metadata) {
    artifact.stages = {{}, metadata.at("results")};
    for (const json &stage : getArray(metadata, "stages"))
      artifact.stages->list.push_back(
          {getSection(artifact.code, {stage.at("offset"), stage.at("size")}, "stages",
                      kArtifactPageSize),
           stage.at("inputs"), stage.at("takesDevice")});
  }

  void readDevice(const json &metadata) {
    DeviceCode &device = artifact.device.emplace();
    device.module = readModuleName(metadata["device"].at("module"));
    device.isReplayable = metadata["device"].at("replayable");
    if (!metadata.contains("deviceCode"))
      return;
    for (const json &part : getArray(metadata, "deviceCode")) {
      int64_t number = device.partCount++;
      for (const json &kernel : getArray(part, "kernels"))
        kernelParts[kernel] = number;
      for (const json &image : getArray(part, "images")) {
        size_t size = image.at("size");
        std::span<const char> bytes =
            getSection(deviceCode, {image.at("offset"), size + 1}, "kernels", NG_ALIGNMENT);
        if (bytes.empty() || bytes.back() != 0)
          throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: bad image ", image);
        device.images.push_back({number, keep(image.at("format")), bytes.data(), size});
      }
    }
  }

  size_t readLaunch(const json &description) {
    const json &kernel = description.at("kernel");
    auto part = kernelParts.find(kernel);
    if (part == kernelParts.end())
      throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: no kernel is named ", kernel);
    std::vector<NgDeviceLaunch> &launches = artifact.device->launches;
    launches.push_back({.kernel = keep(kernel),
                        .part = part->second,
                        .arguments = keep(description.at("arguments")),
                        .threads = description.at("threads"),
                        .sharedBytes = description.value("sharedBytes", int64_t(0)),
                        .cluster = description.value("cluster", int64_t(1)),
                        .overlaps = description.value("overlaps", false)});
    return launches.size() - 1;
  }

  void readSteps(const json::array_t &steps) {
    std::map<std::string, std::vector<size_t>> stepsByLibrary;
    for (const json &step : steps) {
      std::optional<size_t> launch;
      if (artifact.device && step.at("library") == NG_DEVICE_STEP_LIBRARY)
        launch = readLaunch(step.at("description"));
      else if (step.contains("library"))
        stepsByLibrary[readModuleName(step["library"])].push_back(artifact.steps.size());
      if (artifact.device)
        artifact.device->stepLaunches.push_back(launch);
      artifact.steps.push_back({keep(step.at("name")), keep(step.at("kind")),
                                step.value("flops", uint64_t(0)),
                                step.value("bytes", uint64_t(0))});
    }
    for (const auto &[library, indexes] : stepsByLibrary) {
      json descriptions = json::array();
      for (size_t index : indexes)
        descriptions.push_back(steps[index].at("description"));
      artifact.libraries.push_back({library, indexes, descriptions.dump()});
    }
  }

  Artifact &artifact;
  std::span<const char> deviceCode;
  std::map<std::string, int64_t> kernelParts;
};

Artifact::Artifact(const char *path) : file(std::in_place, path) { read(file->getBytes()); }

void Artifact::read(std::span<const char> bytes) {
  ArtifactHeader header = readHeader(bytes);
  std::span<const char> metadata = getSection(bytes, header.metadata, "metadata");
  code = getSection(bytes, header.code, "code", kArtifactPageSize);
  weights = getSection(bytes, header.weights, "weights", kArtifactPageSize);
  std::span<const char> deviceCode =
      getSection(bytes, header.deviceCode, "device code", kArtifactPageSize);
  try {
    MetadataReader(*this, deviceCode).read(json::parse(metadata.begin(), metadata.end()));
  } catch (const json::exception &error) {
    throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: ", error.what());
  }
}
