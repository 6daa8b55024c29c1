//===- CublasLt.cpp - A double of cuBLASLt --------------------------------===//
//
// It checks shapes, bounds and the order of calls. Its second algorithm is the fastest, and each
// needs a workspace of another size.
//
//===----------------------------------------------------------------------===//

#include "LibraryWork.h"

#include <cublasLt.h>

#include <algorithm>

constexpr int kAlgorithmCount = 3;

namespace {
/// Any of the descriptors. No attribute that we use is wider than a word.
struct Object {
  int64_t get(int attribute, int64_t fallback = 0) const {
    return attributes.contains(attribute) ? attributes.at(attribute) : fallback;
  }

  std::map<int, int64_t> attributes;
};
} // namespace

static Object &getObject(void *handle) { return machine.get(static_cast<Object *>(handle)); }

static cublasStatus_t answer(const char *function, const std::function<void()> &body) {
  return serve(function, body) == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS
                                               : CUBLAS_STATUS_NOT_SUPPORTED;
}

template <typename Handle>
static cublasStatus_t create(const char *function, Handle *handle, const Object &object = {}) {
  return answer(function,
                [&] { *handle = reinterpret_cast<Handle>(machine.adopt(new Object(object))); });
}

static cublasStatus_t destroy(const char *function, void *handle) {
  return answer(function, [&] { machine.destroy(static_cast<Object *>(handle)); });
}

static cublasStatus_t set(const char *function, void *handle, int attribute, const void *value,
                          size_t size, bool isWord) {
  return answer(function, [&] {
    require(size == (isWord ? 8 : 4), "an attribute has the size of its type");
    std::memcpy(&(getObject(handle).attributes[attribute] = 0), value, size);
  });
}

