//===- WidenAccesses.cpp - Merges loads and stores of neighbours ----------===//

#include "../Generator/Loops.h"
#include "Divisors.h"

#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/SymbolicShapes.h"

#include <map>

namespace mlir::ng {
#define GEN_PASS_DEF_GPUWIDENACCESSESPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

namespace {
struct Access {
  Operation *op;
  Value index;
};

/// Accesses to one buffer, by the constant in which alone their indices differ.
using Neighbours = std::map<int64_t, Access>;
using Pending = llvm::MapVector<std::pair<Value, AffineExpr>, Neighbours>;

class Widener {
public:
  void widen(Block &block);

private:
  void add(Pending &pending, Operation *op, Value buffer, Value index);
  void flush(Pending &pending);
  void merge(Value buffer, ArrayRef<Access> run);

  IndexExpressions expressions;
  Divisors divisors;
};
} // namespace

static int64_t getConstantTerm(AffineExpr index) {
  if (auto sum = dyn_cast<AffineBinaryOpExpr>(index); sum && sum.getKind() == AffineExprKind::Add)
    return getConstantTerm(sum.getLHS()) + getConstantTerm(sum.getRHS());
  return getStaticSize(index).value_or(0);
}

static int64_t getElementBytes(Value buffer) {
  return getElementType(buffer).getIntOrFloatBitWidth() / 8;
}

void Widener::add(Pending &pending, Operation *op, Value buffer, Value index) {
  AffineExpr whole = SymbolicShapes::normalize(expressions.get(index));
  int64_t constant = getConstantTerm(whole);
  std::pair key(buffer, SymbolicShapes::normalize(whole - constant));
  if (pending[key].contains(constant) && isa<memref::StoreOp>(op))
    flush(pending);
  pending[key].try_emplace(constant, op, index);
}

void Widener::merge(Value buffer, ArrayRef<Access> run) {
  auto type = VectorType::get(run.size(), getElementType(buffer));
  llvm::Align alignment(run.size() * getElementBytes(buffer));
  auto [first, last] = std::ranges::minmax_element(
      run, [](Access x, Access y) { return x.op->isBeforeInBlock(y.op); });
  if (isa<memref::StoreOp>(first->op)) {
    GraphBuilder b(last->op->getLoc(), last->op);
    auto elements = llvm::map_to_vector(run, [](Access store) { return store.op->getOperand(0); });
    vector::StoreOp::create(b, b.make<vector::FromElementsOp>(type, elements), buffer,
                            run.front().index, /*nontemporal=*/false, alignment);
  } else {
    GraphBuilder b(first->op->getLoc(), first->op);
    Value start = b.createOrFold<arith::SubIOp>(
        first->index, b.make<arith::ConstantIndexOp>(first - run.begin()));
    Value whole = b.make<vector::LoadOp>(type, buffer, start, /*nontemporal=*/false, alignment);
    for (auto [lane, load] : llvm::enumerate(run))
      load.op->getResult(0).replaceAllUsesWith(b.make<vector::ExtractOp>(whole, int64_t(lane)));
  }
}

void Widener::flush(Pending &pending) {
  for (auto &[key, neighbours] : pending) {
    Value buffer = key.first;
    for (auto next = neighbours.begin(); next != neighbours.end();) {
      int64_t start = next->first;
      int64_t most = std::min<int64_t>(
          {divisors.get(buffer) / getElementBytes(buffer), divisors.get(next->second.index), 4});
      size_t count = 1;
      while (int64_t(count) < most && neighbours.contains(start + count))
        ++count;
      SmallVector<Access> run;
      while (run.size() < llvm::bit_floor(count))
        run.push_back(next++->second);
      if (run.size() == 1)
        continue;
      merge(buffer, run);
      // Loads stay, unused, since what is known of indices may refer to them.
      for (Access access : run)
        if (isa<memref::StoreOp>(access.op))
          access.op->erase();
    }
  }
  pending.clear();
}

void Widener::widen(Block &block) {
  // Loads move up and stores move down, so neither may pass the other. A thread's stores between
  // two loads are to distinct elements.
  Pending loads, stores;
  for (Operation &op : block) {
    if (auto load = dyn_cast<memref::LoadOp>(op)) {
      flush(stores);
      add(loads, load, load.getMemRef(), load.getIndices().front());
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      flush(loads);
      add(stores, store, store.getMemRef(), store.getIndices().front());
    } else if (!isMemoryEffectFree(&op)) {
      flush(loads);
      flush(stores);
    }
  }
  flush(loads);
  flush(stores);
}

namespace {
struct GpuWidenAccessesPass final : ng::impl::GpuWidenAccessesPassBase<GpuWidenAccessesPass> {
  void runOnOperation() override {
    Widener widener;
    getOperation().walk([&](Block *block) { widener.widen(*block); });
  }
};
} // namespace
