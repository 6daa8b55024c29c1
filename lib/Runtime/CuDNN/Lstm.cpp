//===- Lstm.cpp - One layer of an LSTM ------------------------------------===//
//
// It reads `source`, `hidden`, `cell`, `inputWeights`, `hiddenWeights` and `gateBias`, and writes
// `result`, `resultHidden` and `resultCell`. The weights have a row for each gate's each element.
// Our order of gates is cuDNN's.
//
//===----------------------------------------------------------------------===//

#include "Cudnn.h"

#include "../CudaLibrary/Scratch.h"

using namespace ngdialect;
using namespace ngdialect::cuda;

constexpr int kGateCount = 4;

namespace {
/// A range of an operand, and where it goes in cuDNN's own block of weights.
struct Piece {
  std::string operand;
  size_t offset, byteCount, target;
};

class Lstm {
public:
  Lstm(cudnnHandle_t handle, const Problem &problem);

  void run(const Bindings &at) const;

  size_t workspaceBytes = 0;

private:
  std::shared_ptr<cudnnRNNDataStruct> describeSequence(const Problem &problem, const char *name);
  void placeWeights(const Problem &problem);

  cudnnHandle_t handle;
  std::shared_ptr<cudnnDropoutStruct> dropout = NG_CUDNN_CREATE(DropoutDescriptor);
  std::shared_ptr<cudnnRNNStruct> layer = NG_CUDNN_CREATE(RNNDescriptor);
  std::shared_ptr<cudnnRNNDataStruct> input, output;
  std::shared_ptr<cudnnTensorStruct> state;
  /// The block comes first in the workspace.
  size_t weightBytes = 0, weightsEnd = 0;
  std::vector<Piece> pieces;
};
} // namespace

Lstm::Lstm(cudnnHandle_t handle, const Problem &problem) : handle(handle) {
  const std::vector<int64_t> &sizes = problem["result"].extents;
  cudnnDataType_t type = getDataType(problem.type);
  NG_CUDNN(cudnnSetDropoutDescriptor, dropout.get(), handle, 0, nullptr, 0, 0);
  NG_CUDNN(cudnnSetRNNDescriptor_v8, layer.get(), CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM,
           CUDNN_RNN_SINGLE_INP_BIAS, CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, type, type,
           problem.type == NG_F32 && !problem.allowsTf32 ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH,
           narrow(problem["source"].extents[2]), narrow(sizes[2]), /*projSize=*/narrow(sizes[2]),
           /*numLayers=*/1, dropout.get(), CUDNN_RNN_PADDED_IO_DISABLED);
  input = describeSequence(problem, "source");
  output = describeSequence(problem, "result");
  state = describeDenseTensor(problem.type, {1, sizes[1], sizes[2]});
  size_t reserveBytes = 0;
  NG_CUDNN(cudnnGetRNNTempSpaceSizes, handle, layer.get(), CUDNN_FWD_MODE_INFERENCE, input.get(),
           &workspaceBytes, &reserveBytes);
  placeWeights(problem);
  workspaceBytes += weightsEnd;
}

std::shared_ptr<cudnnRNNDataStruct> Lstm::describeSequence(const Problem &problem,
                                                           const char *name) {
  const std::vector<int64_t> &sizes = problem[name].extents;
  std::vector<int> lengths(sizes[1], narrow(sizes[0]));
  auto sequence = NG_CUDNN_CREATE(RNNDataDescriptor);
  NG_CUDNN(cudnnSetRNNDataDescriptor, sequence.get(), getDataType(problem.type),
           CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, narrow(sizes[0]), narrow(sizes[1]),
           narrow(sizes[2]), lengths.data(), nullptr);
  return sequence;
}

void Lstm::placeWeights(const Problem &problem) {
  NG_CUDNN(cudnnGetRNNWeightSpaceSize, handle, layer.get(), &weightBytes);
  weightsEnd = (weightBytes + kWorkspaceAlignment - 1) / kWorkspaceAlignment * kWorkspaceAlignment;
  // cuDNN tells where the weights go only as addresses in a block.
  Scratch example;
  const char *block = example.reserve(weightBytes);
  auto matrix = NG_CUDNN_CREATE(TensorDescriptor), bias = NG_CUDNN_CREATE(TensorDescriptor);
  auto place = [&](const char *operand, int firstGate, bool isBias) {
    size_t byteCount = problem.countBytes(operand) / kGateCount;
    for (int gate = 0; gate < kGateCount; ++gate) {
      void *matrixAddress = nullptr, *biasAddress = nullptr;
      NG_CUDNN(cudnnGetRNNWeightParams, handle, layer.get(), /*pseudoLayer=*/0, weightBytes, block,
               firstGate + gate, matrix.get(), &matrixAddress, bias.get(), &biasAddress);
      size_t target = static_cast<char *>(isBias ? biasAddress : matrixAddress) - block;
      if (gate > 0 && pieces.back().target + pieces.back().byteCount == target)
        pieces.back().byteCount += byteCount;
      else
        pieces.push_back({operand, gate * byteCount, byteCount, target});
    }
  };
  place("inputWeights", 0, /*isBias=*/false);
  place("hiddenWeights", kGateCount, /*isBias=*/false);
  place("gateBias", 0, /*isBias=*/true);
}

void Lstm::run(const Bindings &at) const {
  for (const auto &[operand, offset, byteCount, target] : pieces)
    copyBytes(at.workspace + target, at[operand] + offset, byteCount, at.stream);
  NG_CUDNN(cudnnRNNForward, handle, layer.get(), CUDNN_FWD_MODE_INFERENCE,
           /*devSeqLengths=*/nullptr, input.get(), at["source"], output.get(), at["result"],
           state.get(), at["hidden"], at["resultHidden"], state.get(), at["cell"], at["resultCell"],
           weightBytes, at.workspace, workspaceBytes - weightsEnd, at.workspace + weightsEnd, 0,
           nullptr);
}

Method cuda::getLstmMethod(cudnnHandle_t handle, const Problem &problem) {
  Lstm lstm(handle, problem);
  return {[lstm](const Bindings &bindings) { lstm.run(bindings); }, lstm.workspaceBytes};
}
