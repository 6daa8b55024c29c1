//===- CublasLt.cpp - A double of cuBLASLt --------------------------------===//
//
// It checks shapes, bounds and the order of calls. Its second algorithm is the fastest, and each
// needs a workspace of another size.
//
//===----------------------------------------------------------------------===//

#include "LibraryWork.h"

#include <cublasLt.h>

constexpr int kAlgorithmCount = 3;

namespace {
/// Any of the descriptors. No attribute that we use is wider than a word.
struct Object {
  int64_t get(int attribute, int64_t fallback = 0) const {
    return attributes.contains(attribute) ? attributes.at(attribute) : fallback;
  }

  std::map<int, int64_t> attributes;
};

struct Matrix {
  explicit Matrix(cublasLtMatrixLayout_t layout);

  size_t elementSize;
  int64_t type, rows, columns, count, byteCount;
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

Matrix::Matrix(cublasLtMatrixLayout_t layout) {
  const Object &object = getObject(layout);
  type = object.get(CUBLASLT_MATRIX_LAYOUT_TYPE);
  elementSize = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
  rows = object.get(CUBLASLT_MATRIX_LAYOUT_ROWS);
  columns = object.get(CUBLASLT_MATRIX_LAYOUT_COLS);
  count = object.get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
  int64_t step = object.get(CUBLASLT_MATRIX_LAYOUT_LD);
  require(rows > 0 && columns > 0 && count > 0 && step >= rows, "a matrix has whole columns");
  int64_t lastStart = (count - 1) * object.get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
  byteCount = (lastStart + (columns - 1) * step + rows) * int64_t(elementSize);
}

static void checkProduct(const Object &operation, Matrix a, Matrix b, const Matrix &d) {
  if (operation.get(CUBLASLT_MATMUL_DESC_TRANSA) == CUBLAS_OP_T)
    std::swap(a.rows, a.columns);
  if (operation.get(CUBLASLT_MATMUL_DESC_TRANSB) == CUBLAS_OP_T)
    std::swap(b.rows, b.columns);
  require(a.rows == d.rows && a.columns == b.rows && b.columns == d.columns && a.count == d.count &&
              b.count == d.count,
          "the shapes of a product agree");
  int64_t arithmetic = operation.get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  bool isDouble = d.type == CUDA_R_64F;
  require(a.type == d.type && b.type == d.type && (arithmetic == CUBLAS_COMPUTE_64F) == isDouble &&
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
    checkProduct(getObject(operation), Matrix(a), Matrix(b), Matrix(d));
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
    Matrix result(dLayout);
    checkProduct(attributes, Matrix(aLayout), Matrix(bLayout), result);
    uint64_t algorithm = algo->data[0];
    require(workspaceBytes >= 1000 * algorithm, "an algorithm gets the workspace that it needs");
    LibraryWork work;
    work.read(a, Matrix(aLayout).byteCount);
    work.read(b, Matrix(bLayout).byteCount);
    if (c != d)
      work.read(c, Matrix(cLayout).byteCount);
    work.write(d, result.byteCount);
    work.useWorkspace(workspace, workspaceBytes);
    int64_t epilogue = attributes.get(CUBLASLT_MATMUL_DESC_EPILOGUE);
    auto *bias = reinterpret_cast<void *>(attributes.get(CUBLASLT_MATMUL_DESC_BIAS_POINTER));
    if (epilogue & CUBLASLT_EPILOGUE_BIAS)
      work.read(bias, result.rows * result.elementSize);
    if (epilogue & CUBLASLT_EPILOGUE_RELU)
      work.applyRelu(bias, d, result.elementSize);
    work.submit(stream, algorithm == 1 ? 5 : 8);
    ++machine.counts["algorithm " + std::to_string(algorithm)];
    machine.counts["epilogues"] += epilogue != 0;
  });
}
