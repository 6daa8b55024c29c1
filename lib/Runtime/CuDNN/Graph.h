//===- Graph.h - cuDNN's graphs of operations -----------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDNN_GRAPH_H
#define NGDIALECT_LIB_RUNTIME_CUDNN_GRAPH_H

#include "Cudnn.h"

namespace ngdialect::cuda {

/// One of the descriptors of cuDNN's graph API. It keeps those that it refers to alive.
class Descriptor {
public:
  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t get() const { return object->handle; }

  template <typename Value>
  Descriptor &setAll(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                     const std::vector<Value> &values) {
    return setRaw(name, type, std::ssize(values), static_cast<const void *>(values.data()));
  }
  template <typename Value>
  Descriptor &set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, Value value) {
    return setRaw(name, type, 1, static_cast<const void *>(&value));
  }
  /// Sets 1 or 0 as a factor of results of `type`.
  Descriptor &setScale(cudnnBackendAttributeName_t name, NgElementType type, bool isOne);
  Descriptor &link(cudnnBackendAttributeName_t name, const std::vector<Descriptor> &others);
  Descriptor &finalize();

  /// Fills at most `capacity` values, and returns how many there are.
  int64_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t capacity,
               void *values) const;
  /// Has cuDNN fill at most `capacity` new descriptors of `type`.
  std::vector<Descriptor> readDescriptors(cudnnBackendAttributeName_t name,
                                          cudnnBackendDescriptorType_t type,
                                          int64_t capacity) const;

private:
  struct Object {
    Object() = default;
    Object(const Object &) = delete;
    ~Object();

    cudnnBackendDescriptor_t handle = nullptr;
    std::vector<std::shared_ptr<Object>> referents;
  };

  Descriptor &setRaw(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                     int64_t count, const void *values);

  std::shared_ptr<Object> object = std::make_shared<Object>();
};

/// Whether an engine with these notes gives the same bits each time, with the accuracy and the
/// spread of NaN of a direct sum.
bool isFaithful(std::span<const cudnnBackendNumericalNote_t> notes, NgElementType type,
                bool allowsTf32);

class Graph {
public:
  Graph(cudnnHandle_t handle, const Problem &problem) : handle(handle), problem(problem) {}

  /// A tensor in the buffer of the step's operand `name`.
  Descriptor addOperand(const std::string &name, const StridedLayout &layout);
  /// A tensor that passes from one operation to the next, in the type of the arithmetic.
  Descriptor addVirtual(const StridedLayout &layout);
  /// A constant of rank 4. There is one at most.
  Descriptor addScalar(float value);
  void addOperation(const Descriptor &operation) { operations.push_back(operation); }

  cudnnDataType_t getArithmeticType() const {
    return problem.type == NG_F64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  }

  /// Engines that compile their kernels take up to a second each. They come only if there is no
  /// other and `mayCompile`, and then just one.
  std::vector<Method> findMethods(bool mayCompile) const;

private:
  Descriptor describeTensor(const StridedLayout &layout, cudnnDataType_t type);
  std::vector<Method> findMethods(const Descriptor &graph, cudnnBackendHeurMode_t mode,
                                  bool compiles) const;
  Method makeMethod(const Descriptor &configuration) const;

  cudnnHandle_t handle;
  const Problem &problem;
  std::vector<Descriptor> operations;
  int64_t tensorCount = 0;
  /// By the tensors' numbers.
  std::map<int64_t, std::string> operands;
  std::optional<std::pair<int64_t, float>> scalar;
};

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDNN_GRAPH_H
