//===- CudnnLayers.cpp - A double of cuDNN's older functions --------------===//

#include "Cudnn.h"
#include "Formulas.h"

#include <algorithm>
#include <span>

constexpr size_t kGateCount = 4, kRnnWorkspaceBytes = 5000;

struct cudnnTensorStruct {
  DeviceTensor at(const void *address) const { return {address, element, sizes, strides}; }

  Element element = Element::F32;
  List sizes, strides;
};

struct cudnnDropoutStruct {};

struct cudnnRNNDataStruct {
  DeviceTensor at(const void *address) const {
    return DeviceTensor::getDense(address, element, sizes);
  }

  Element element = Element::F32;
  List sizes;
};

struct cudnnRNNStruct {
  /// Its block has the input weights, hidden weights and bias of one gate, and then of the next.
  std::array<DeviceTensor, 3> getGate(const void *block, int64_t gate) const {
    auto place = [&](int64_t offset, const List &sizes) {
      size_t start = gate * countBytes() / kGateCount + offset * width * getSize(element);
      return DeviceTensor::getDense(static_cast<const char *>(block) + start, element, sizes);
    };
    return {place(0, {width, depth}), place(depth, {width, width}), place(depth + width, {width})};
  }
  size_t countBytes() const { return kGateCount * width * (depth + width + 1) * getSize(element); }

  Element element = Element::F32;
  int64_t depth = 0, width = 0;
};

#define NG_DEFINE_OBJECT(kind, Object)                                                             \
  cudnnStatus_t cudnnCreate##kind(std::add_pointer_t<Object> *object) {                            \
    return answer(__func__, [&] { *object = machine.adopt(new Object()); });                       \
  }                                                                                                \
  cudnnStatus_t cudnnDestroy##kind(std::add_pointer_t<Object> object) {                            \
    return answer(__func__, [&] { machine.destroy(object); });                                     \
  }
NG_DEFINE_OBJECT(, cudnnContext)
NG_DEFINE_OBJECT(DropoutDescriptor, cudnnDropoutStruct)
NG_DEFINE_OBJECT(RNNDataDescriptor, cudnnRNNDataStruct)
NG_DEFINE_OBJECT(RNNDescriptor, cudnnRNNStruct)
NG_DEFINE_OBJECT(TensorDescriptor, cudnnTensorStruct)

const char *cudnnGetErrorString(cudnnStatus_t) { return "CUDNN_STATUS_NOT_SUPPORTED"; }
void cudnnGetLastErrorString(char *message, size_t) { *message = 0; }

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return answer(__func__, [&] { machine.get(handle).stream = stream; });
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type,
                                         int rank, const int sizes[], const int strides[]) {
  return answer(__func__, [&] {
    require(rank >= 3 && strides[rank - 1] == 1, "a tensor has three dimensions or more");
    machine.get(tensor) = {getElement(type), {sizes, sizes + rank}, {strides, strides + rank}};
  });
}

cudnnStatus_t cudnnScaleTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t tensor, void *y,
                               const void *alpha) {
  return answer(__func__, [&] {
    DeviceTensor result = machine.get(tensor).at(y);
    LibraryWork work;
    work.write(result);
    work.submit(machine.get(handle).stream,
                [result, factor = readScale(alpha, result.element)](CUstream_st &on) {
                  Array array = result.load(on);
                  for (double &value : array.values)
                    value *= factor;
                  result.store(on, array);
                });
  });
}

using Arrays = std::vector<Array>;

/// Adds a kernel that computes its `results` from its `inputs` alone.
static void submit(cudnnHandle_t handle, const std::vector<DeviceTensor> &inputs,
                   const std::vector<DeviceTensor> &results,
                   const std::function<Arrays(const Arrays &)> &formula, LibraryWork work = {}) {
  for (const DeviceTensor &input : inputs)
    work.read(input);
  for (const DeviceTensor &result : results)
    work.write(result);
  work.submit(machine.get(handle).stream, [=](CUstream_st &on) {
    Arrays operands;
    for (const DeviceTensor &input : inputs)
      operands.push_back(input.load(on));
    for (size_t next = 0; const Array &values : formula(operands))
      results.at(next++).store(on, values);
  });
}

//===----------------------------------------------------------------------===//
// Batch normalization
//===----------------------------------------------------------------------===//