const char *cublasLtGetStatusName(cublasStatus_t) { return "CUBLAS_STATUS_NOT_SUPPORTED"; }

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return create(__func__, handle); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(__func__, handle); }

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
  return create(__func__, layout,
                {{{CUBLASLT_MATRIX_LAYOUT_TYPE, type},
                  {CUBLASLT_MATRIX_LAYOUT_ROWS, rows},
                  {CUBLASLT_MATRIX_LAYOUT_COLS, cols},
                  {CUBLASLT_MATRIX_LAYOUT_LD, ld}}});
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy(__func__, layout);
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void *value, size_t size) {
  return set(__func__, layout, attribute, value, size,
             attribute == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *operation,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType) {
  return create(__func__, operation,
                {{{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, computeType},
                  {CUBLASLT_MATMUL_DESC_SCALE_TYPE, scaleType}}});
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  return destroy(__func__, operation);
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void *value, size_t size) {
  return set(__func__, operation, attribute, value, size,
             attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference) {
  return create(__func__, preference);
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy(__func__, preference);
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void *value, size_t size) {
  return set(__func__, preference, attribute, value, size,
             attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
}

/// The batch of matrices that op() makes of those in `layout`.
static DeviceTensor describe(cublasLtMatrixLayout_t layout, const void *address = nullptr,
                             int64_t op = CUBLAS_OP_N) {
  const Object &object = getObject(layout);
  const std::map<int64_t, Element> elements = {{CUDA_R_16F, Element::F16},
                                               {CUDA_R_16BF, Element::BF16},
                                               {CUDA_R_32F, Element::F32},
                                               {CUDA_R_64F, Element::F64}};
  List sizes = {object.get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1),
                object.get(CUBLASLT_MATRIX_LAYOUT_ROWS), object.get(CUBLASLT_MATRIX_LAYOUT_COLS)};
  List strides = {object.get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), 1,
                  object.get(CUBLASLT_MATRIX_LAYOUT_LD)};
  require(std::ranges::min(sizes) > 0 && strides[2] >= sizes[1], "a matrix has whole columns");
  if (op == CUBLAS_OP_T) {
    std::swap(sizes[1], sizes[2]);
    std::swap(strides[1], strides[2]);
  }
  return {address, elements.at(object.get(CUBLASLT_MATRIX_LAYOUT_TYPE)), sizes, strides};
}

static Array multiply(const Array &a, const Array &b) {
  int64_t rows = a.sizes[1], depth = a.sizes[2], columns = b.sizes[2];
  Array d({a.sizes[0], rows, columns});
  for (int64_t row = 0; row < a.sizes[0] * rows; ++row)
    for (int64_t k = 0, first = row / rows * depth; k < depth; ++k)
      for (int64_t column = 0; column < columns; ++column)
        d[row * columns + column] += a[row * depth + k] * b[(first + k) * columns + column];
  return d;
}

static void checkProduct(const Object &operation, const DeviceTensor &a, const DeviceTensor &b,
                         const DeviceTensor &d) {
  require(a.sizes == List{d.sizes[0], d.sizes[1], b.sizes[1]} &&
              b.sizes == List{d.sizes[0], a.sizes[2], d.sizes[2]},
          "the shapes of a product agree");
  int64_t arithmetic = operation.get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  bool isDouble = d.element == Element::F64;
  require(a.element == d.element && b.element == d.element &&
              (arithmetic == CUBLAS_COMPUTE_64F) == isDouble &&
              operation.get(CUBLASLT_MATMUL_DESC_SCALE_TYPE) ==
                  (isDouble ? CUDA_R_64F : CUDA_R_32F),
          "the types of a product agree");
  machine.counts["tensor cores"] += arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int capacity,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int *count) {
  return answer(__func__, [&] {
    machine.requireHandle(handle);
    require(getObject(preference).get(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 256) <= 16,
            "a buffer has the alignment that was promised");
    for (*count = 0; *count < std::min(capacity, kAlgorithmCount); ++*count)
      results[*count] = {.algo = {{uint64_t(*count)}}, .workspaceSize = size_t(1000) * *count};
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t aLayout,
                              const void *b, cublasLtMatrixLayout_t bLayout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t cLayout, void *d,
                              cublasLtMatrixLayout_t dLayout, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceBytes, cudaStream_t stream) {
  return answer(__func__, [&] {
    machine.requireHandle(handle);
    const Object &attributes = getObject(operation);
    DeviceTensor lhs = describe(aLayout, a, attributes.get(CUBLASLT_MATMUL_DESC_TRANSA));
    DeviceTensor rhs = describe(bLayout, b, attributes.get(CUBLASLT_MATMUL_DESC_TRANSB));
    DeviceTensor term = describe(cLayout, c), result = describe(dLayout, d);
    DeviceTensor bias = DeviceTensor::getDense(
        reinterpret_cast<void *>(attributes.get(CUBLASLT_MATMUL_DESC_BIAS_POINTER)), result.element,
        {result.sizes[1]});
    checkProduct(attributes, lhs, rhs, result);
    uint64_t algorithm = algo->data[0];
    require(workspaceBytes >= 1000 * algorithm, "an algorithm gets the workspace that it needs");
    double factor = readScale(alpha, result.element), termFactor = readScale(beta, result.element);
    int64_t epilogue = attributes.get(CUBLASLT_MATMUL_DESC_EPILOGUE);

    LibraryWork work;
    work.read(lhs);
    work.read(rhs);
    if (termFactor != 0)
      work.read(term);
    if (epilogue & CUBLASLT_EPILOGUE_BIAS)
      work.read(bias);
    work.write(result);
    work.useWorkspace(workspace, workspaceBytes);
    auto compute = [=](CUstream_st &on) {
      Array sums = multiply(lhs.load(on), rhs.load(on));
      Array terms = termFactor != 0 ? term.load(on) : Array(term.sizes);
      Array biases = epilogue & CUBLASLT_EPILOGUE_BIAS ? bias.load(on) : Array(bias.sizes);
      for (int64_t index = 0; double &sum : sums.values) {
        sum = factor * sum + termFactor * terms[index] +
              biases[index / result.sizes[2] % result.sizes[1]];
        sum = epilogue & CUBLASLT_EPILOGUE_RELU ? applyRelu(sum) : sum;
        ++index;
      }
      result.store(on, sums);
    };
    work.submit(stream, compute, algorithm == 1 ? 5 : 8);
    ++machine.counts["algorithm " + std::to_string(algorithm)];
    machine.counts["epilogues"] += epilogue != 0;
  });
}
