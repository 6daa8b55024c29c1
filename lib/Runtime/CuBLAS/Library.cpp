//===- Library.cpp - Matrix products by cuBLASLt --------------------------===//

#include "../CudaLibrary/Library.h"
#include "Product.h"

#include <cublasLt.h>

#include <format>

using namespace ngdialect;
using namespace ngdialect::cuda;

/// What NVIDIA recommends for Hopper, and more than older GPUs use.
constexpr uint64_t kMaxWorkspaceBytes = 32 << 20;
constexpr int kMaxMethodCount = 6;

const char *const cuda::kLibraryName = "cuBLASLt";

static void checkStatus(cublasStatus_t status, const char *function) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw LibraryError(std::format("{} failed: {}", function, cublasLtGetStatusName(status)));
}
#define NG_CUBLAS(function, ...) checkStatus(function(__VA_ARGS__), #function)

namespace {
/// Owns one of cuBLASLt's objects.
template <typename Handle, auto Destroy>
class Owner {
public:
  Owner() = default;
  Owner(const Owner &) = delete;
  ~Owner() {
    if (handle)
      Destroy(handle);
  }

  operator Handle() const { return handle; }
  Handle *getAddress() { return &handle; }

private:
  Handle handle = nullptr;
};

struct Layout : Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy> {
  Layout(const Matrices &matrices, cudaDataType_t type);
};

struct Preference : Owner<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> {
  Preference();
};

/// The descriptors that all methods of a problem share.
struct Product {
  Product(const Problem &problem, bool withEpilogue);

  template <typename Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) const {
    NG_CUBLAS(cublasLtMatmulDescSetAttribute, operation, attribute,
              static_cast<const void *>(&value), sizeof(Value));
  }

  NgElementType type;
  bool addsBias, addsResidual;
  Layout a, b, d;
  Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation;
};

class Cublas final : public Library {
public:
  Cublas() { NG_CUBLAS(cublasLtCreate, handle.getAddress()); }

  std::vector<Method> findMethods(const Problem &problem, bool withEpilogue) override;

private:
  void multiply(const Product &product, const cublasLtMatmulHeuristicResult_t &choice,
                const Bindings &bindings) const;

  Owner<cublasLtHandle_t, cublasLtDestroy> handle;
};
} // namespace

static cudaDataType_t getDataType(NgElementType type) {
  return type == NG_F16    ? CUDA_R_16F
         : type == NG_BF16 ? CUDA_R_16BF
         : type == NG_F32  ? CUDA_R_32F
                           : CUDA_R_64F;
}

Layout::Layout(const Matrices &matrices, cudaDataType_t type) {
  if (!std::in_range<int32_t>(matrices.count))
    throw LibraryError("the batch is too large");
  NG_CUBLAS(cublasLtMatrixLayoutCreate, getAddress(), type, matrices.rows, matrices.columns,
            matrices.leadingDimension);
  auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
    NG_CUBLAS(cublasLtMatrixLayoutSetAttribute, *this, attribute, &value, sizeof(value));
  };
  set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t(matrices.count));
  set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrices.stride);
}

Preference::Preference() {
  NG_CUBLAS(cublasLtMatmulPreferenceCreate, getAddress());
  auto set = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    NG_CUBLAS(cublasLtMatmulPreferenceSetAttribute, *this, attribute, &value, sizeof(value));
  };
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMaxWorkspaceBytes);
  // The other ways to split a sum keep its parts in the type of the result.
  set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE));
  for (auto attribute :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
    set(attribute, uint32_t(kBufferAlignment));
}

Product::Product(const Problem &problem, bool withEpilogue)
    : type(problem.type), addsBias(withEpilogue && problem.has("bias")),
      addsResidual(withEpilogue && problem.has("residual")),
      a(toColumnMajor(problem["weights"]), getDataType(type)),
      b(toColumnMajor(problem["source"]), getDataType(type)),
      d(toColumnMajor(problem["result"]), getDataType(type)) {
  cublasComputeType_t arithmetic = type == NG_F64       ? CUBLAS_COMPUTE_64F
                                   : problem.allowsTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                        : CUBLAS_COMPUTE_32F;
  NG_CUBLAS(cublasLtMatmulDescCreate, operation.getAddress(), arithmetic,
            type == NG_F64 ? CUDA_R_64F : CUDA_R_32F);
  auto getOp = [&](const char *name) {
    return toColumnMajor(problem[name]).isTransposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, getOp("weights"));
  set(CUBLASLT_MATMUL_DESC_TRANSB, getOp("source"));
  if (!addsBias)
    return;
  set(CUBLASLT_MATMUL_DESC_EPILOGUE,
      problem.hasRelu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS);
  // The heuristic reads only the alignment of this address.
  set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, uintptr_t(kBufferAlignment));
}

void Cublas::multiply(const Product &product, const cublasLtMatmulHeuristicResult_t &choice,
                      const Bindings &bindings) const {
  if (product.addsBias)
    product.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bindings["bias"]);
  NG_CUBLAS(cublasLtMatmul, handle, product.operation, getScale(product.type, true),
            bindings["weights"], product.a, bindings["source"], product.b,
            getScale(product.type, product.addsResidual),
            bindings[product.addsResidual ? "residual" : "result"], product.d, bindings["result"],
            product.d, &choice.algo, bindings.workspace, choice.workspaceSize, bindings.stream);
}

std::vector<Method> Cublas::findMethods(const Problem &problem, bool withEpilogue) {
  auto product = std::make_shared<Product>(problem, withEpilogue);
  std::array<cublasLtMatmulHeuristicResult_t, kMaxMethodCount> choices{};
  int count = 0;
  NG_CUBLAS(cublasLtMatmulAlgoGetHeuristic, handle, product->operation, product->a, product->b,
            product->d, product->d, Preference(), kMaxMethodCount, choices.data(), &count);
  std::vector<Method> methods;
  for (const cublasLtMatmulHeuristicResult_t &choice : std::span(choices).first(count))
    if (choice.state == CUBLAS_STATUS_SUCCESS)
      methods.push_back(
          {[=, this](const Bindings &bindings) { multiply(*product, choice, bindings); },
           choice.workspaceSize});
  return methods;
}

std::unique_ptr<Library> cuda::createLibrary() { return std::make_unique<Cublas>(); }
