//===- Libraries.cpp - The passes that know NVIDIA's libraries ------------===//

#include "Libraries.h"

#include "../../Transforms/Sinking/Permutation.h"

#include "ngdialect/Conversion/CudaLibraryPasses.h"
#include "ngdialect/Conversion/ToHost.h"
#include "ngdialect/Transforms/LibraryCalls.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CUDAFUSELAYERSPASS
#define GEN_PASS_DEF_CUDAFUSEPRODUCTSPASS
#define GEN_PASS_DEF_CUDATOHOSTPASS
#include "ngdialect/Conversion/CudaLibraryPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// Who is faster
//===----------------------------------------------------------------------===//

/// What a dynamic size is taken to be.
constexpr double kTypicalSize = 32;
/// With fewer multiplications, a kernel takes as long as its launch, and fusing matters more.
constexpr double kMinMultiplicationCount = 1 << 20;
/// The same where the generator is at its best, which is in `f32`.
constexpr double kMinF32MultiplicationCount = 1 << 27;
/// The generator keeps the hidden weights of a layer this wide in registers.
constexpr int64_t kMaxGeneratedLstmWidth = 256;

/// The product of the sizes from `firstAxis` on.
static double countFrom(Value tensor, int64_t firstAxis = 0) {
  return estimateSize(tensor, getAxisRange(firstAxis, getRank(tensor)), kTypicalSize);
}

/// Whether a library is likely to be faster at `op` than generated code.
static bool prefersLibrary(Operation *op, bool allowsTf32) {
  bool isF32 = getElementType(op->getResult(0)).isF32();
  auto isLarge = [&](double multiplicationCount, Value weights) {
    if (!isF32)
      return multiplicationCount >= kMinMultiplicationCount;
    // The generator splits constant weights for the tensor cores, and loses no accuracy by it.
    bool isConstant = weights && weights.getDefiningOp<ConstantOp>();
    return multiplicationCount >= kMinF32MultiplicationCount && (allowsTf32 || !isConstant);
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](DotOp op) {
        Value lhs = op.getLhs();
        return isLarge(countFrom(op) * countFrom(lhs, getRank(lhs) - op.getContract()),
                       op.getRhs());
      })
      .Case([&](ConvolutionOp op) {
        // A depthwise one is bound by memory, and so gains most from fusion.
        return (op.getGroups() == 1 || getTensorType(op.getFilters()).getDimSize(1) > 1) &&
               isLarge(countFrom(op) * countFrom(op.getFilters(), 1), op.getFilters());
      })
      .Case([&](ConvolutionBackpropDataOp op) {
        // With constant filters, it is the transposed convolution of a trained model.
        double count = countFrom(op.getDelta()) * countFrom(op.getFilters(), 1);
        return op.getFilters().getDefiningOp<ConstantOp>() ? isLarge(count, op.getFilters())
                                                           : count >= kMinMultiplicationCount;
      })
      .Case([&](ConvolutionBackpropFiltersOp op) {
        return countFrom(op.getDelta()) * countFrom(op, 1) >= kMinMultiplicationCount;
      })
      .Case([&](AttentionOp op) {
        // cuDNN compiles a kernel for each shape, which takes about a second.
        int64_t keyAxis = getRank(op) - (op.getHeadsInner() ? 3 : 2);
        return op.getType().hasStaticShape() &&
               isLarge(countFrom(op) * getTensorType(op.getKey()).getDimSize(keyAxis), nullptr);
      })
      .Case([&](LstmOp op) {
        int64_t width = getTensorType(op.getSequence()).getShape().back();
        return width > kMaxGeneratedLstmWidth ||
               (!isF32 && isLarge(countFrom(op.getSequence()) * 4 * width, nullptr));
      })
      // A generated batch norm fuses with its neighbours.
      .Default(false);
}

