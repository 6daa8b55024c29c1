//===- CudnnGraphs.cpp - A double of cuDNN's graph API --------------------===//
//
// It checks descriptors, shapes and bounds. Each graph has four engines. The fastest two must never
// run, and the next uses tensor cores.
//
//===----------------------------------------------------------------------===//

#include "Cudnn.h"

#include <algorithm>

enum Engine : int64_t { kNondeterministic, kWinograd, kTensorCores, kPlain, kEngineCount };
constexpr int64_t kWorkspaceBytes = 3000;

namespace {
using List = std::vector<int64_t>;

struct Descriptor {
  const List &getList(int name) const {
    require(attributes.contains(name), "a descriptor has the attributes that it needs");
    return attributes.at(name);
  }
  int64_t get(int name) const { return getList(name).front(); }
  const Descriptor &follow(int name) const { return find(get(name)); }
  static const Descriptor &find(int64_t handle) {
    const Descriptor &found = machine.get(reinterpret_cast<Descriptor *>(handle));
    require(found.isFinal, "a descriptor is finalized before it is used");
    return found;
  }

  cudnnBackendDescriptorType_t type;
  std::map<int, List> attributes;
  /// The descriptors among them.
  List links;
  bool isFinal = false;
};
} // namespace

static Descriptor &getDescriptor(void *handle) {
  return machine.get(static_cast<Descriptor *>(handle));
}

static size_t getSize(cudnnBackendAttributeType_t type) {
  std::set words = {CUDNN_TYPE_HANDLE, CUDNN_TYPE_INT64, CUDNN_TYPE_DOUBLE, CUDNN_TYPE_VOID_PTR,
                    CUDNN_TYPE_BACKEND_DESCRIPTOR};
  return type == CUDNN_TYPE_BOOLEAN ? 1 : words.contains(type) ? 8 : 4;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type, void **descriptor) {
  return answer(__func__, [&] { *descriptor = machine.adopt(new Descriptor{type}); });
}

cudnnStatus_t cudnnBackendDestroyDescriptor(void *descriptor) {
  return answer(__func__, [&] { machine.destroy(static_cast<Descriptor *>(descriptor)); });
}

cudnnStatus_t cudnnBackendSetAttribute(void *handle, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void *values) {
  return answer(__func__, [&] {
    Descriptor &descriptor = getDescriptor(handle);
    require(!descriptor.isFinal && count > 0, "attributes are set before finalizing");
    List &list = descriptor.attributes[name] = List(count);
    for (const char *next = static_cast<const char *>(values); int64_t &value : list) {
      std::memcpy(&value, next, getSize(type));
      next += getSize(type);
      if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR && Descriptor::find(value).isFinal)
        descriptor.links.push_back(value);
    }
  });
}

static void checkConvolution(const Descriptor &operation, int window, int x, int w, int y) {
  auto getSizes = [&](int name) {
    return operation.follow(name).getList(CUDNN_ATTR_TENSOR_DIMENSIONS);
  };
  auto get = [&](int name, size_t axis) { return operation.follow(window).getList(name).at(axis); };
  List input = getSizes(x), filters = getSizes(w), expected = {input[0], filters[0]};
  require(input.size() >= 4 && input[1] % filters[1] == 0, "an image has whole groups");
  for (size_t axis = 0; axis + 2 < input.size(); ++axis) {
    int64_t padded = input[axis + 2] + get(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, axis) +
                     get(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, axis);
    int64_t span = (filters[axis + 2] - 1) * get(CUDNN_ATTR_CONVOLUTION_DILATIONS, axis) + 1;
    expected.push_back((padded - span) / get(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, axis) + 1);
  }
  require(getSizes(y) == expected, "the shapes of a convolution agree");
}