static void checkChannels(cudnnTensorDescriptor_t data, cudnnTensorDescriptor_t channels,
                          const void *alpha, const void *beta) {
  require(machine.get(channels).sizes == List{1, machine.get(data).sizes[1], 1, 1},
          "a parameter has an element for each channel");
  require(readScale(alpha, data->element) == 1 && readScale(beta, data->element) == 0,
          "a result is not blended");
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *one, const void *zero,
    cudnnTensorDescriptor_t data, const void *x, cudnnTensorDescriptor_t result, void *y,
    cudnnTensorDescriptor_t channels, const void *gamma, const void *beta, const void *mean,
    const void *variance, double epsilon) {
  return answer(__func__, [&] {
    checkChannels(data, channels, one, zero);
    submit(handle,
           {data->at(x), channels->at(gamma), channels->at(beta), channels->at(mean),
            channels->at(variance)},
           {machine.get(result).at(y)}, [=](const Arrays &in) -> Arrays {
             return {normalize(in[0], in[1], in[2], {in[3], in[4]}, epsilon)};
           });
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *one, const void *zero,
    cudnnTensorDescriptor_t data, const void *x, cudnnTensorDescriptor_t result, void *y,
    cudnnTensorDescriptor_t channels, const void *gamma, const void *beta, double factor,
    void *mean, void *variance, double epsilon, void *, void *) {
  return answer(__func__, [&] {
    checkChannels(data, channels, one, zero);
    require(factor == 1, "the running averages keep nothing");
    submit(handle, {data->at(x), channels->at(gamma), channels->at(beta)},
           {machine.get(result).at(y), channels->at(mean), channels->at(variance)},
           [=](const Arrays &in) -> Arrays {
             Statistics statistics = measureChannels(in[0]);
             Array output = normalize(in[0], in[1], in[2], statistics, epsilon);
             double count = double(output.values.size()) / double(output.sizes[1]);
             for (double &value : statistics.variance.values)
               value *= count / (count - 1);
             return {output, statistics.mean, statistics.variance};
           });
  });
}

cudnnStatus_t cudnnBatchNormalizationBackward(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *one, const void *zero,
    const void *parameterOne, const void *parameterZero, cudnnTensorDescriptor_t data,
    const void *x, cudnnTensorDescriptor_t delta, const void *dy, cudnnTensorDescriptor_t result,
    void *dx, cudnnTensorDescriptor_t channels, const void *gamma, void *dGamma, void *dBeta,
    double epsilon, const void *, const void *) {
  return answer(__func__, [&] {
    checkChannels(data, channels, one, zero);
    checkChannels(data, channels, parameterOne, parameterZero);
    submit(handle, {data->at(x), machine.get(delta).at(dy), channels->at(gamma)},
           {machine.get(result).at(dx), channels->at(dGamma), channels->at(dBeta)},
           [=](const Arrays &in) { return differentiateBatchNorm(in[0], in[1], in[2], epsilon); });
  });
}

//===----------------------------------------------------------------------===//
// Recurrent layers
//===----------------------------------------------------------------------===//

cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t dropout, cudnnHandle_t, float rate,
                                        void *, size_t, unsigned long long) {
  return answer(__func__, [&] { require(rate == 0, "dropout needs states"); });
}

cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t layer, cudnnRNNAlgo_t, cudnnRNNMode_t,
                                       cudnnRNNBiasMode_t, cudnnDirectionMode_t,
                                       cudnnRNNInputMode_t, cudnnDataType_t type, cudnnDataType_t,
                                       cudnnMathType_t math, int32_t depth, int32_t width,
                                       int32_t projectedWidth, int32_t layerCount,
                                       cudnnDropoutDescriptor_t dropout, uint32_t) {
  return answer(__func__, [&] {
    machine.requireHandle(dropout);
    require(projectedWidth == width && layerCount == 1, "there is one layer, without a projection");
    machine.get(layer) = {getElement(type), depth, width};
    machine.counts["tensor cores"] += math != CUDNN_FMA_MATH;
  });
}

cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t sequence, cudnnDataType_t type,
                                        cudnnRNNDataLayout_t, int steps, int batch, int width,
                                        const int lengths[], void *) {
  return answer(__func__, [&] {
    require(steps > 0 && std::ranges::count(std::span(lengths, batch), steps) == batch,
            "all sequences have all steps");
    machine.get(sequence) = {getElement(type), {steps, batch, width}};
  });
}

cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t, cudnnRNNDescriptor_t, cudnnForwardMode_t,
                                        cudnnRNNDataDescriptor_t, size_t *workspaceBytes,
                                        size_t *reserveBytes) {
  return answer(__func__, [&] {
    *workspaceBytes = kRnnWorkspaceBytes;
    *reserveBytes = 0;
  });
}

cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t, cudnnRNNDescriptor_t layer, size_t *size) {
  return answer(__func__, [&] { *size = machine.get(layer).countBytes(); });
}

cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t, cudnnRNNDescriptor_t layer, int32_t, size_t,
                                      const void *block, int32_t matrix, cudnnTensorDescriptor_t,
                                      void **matrixAddress, cudnnTensorDescriptor_t,
                                      void **biasAddress) {
  return answer(__func__, [&] {
    auto gate = machine.get(layer).getGate(block, int64_t(matrix % kGateCount));
    bool isHidden = size_t(matrix) >= kGateCount;
    *matrixAddress = const_cast<void *>(gate[isHidden].address);
    *biasAddress = isHidden ? nullptr : const_cast<void *>(gate[2].address);
  });
}

cudnnStatus_t cudnnRNNForward(cudnnHandle_t handle, cudnnRNNDescriptor_t layer, cudnnForwardMode_t,
                              const int32_t[], cudnnRNNDataDescriptor_t input, const void *x,
                              cudnnRNNDataDescriptor_t output, void *y,
                              cudnnTensorDescriptor_t hidden, const void *hx, void *hy,
                              cudnnTensorDescriptor_t cell, const void *cx, void *cy,
                              size_t weightBytes, const void *weights, size_t workspaceBytes,
                              void *workspace, size_t, void *) {
  return answer(__func__, [&] {
    int64_t steps = machine.get(input).sizes[0], batch = input->sizes[1];
    require(input->sizes[2] == machine.get(layer).depth &&
                machine.get(output).sizes == List{steps, batch, layer->width} &&
                machine.get(hidden).sizes == List{1, batch, layer->width} &&
                machine.get(cell).sizes == hidden->sizes,
            "the shapes of a layer agree");
    require(weightBytes >= layer->countBytes() && workspaceBytes >= kRnnWorkspaceBytes,
            "a layer gets the memory that it needs");
    std::vector inputs = {input->at(x), hidden->at(hx), cell->at(cx)};
    for (size_t gate = 0; gate < kGateCount; ++gate)
      inputs.append_range(layer->getGate(weights, int64_t(gate)));
    LibraryWork work;
    work.alignment = getSize(layer->element);
    work.useWorkspace(workspace, workspaceBytes);
    submit(
        handle, inputs, {output->at(y), hidden->at(hy), cell->at(cy)},
        [](const Arrays &in) { return runLstm(in[0], in[1], in[2], std::span(in).subspan(3)); },
        work);
  });
}