/// The ops of some kinds that the libraries are to have if they can run them.
template <typename... Ops>
static SmallVector<Operation *> findCandidates(Operation *root, bool takesAll, bool allowsTf32) {
  SmallVector<Operation *> candidates;
  root->walk([&](Operation *op) {
    if (isa<Ops...>(op) && !isa<FusionOp>(op->getParentOp()) && hasKnownRanks(op) &&
        isa<FloatType>(getElementType(op->getResult(0))) &&
        (takesAll || prefersLibrary(op, allowsTf32)))
      candidates.push_back(op);
  });
  return candidates;
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

namespace {
/// An op, and transposes that say in which order its tensors are to lie. Each is one of a pair, of
/// which the other stays outside, to fold into a constant or to cancel against a neighbour's.
class Seed {
public:
  explicit Seed(Operation *anchor) : b(anchor->getLoc(), anchor), anchor(anchor), ops{anchor} {}

  void storeOperand(unsigned position, ArrayRef<int64_t> order) {
    b.setInsertionPoint(anchor);
    TransposeOp view = addPair(anchor->getOperand(position), order);
    anchor->setOperand(position, view);
    ops.insert(llvm::find(ops, anchor), view);
  }

  void storeResult(ArrayRef<int64_t> order) {
    b.setInsertionPointAfter(anchor);
    TransposeOp view = addPair(anchor->getResult(0), order);
    ops.push_back(view.getInput().getDefiningOp());
    anchor->getResult(0).replaceAllUsesExcept(view, ops.back());
  }

  /// If the library refuses, the pairs cancel.
  void offerTo(const KernelLibrary &library) const {
    if (library.canRun(ops))
      fuseLibraryCall(ops, library);
  }

private:
  TransposeOp addPair(Value tensor, ArrayRef<int64_t> order) {
    return TransposeOp::create(b, b.make<TransposeOp>(tensor, order),
                               invertPermutationVector(order));
  }

  GraphBuilder b;
  Operation *anchor;
  SmallVector<Operation *> ops;
};
} // namespace

/// Replaces a stack by single layers that run forwards, in `f32` at least, and offers each.
static void offerLayers(LstmOp op, const KernelLibrary &library) {
  GraphBuilder b(op.getLoc(), op);
  Type type = getElementType(op.getInput());
  auto widen = [&](Value tensor) {
    return b.convert(tensor, type.isF64() ? type : b.getF32Type());
  };
  auto orient = [&](Value sequence) {
    return op.getReverse() ? b.make<ReverseOp>(sequence, ArrayRef<int64_t>{0}) : sequence;
  };
  SmallVector<Value> results{orient(widen(op.getInput()))};
  SmallVector<Operation *> layers;
  for (OperandRange rest = op.getLayers(); !rest.empty();
       rest = rest.drop_front(LstmOp::kOperandsPerLayer)) {
    auto layer = LstmOp::create(
        b, results.front(), llvm::map_to_vector(rest.take_front(LstmOp::kOperandsPerLayer), widen),
        /*reverse=*/false);
    layers.push_back(layer);
    results.front() = layer.getSequence();
    llvm::append_range(results, layer.getStates());
  }
  results.front() = orient(results.front());
  for (auto [result, replacement] : llvm::zip_equal(op.getResults(), results))
    result.replaceAllUsesWith(b.castTo(b.convert(replacement, type), result.getType()));
  op.erase();

  constexpr unsigned kInputWeights = 3, kHiddenWeights = 4;
  for (Operation *layer : layers) {
    Seed seed(layer);
    seed.storeOperand(kInputWeights, {1, 0});
    seed.storeOperand(kHiddenWeights, {1, 0});
    seed.offerTo(library);
  }
}

static void offer(Operation *op, bool allowsTf32) {
  CudnnLibrary cudnn(allowsTf32);
  if (auto lstm = dyn_cast<LstmOp>(op))
    return offerLayers(lstm, cudnn);
  Seed seed(op);
  if (isa<DotOp>(op))
    return seed.offerTo(CublasLibrary(allowsTf32));
  bool isGradient = isa<ConvolutionBackpropDataOp, ConvolutionBackpropFiltersOp>(op);
  AxisOrder order = getChannelsLastOrder(getRank(op->getResult(0)));
  if (isGradient) {
    seed.storeOperand(0, order);
    seed.storeResult(order);
  }
  if (isGradient || isa<ConvolutionOp>(op))
    seed.storeOperand(1, order);
  seed.offerTo(cudnn);
}

//===----------------------------------------------------------------------===//
// Passes
//===----------------------------------------------------------------------===//

namespace {
struct CudaFuseLayersPass final : ng::impl::CudaFuseLayersPassBase<CudaFuseLayersPass> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<Operation *> ops =
        findCandidates<AttentionOp, BatchNormInferenceOp, BatchNormTrainingOp,
                       BatchNormTrainingBackpropOp, ConvolutionBackpropDataOp,
                       ConvolutionBackpropFiltersOp, LstmOp>(getOperation(), takesAll, allowsTf32);
    for (Operation *op : ops)
      offer(op, allowsTf32);
    if (ops.empty())
      markAllAnalysesPreserved();
  }
};

struct CudaFuseProductsPass final : ng::impl::CudaFuseProductsPassBase<CudaFuseProductsPass> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<Operation *> ops =
        findCandidates<ConvolutionOp, DotOp>(getOperation(), takesAll, allowsTf32);
    for (Operation *op : ops)
      offer(op, allowsTf32);
    if (ops.empty())
      markAllAnalysesPreserved();
  }
};

struct CudaToHostPass final : ng::impl::CudaToHostPassBase<CudaToHostPass> {
  using Base::Base;
  void runOnOperation() override {
    CublasLibrary cublas(allowsTf32);
    CudnnLibrary cudnn(allowsTf32);
    if (failed(convertToHostProgram(getOperation(), {&cublas, &cudnn})))
      signalPassFailure();
  }
};
} // namespace
