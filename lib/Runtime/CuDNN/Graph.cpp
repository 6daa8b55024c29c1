//===- Graph.cpp - cuDNN's graphs of operations ---------------------------===//

#include "Graph.h"

#include <algorithm>

using namespace ngdialect;
using namespace ngdialect::cuda;

constexpr size_t kMaxMethodCount = 5;
constexpr int64_t kMaxWorkspaceBytes = int64_t(1) << 30;
/// More than any release has kinds of notes.
constexpr int64_t kMaxNoteCount = 32;

//===----------------------------------------------------------------------===//
// Descriptor
//===----------------------------------------------------------------------===//

Descriptor::Object::~Object() {
  if (handle)
    cudnnBackendDestroyDescriptor(handle);
}

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) {
  NG_CUDNN(cudnnBackendCreateDescriptor, type, &object->handle);
}

Descriptor &Descriptor::setRaw(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                               int64_t count, const void *values) {
  NG_CUDNN(cudnnBackendSetAttribute, get(), name, type, count, values);
  return *this;
}

Descriptor &Descriptor::setScale(cudnnBackendAttributeName_t name, NgElementType type, bool isOne) {
  return setRaw(name, type == NG_F64 ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT, 1,
                getScale(type, isOne));
}

Descriptor &Descriptor::link(cudnnBackendAttributeName_t name,
                             const std::vector<Descriptor> &others) {
  std::vector<cudnnBackendDescriptor_t> handles;
  for (const Descriptor &other : others) {
    handles.push_back(other.get());
    object->referents.push_back(other.object);
  }
  return setAll(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles);
}

Descriptor &Descriptor::finalize() {
  NG_CUDNN(cudnnBackendFinalize, get());
  return *this;
}

int64_t Descriptor::read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                         int64_t capacity, void *values) const {
  int64_t count = 0;
  NG_CUDNN(cudnnBackendGetAttribute, get(), name, type, capacity, &count, values);
  return count;
}

std::vector<Descriptor> Descriptor::readDescriptors(cudnnBackendAttributeName_t name,
                                                    cudnnBackendDescriptorType_t type,
                                                    int64_t capacity) const {
  std::vector<Descriptor> results;
  std::vector<cudnnBackendDescriptor_t> handles;
  while (std::ssize(results) < capacity) {
    handles.push_back(results.emplace_back(type).get());
    results.back().object->referents.push_back(object);
  }
  if (capacity == 0)
    return results;
  int64_t count =
      read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, capacity, static_cast<void *>(handles.data()));
  results.erase(results.begin() + std::min(count, capacity), results.end());
  return results;
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

Descriptor Graph::describeTensor(const StridedLayout &layout, cudnnDataType_t type) {
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
      .setAll(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, layout.extents)
      .setAll(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, layout.strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, ++tensorCount)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, int64_t(kBufferAlignment));
}

Descriptor Graph::addOperand(const std::string &name, const StridedLayout &layout) {
  Descriptor tensor = describeTensor(layout, getDataType(problem.type));
  operands[tensorCount] = name;
  return tensor.finalize();
}

Descriptor Graph::addVirtual(const StridedLayout &layout) {
  return describeTensor(layout, getArithmeticType())
      .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, true)
      .finalize();
}

Descriptor Graph::addScalar(float value) {
  Descriptor tensor = describeTensor({{1, 1, 1, 1}, {1, 1, 1, 1}}, CUDNN_DATA_FLOAT);
  scalar = {tensorCount, value};
  return tensor.set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, true).finalize();
}

//===----------------------------------------------------------------------===//
// Engines
//===----------------------------------------------------------------------===//

bool cuda::isFaithful(std::span<const cudnnBackendNumericalNote_t> notes, NgElementType type,
                      bool allowsTf32) {
  return std::ranges::all_of(notes, [&](cudnnBackendNumericalNote_t note) {
    if (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE)
      return type != NG_F32 || allowsTf32;
    return note == CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP;
  });
}

template <typename Note>
static std::vector<Note> readNotes(const Descriptor &engine, cudnnBackendAttributeName_t name,
                                   cudnnBackendAttributeType_t type) {
  std::vector<Note> notes(std::min(engine.read(name, type, 0, nullptr), kMaxNoteCount));
  if (!notes.empty())
    engine.read(name, type, std::ssize(notes), notes.data());
  return notes;
}

Method Graph::makeMethod(const Descriptor &configuration) const {
  Descriptor plan = Descriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                        .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
                        .link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {configuration})
                        .finalize();
  int64_t workspaceBytes = 0;
  plan.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &workspaceBytes);
  if (workspaceBytes > kMaxWorkspaceBytes)
    throw LibraryError("it needs a workspace of over 1 GiB");
  auto run = [plan, handle = handle, operands = operands,
              scalar = scalar](const Bindings &bindings) mutable {
    std::vector<int64_t> numbers;
    std::vector<void *> addresses;
    for (const auto &[number, name] : operands) {
      numbers.push_back(number);
      addresses.push_back(bindings[name]);
    }
    if (scalar) {
      numbers.push_back(scalar->first);
      addresses.push_back(&scalar->second);
    }
    Descriptor pack =
        Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
            .setAll(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, numbers)
            .setAll(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, addresses)
            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, bindings.workspace)
            .finalize();
    NG_CUDNN(cudnnBackendExecute, handle, plan.get(), pack.get());
  };
  return {run, size_t(workspaceBytes)};
}

std::vector<Method> Graph::findMethods(const Descriptor &graph, cudnnBackendHeurMode_t mode,
                                       bool compiles) const {
  Descriptor heuristic = Descriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                             .link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, {graph})
                             .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
                             .finalize();
  int64_t count =
      heuristic.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, nullptr);
  std::vector<Method> methods;
  std::optional<LibraryError> refusal;
  for (const Descriptor &configuration : heuristic.readDescriptors(
           CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count)) {
    // A heuristic also names engines that turn out not to support the graph.
    try {
      Descriptor engine =
          configuration
              .readDescriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1)
              .at(0);
      auto numerics = readNotes<cudnnBackendNumericalNote_t>(
          engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE);
      auto behavior = readNotes<cudnnBackendBehaviorNote_t>(engine, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE,
                                                            CUDNN_TYPE_BEHAVIOR_NOTE);
      if (isFaithful(numerics, problem.type, problem.allowsTf32) &&
          std::ranges::contains(behavior, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) == compiles)
        methods.push_back(makeMethod(configuration));
    } catch (const LibraryError &error) {
      refusal = error;
    }
    if (methods.size() == (compiles ? 1 : kMaxMethodCount))
      break;
  }
  if (methods.empty() && refusal)
    throw LibraryError(*refusal);
  return methods;
}

std::vector<Method> Graph::findMethods(bool mayCompile) const {
  Descriptor graph = Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                         .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
                         .link(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations)
                         .finalize();
  std::optional<LibraryError> refusal;
  for (bool compiles : {false, true}) {
    for (cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      try {
        if (std::vector<Method> methods = findMethods(graph, mode, compiles); !methods.empty())
          return methods;
      } catch (const LibraryError &error) {
        refusal = error;
      }
    }
    if (!mayCompile)
      break;
  }
  if (refusal)
    throw LibraryError(*refusal);
  return {};
}
