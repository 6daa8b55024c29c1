//===- CudnnLayers.cpp - A double of cuDNN's older functions --------------===//

#include "Cudnn.h"

#include <algorithm>
#include <span>

constexpr size_t kGateCount = 4, kRnnWorkspaceBytes = 5000;

struct cudnnTensorStruct {
  std::vector<int> sizes;
  size_t byteCount = 0;
};

struct cudnnDropoutStruct {};

struct cudnnRNNDataStruct : cudnnTensorStruct {};

/// Its block holds the input weights, the hidden weights and the bias, each gate by gate.
struct cudnnRNNStruct {
  size_t getOffset(size_t matrix) const {
    size_t inputGates = std::min(matrix, kGateCount);
    return (inputGates * depth + (matrix - inputGates) * width) * width * elementSize;
  }
  size_t countBytes() const { return getOffset(2 * kGateCount) + kGateCount * width * elementSize; }

  size_t elementSize = 0;
  int depth = 0, width = 0;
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
    machine.get(tensor) = {{sizes, sizes + rank}, getElementSize(type) * sizes[0] * strides[0]};
  });
}

cudnnStatus_t cudnnScaleTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t tensor, void *y,
                               const void *) {
  return answer(__func__, [&] {
    LibraryWork work;
    work.write(y, machine.get(tensor).byteCount);
    work.submit(machine.get(handle).stream);
  });
}

//===----------------------------------------------------------------------===//
// Batch normalization
//===----------------------------------------------------------------------===//

using Buffers = std::initializer_list<const void *>;

static cudnnStatus_t normalize(const char *function, cudnnHandle_t handle,
                               cudnnTensorDescriptor_t data, Buffers inputs, void *result,
                               cudnnTensorDescriptor_t channels, Buffers parameters,
                               Buffers statistics) {
  return answer(function, [&] {
    require(machine.get(channels).sizes == std::vector{1, machine.get(data).sizes[1], 1, 1},
            "a parameter has an element for each channel");
    LibraryWork work;
    for (const void *input : inputs)
      work.read(input, data->byteCount);
    work.write(result, data->byteCount);
    for (const void *parameter : parameters)
      work.read(parameter, channels->byteCount);
    for (const void *statistic : statistics)
      work.write(statistic, channels->byteCount);
    work.submit(machine.get(handle).stream);
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *, const void *,
    cudnnTensorDescriptor_t data, const void *x, cudnnTensorDescriptor_t, void *y,
    cudnnTensorDescriptor_t channels, const void *gamma, const void *beta, const void *mean,
    const void *variance, double) {
  return normalize(__func__, handle, data, {x}, y, channels, {gamma, beta, mean, variance}, {});
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *, const void *,
    cudnnTensorDescriptor_t data, const void *x, cudnnTensorDescriptor_t, void *y,
    cudnnTensorDescriptor_t channels, const void *gamma, const void *beta, double, void *mean,
    void *variance, double, void *, void *) {
  return normalize(__func__, handle, data, {x}, y, channels, {gamma, beta}, {mean, variance});
}

cudnnStatus_t cudnnBatchNormalizationBackward(
    cudnnHandle_t handle, cudnnBatchNormMode_t, const void *, const void *, const void *,
    const void *, cudnnTensorDescriptor_t data, const void *x, cudnnTensorDescriptor_t,
    const void *dy, cudnnTensorDescriptor_t, void *dx, cudnnTensorDescriptor_t channels,
    const void *gamma, void *dGamma, void *dBeta, double, const void *, const void *) {
  return normalize(__func__, handle, data, {x, dy}, dx, channels, {gamma}, {dGamma, dBeta});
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
    machine.get(layer) = {getElementSize(type), depth, width};
    machine.counts["tensor cores"] += math != CUDNN_FMA_MATH;
  });
}

cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t sequence, cudnnDataType_t type,
                                        cudnnRNNDataLayout_t, int steps, int batch, int width,
                                        const int lengths[], void *) {
  return answer(__func__, [&] {
    require(steps > 0 && std::ranges::count(std::span(lengths, batch), steps) == batch,
            "all sequences have all steps");
    machine.get(sequence) = {{{steps, batch, width}, getElementSize(type) * steps * batch * width}};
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
    char *start = static_cast<char *>(const_cast<void *>(block));
    *matrixAddress = start + machine.get(layer).getOffset(matrix);
    *biasAddress =
        start + layer->getOffset(2 * kGateCount) + layer->elementSize * matrix * layer->width;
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
    int steps = machine.get(input).sizes[0], batch = input->sizes[1];
    require(input->sizes[2] == machine.get(layer).depth &&
                machine.get(output).sizes == std::vector{steps, batch, layer->width} &&
                machine.get(hidden).sizes == std::vector{1, batch, layer->width} &&
                machine.get(cell).sizes == hidden->sizes,
            "the shapes of a layer agree");
    require(weightBytes >= layer->countBytes() && workspaceBytes >= kRnnWorkspaceBytes,
            "a layer gets the memory that it needs");
    LibraryWork work;
    work.read(x, input->byteCount);
    work.write(y, output->byteCount);
    for (const void *state : {hx, cx})
      work.read(state, hidden->byteCount);
    for (const void *state : {hy, cy})
      work.write(state, hidden->byteCount);
    work.read(weights, weightBytes);
    work.useWorkspace(workspace, workspaceBytes);
    work.submit(machine.get(handle).stream);
  });
}
