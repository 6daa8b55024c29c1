//===- CudnnGraphs.cpp - A double of cuDNN's graph API --------------------===//
//
// It checks descriptors, shapes and bounds. Each graph has four engines. The fastest two must never
// run, and the next uses tensor cores.
//
//===----------------------------------------------------------------------===//

#include "Cudnn.h"
#include "Formulas.h"

#include <algorithm>

enum Engine : int64_t { kNondeterministic, kWinograd, kTensorCores, kPlain, kEngineCount };
constexpr int64_t kWorkspaceBytes = 3000;

namespace {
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
      if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR)
        Descriptor::find(value);
    }
  });
}

cudnnStatus_t cudnnBackendFinalize(void *handle) {
  return answer(__func__, [&] { getDescriptor(handle).isFinal = true; });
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

namespace {
/// Turns a graph's operations into steps that need no descriptor, since a recording outlives those.
class Program {
public:
  Program(const List &operations, const Descriptor &pack);

  LibraryWork work;
  Work compute;

private:
  /// The values of the virtual tensors, by their numbers.
  using Values = std::map<int64_t, Array>;
  using Input = std::function<Array(CUstream_st &, Values &)>;

  DeviceTensor place(const Descriptor &tensor) const;
  Input read(const Descriptor &tensor);
  void write(const Descriptor &tensor, const Input &value);
  void addConvolution(const Descriptor &operation, int window, std::array<int, 3> names,
                      size_t written);
  void addPointwise(const Descriptor &operation);
  void addAttention(const Descriptor &operation);

  const Descriptor &pack;
  std::vector<std::function<void(CUstream_st &, Values &)>> steps;
};
} // namespace

DeviceTensor Program::place(const Descriptor &tensor) const {
  const List &numbers = pack.getList(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  auto found = std::ranges::find(numbers, tensor.get(CUDNN_ATTR_TENSOR_UNIQUE_ID));
  require(found != numbers.end(), "each tensor has an address");
  int64_t address = pack.getList(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(found - numbers.begin());
  return {reinterpret_cast<void *>(address), getElement(tensor.get(CUDNN_ATTR_TENSOR_DATA_TYPE)),
          tensor.getList(CUDNN_ATTR_TENSOR_DIMENSIONS), tensor.getList(CUDNN_ATTR_TENSOR_STRIDES)};
}

Program::Input Program::read(const Descriptor &tensor) {
  int64_t number = tensor.get(CUDNN_ATTR_TENSOR_UNIQUE_ID);
  if (tensor.attributes.contains(CUDNN_ATTR_TENSOR_IS_VIRTUAL))
    return [=](CUstream_st &, Values &values) { return values.at(number); };
  DeviceTensor placed = place(tensor);
  work.read(placed);
  return [=](CUstream_st &on, Values &) { return placed.load(on); };
}

void Program::write(const Descriptor &tensor, const Input &value) {
  int64_t number = tensor.get(CUDNN_ATTR_TENSOR_UNIQUE_ID);
  if (tensor.attributes.contains(CUDNN_ATTR_TENSOR_IS_VIRTUAL))
    return (void)steps.emplace_back(
        [=](CUstream_st &on, Values &values) { values.emplace(number, value(on, values)); });
  DeviceTensor placed = place(tensor);
  work.write(placed);
  steps.emplace_back([=](CUstream_st &on, Values &values) { placed.store(on, value(on, values)); });
}

/// `names` are the attributes of the forward convolution's input, filters and result.
void Program::addConvolution(const Descriptor &operation, int windowName, std::array<int, 3> names,
                             size_t written) {
  const Descriptor &lists = operation.follow(windowName);
  Window window = {lists.getList(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES),
                   lists.getList(CUDNN_ATTR_CONVOLUTION_DILATIONS),
                   lists.getList(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS),
                   lists.getList(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS)};
  std::vector<List> sizes;
  std::vector<Input> inputs;
  for (int name : names) {
    sizes.push_back(operation.follow(name).getList(CUDNN_ATTR_TENSOR_DIMENSIONS));
    inputs.push_back(name == names[written] ? nullptr : read(operation.follow(name)));
  }
  require(sizes[0].size() >= 4 && sizes[0][1] % sizes[1][1] == 0, "an image has whole groups");
  require(sizes[2] == window.getResultSizes(sizes[0], sizes[1]), "a convolution's shapes agree");
  write(operation.follow(names[written]), [=](CUstream_st &on, Values &values) {
    auto get = [&](size_t role) {
      return role == written ? Array(sizes[role]) : inputs[role](on, values);
    };
    return convolve({get(0), get(1), get(2)}, written, window);
  });
}

void Program::addPointwise(const Descriptor &operation) {
  const Descriptor &function = operation.follow(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
  bool isRelu = function.get(CUDNN_ATTR_POINTWISE_MODE) == CUDNN_POINTWISE_RELU_FWD;
  Input x = read(operation.follow(CUDNN_ATTR_OPERATION_POINTWISE_XDESC)), term;
  if (!isRelu && operation.get(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2) != 0)
    term = read(operation.follow(CUDNN_ATTR_OPERATION_POINTWISE_BDESC));
  write(operation.follow(CUDNN_ATTR_OPERATION_POINTWISE_YDESC), [=](auto &on, Values &values) {
    Array y = x(on, values);
    if (isRelu)
      std::ranges::transform(y.values, y.values.begin(), applyRelu);
    return term ? addBroadcast(y, term(on, values)) : y;
  });
}

void Program::addAttention(const Descriptor &operation) {
  Input query = read(operation.follow(CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC));
  Input key = read(operation.follow(CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC));
  Input value = read(operation.follow(CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC));
  const Descriptor &scalar = operation.follow(CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC);
  require(scalar.get(CUDNN_ATTR_TENSOR_IS_BY_VALUE), "the scale is on the host");
  double scale = readScale(place(scalar).address, Element::F32);
  write(operation.follow(CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC), [=](auto &on, Values &values) {
    return attend(query(on, values), key(on, values), value(on, values), scale);
  });
}

Program::Program(const List &operations, const Descriptor &pack) : pack(pack) {
  for (int64_t handle : operations) {
    const Descriptor &operation = Descriptor::find(handle);
#define NG_ADD(kind, prefix, x, w, y, written)                                                     \
  if (operation.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_##kind##_DESCRIPTOR)                   \
  addConvolution(operation, prefix##_CONV_DESC, {prefix##_##x, prefix##_##w, prefix##_##y}, written)
    NG_ADD(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA, DX, W, DY, 0);
    NG_ADD(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER, X, DW, DY, 1);
    NG_ADD(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD, X, W, Y, 2);
    if (operation.type == CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
      addPointwise(operation);
    if (operation.type == CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
      addAttention(operation);
  }
  work.useWorkspace(reinterpret_cast<void *>(pack.get(CUDNN_ATTR_VARIANT_PACK_WORKSPACE)),
                    kWorkspaceBytes);
  compute = [steps = steps](CUstream_st &on) {
    Values values;
    for (const auto &step : steps)
      step(on, values);
  };
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, void *plan, void *pack) {
  return answer(__func__, [&] {
    const Descriptor &configuration = Descriptor::find(reinterpret_cast<int64_t>(plan))
                                          .follow(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    int64_t engine = configuration.get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
    require(engine >= kTensorCores, "an engine is deterministic and direct");
    const List &operations = configuration.follow(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)
                                 .getList(CUDNN_ATTR_OPERATIONGRAPH_OPS);
    Program program(operations, Descriptor::find(reinterpret_cast<int64_t>(pack)));
    program.work.submit(machine.get(handle).stream, program.compute, 3 + engine);
    machine.counts["tensor cores"] += engine == kTensorCores;
    machine.counts["epilogues"] += operations.size() > 1;
  });
}