cudnnStatus_t cudnnBackendFinalize(void *handle) {
  return answer(__func__, [&] {
    Descriptor &descriptor = getDescriptor(handle);
#define NG_CHECK(kind, prefix, x, w, y)                                                            \
  if (descriptor.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_##kind##_DESCRIPTOR)                  \
  checkConvolution(descriptor, prefix##_CONV_DESC, prefix##_##x, prefix##_##w, prefix##_##y)
    NG_CHECK(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD, X, W, Y);
    NG_CHECK(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA, DX, W, DY);
    NG_CHECK(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER, X, DW, DY);
    descriptor.isFinal = true;
  });
}

/// The values of an attribute that is no descriptor.
static List readValues(const Descriptor &descriptor, cudnnBackendAttributeName_t name) {
  if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)
    return {kWorkspaceBytes};
  const List notes[kEngineCount] = {{CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC},
                                    {CUDNN_NUMERICAL_NOTE_WINOGRAD},
                                    {CUDNN_NUMERICAL_NOTE_TENSOR_CORE},
                                    {}};
  int64_t engine = descriptor.get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
  return name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE ? notes[engine] : List();
}

cudnnStatus_t cudnnBackendGetAttribute(void *const handle, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t capacity,
                                       int64_t *count, void *values) {
  return answer(__func__, [&] {
    const Descriptor &descriptor = Descriptor::find(reinterpret_cast<int64_t>(handle));
    if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
      List list = readValues(descriptor, name);
      *count = std::ssize(list);
      for (int64_t index = 0; index < std::min(capacity, *count); ++index)
        std::memcpy(static_cast<char *>(values) + index * getSize(type), &list[index],
                    getSize(type));
      return;
    }
    // A configuration and its engine both hold the graph and the engine's number.
    bool isHeuristic = name == CUDNN_ATTR_ENGINEHEUR_RESULTS;
    *count = isHeuristic ? int64_t(kEngineCount) : 1;
    for (int64_t index = 0; index < std::min(capacity, *count); ++index) {
      Descriptor &result = getDescriptor(static_cast<void **>(values)[index]);
      result.attributes = descriptor.attributes;
      result.attributes.try_emplace(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, List{index});
      result.isFinal = true;
    }
  });
}

static size_t countBytes(const Descriptor &tensor) {
  const List &sizes = tensor.getList(CUDNN_ATTR_TENSOR_DIMENSIONS);
  int64_t last = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    last += (sizes[axis] - 1) * tensor.getList(CUDNN_ATTR_TENSOR_STRIDES).at(axis);
  return (last + 1) * getElementSize(tensor.get(CUDNN_ATTR_TENSOR_DATA_TYPE));
}

/// The tensor that an operation writes.
static const Descriptor &getResult(const Descriptor &operation) {
  constexpr int kNames[] = {
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_POINTWISE_YDESC,
      CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC};
  return operation.follow(
      *std::ranges::find_if(kNames, [&](int name) { return operation.attributes.contains(name); }));
}

static LibraryWork getWork(const List &operations, const Descriptor &pack) {
  auto getAddress = [&](const Descriptor &tensor) {
    const List &numbers = pack.getList(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    auto found = std::ranges::find(numbers, tensor.get(CUDNN_ATTR_TENSOR_UNIQUE_ID));
    require(found != numbers.end(), "each tensor has an address");
    return reinterpret_cast<void *>(
        pack.getList(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(found - numbers.begin()));
  };
  LibraryWork work;
  const Descriptor &result = getResult(Descriptor::find(operations.back()));
  for (int64_t handle : operations) {
    const Descriptor &operation = Descriptor::find(handle);
    for (int64_t link : operation.links) {
      const Descriptor &tensor = Descriptor::find(link);
      if (tensor.type != CUDNN_BACKEND_TENSOR_DESCRIPTOR ||
          tensor.attributes.contains(CUDNN_ATTR_TENSOR_IS_VIRTUAL) ||
          tensor.attributes.contains(CUDNN_ATTR_TENSOR_IS_BY_VALUE) || &tensor == &result)
        continue;
      if (getAddress(tensor) == getAddress(result))
        require(operation.get(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2) == 0, "a result is not read");
      else
        work.read(getAddress(tensor), countBytes(tensor));
    }
  }
  work.write(getAddress(result), countBytes(result));
  work.useWorkspace(reinterpret_cast<void *>(pack.get(CUDNN_ATTR_VARIANT_PACK_WORKSPACE)),
                    kWorkspaceBytes);
  // The pattern is a convolution, a residual, a bias and an activation.
  if (operations.size() == 4)
    work.applyRelu(
        getAddress(Descriptor::find(operations[2]).follow(CUDNN_ATTR_OPERATION_POINTWISE_BDESC)),
        getAddress(result), getElementSize(result.get(CUDNN_ATTR_TENSOR_DATA_TYPE)));
  return work;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, void *plan, void *pack) {
  return answer(__func__, [&] {
    const Descriptor &configuration = Descriptor::find(reinterpret_cast<int64_t>(plan))
                                          .follow(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    int64_t engine = configuration.get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
    require(engine >= kTensorCores, "an engine is deterministic and direct");
    const List &operations = configuration.follow(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)
                                 .getList(CUDNN_ATTR_OPERATIONGRAPH_OPS);
    getWork(operations, Descriptor::find(reinterpret_cast<int64_t>(pack)))
        .submit(machine.get(handle).stream, 3 + engine);
    machine.counts["tensor cores"] += engine == kTensorCores;
    machine.counts["epilogues"] += operations.size() > 1;
  });
}
