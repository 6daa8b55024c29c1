//===- KernelBuilder.cpp - What all anchors' kernels are written in -------===//

#include "KernelBuilder.h"

#include "../VectorPlan.h"
#include "../Vectorize.h"

#include "ngdialect/Dialect/Gen/GenDialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

/// In vector instructions, about a microsecond.
constexpr int64_t kMinWorkToShare = 4096;

KernelBuilder::KernelBuilder(GraphBuilder &builder, LoopEmitter &emitter, const CpuTarget &target,
                             Value anchor)
    : CodeBuilder(builder, emitter, getElementType(anchor)), target(target),
      vectorType(
          VectorType::get(target.getLaneCount(getElementType(anchor)), getElementType(anchor))),
      lanes(vectorType.getNumElements()), elementBytes(vectorType.getElementTypeBitWidth() / 8),
      anchor(anchor), scratchBytes(NG_ALIGNMENT) {}

KernelBuilder::~KernelBuilder() {
  for (Operation *op : templates)
    op->erase();
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void KernelBuilder::forEachItem(ArrayRef<Index> counts, Index workPerItem,
                                function_ref<void(ArrayRef<Index>)> body) {
  Index itemCount = multiplyAll(counts);
  isOneItem = (itemCount * workPerItem).getConstant().value_or(kMinWorkToShare) < kMinWorkToShare;
  Sizes bounds{getAsOpFoldResult(getValue(isOneItem ? 1 : itemCount))};
  auto forall = scf::ForallOp::create(b, bounds, ValueRange(), /*mapping=*/std::nullopt);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(forall.getBody());
  auto runItem = [&](Index item) { body(delinearize(item, counts)); };
  isOneItem ? loop(itemCount, runItem) : runItem(getIndex(forall.getInductionVar(0)));
}

Value KernelBuilder::startsRange() {
  return isOneItem ? make<arith::ConstantIntOp>(0, 1) : make<gen::StartsRangeOp>(b.getI1Type());
}

Values KernelBuilder::forEachVector(Index count, ValueRange initial,
                                    function_ref<Values(Index, Index, ValueRange)> body) {
  Index wholeCount = divide(count, lanes), rest = count - wholeCount * lanes;
  Values carried = loop(wholeCount, initial, [&](Index vector, ValueRange carried) {
    return body(vector * lanes, lanes, carried);
  });
  return choose(
      isLess(0, rest), [&] { return body(wholeCount * lanes, rest, carried); },
      [&] { return carried; });
}

void KernelBuilder::forEachVector(Index count, function_ref<void(Index, Index)> body) {
  forEachVector(count, {}, [&](Index offset, Index laneCount, ValueRange) {
    return body(offset, laneCount), Values();
  });
}

void KernelBuilder::unrollVectors(int64_t count, function_ref<void(Index, Index)> body) {
  if (count > kMaxUnrolledVectors * lanes)
    return forEachVector(count, body);
  for (int64_t offset = 0; offset < count; offset += lanes)
    body(offset, std::min(lanes, count - offset));
}

void KernelBuilder::withPartSize(Index part, int64_t size, int64_t total,
                                 function_ref<void(int64_t)> body) {
  if (total < size || total % size == 0)
    return body(std::min(size, total));
  when(isLess(part, total / size), [&] { body(size); }, [&] { body(total % size); });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Address KernelBuilder::allocate(int64_t count, Type type) {
  type = type ? type : elementType;
  Value buffer = make<gen::ScratchOp>(MemRefType::get(ShapedType::kDynamic, type), scratchBytes);
  int64_t bytes = type.isIndex() ? sizeof(NgWord) : type.getIntOrFloatBitWidth() / 8;
  scratchBytes += llvm::alignTo(count * bytes, NG_ALIGNMENT);
  if (scratchBytes > NG_SCRATCH_BYTES)
    emitter.fail("the kernel needs more scratch memory than there is");
  return {buffer};
}

Value KernelBuilder::load(Address address, Index laneCount) {
  if (Value mask = getMask(laneCount))
    return make<vector::MaskedLoadOp>(vectorType, address.buffer, getValue(address.index), mask,
                                      splat(0));
  return make<vector::LoadOp>(vectorType, address.buffer, getValue(address.index));
}

Values KernelBuilder::loadRow(Address address, int64_t vectorCount) {
  return llvm::map_to_vector(llvm::seq(vectorCount),
                             [&](int64_t vector) { return load(address + vector * lanes); });
}

void KernelBuilder::store(Value value, Address address, Index laneCount) {
  Value index = getValue(address.index);
  if (!isa<VectorType>(value.getType()))
    memref::StoreOp::create(b, value, address.buffer, index);
  else if (Value mask = getMask(laneCount))
    vector::MaskedStoreOp::create(b, address.buffer, index, mask, value);
  else
    vector::StoreOp::create(b, value, address.buffer, index);
}

void KernelBuilder::storeRow(ValueRange vectors, Address address) {
  for (auto [number, vector] : llvm::enumerate(vectors))
    store(vector, address + number * lanes);
}

void KernelBuilder::storeRows(ValueRange vectors, int64_t vectorCount, Address address,
                              int64_t pitch) {
  for (; !vectors.empty(); vectors = vectors.drop_front(vectorCount), address = address + pitch)
    storeRow(vectors.take_front(vectorCount), address);
}

void KernelBuilder::prefetch(Address address) {
  memref::PrefetchOp::create(b, address.buffer, getValue(address.index), /*isWrite=*/false,
                             /*localityHint=*/2, /*isDataCache=*/true);
}

void KernelBuilder::countRedone(Index count) {
  Address counter{make<gen::ScratchOp>(MemRefType::get(ShapedType::kDynamic, b.getIndexType()), 0)};
  store(getValue(getIndex(loadScalar(counter)) + count), counter);
}

Value KernelBuilder::inLanes(ArrayRef<AffineExpr> shape, Index row, Index column, Index laneCount,
                             Value from, Value vector,
                             function_ref<Value(ArrayRef<AffineExpr>)> body) {
  Position position = locate(shape, row, column);
  auto loop = scf::ForOp::create(b, getValue(0), getValue(lanes), getValue(1), scalar(0),
                                 [](OpBuilder &, Location, Value, ValueRange) {});
  templates.push_back(loop);
  emitter.getScopes().buildGuarded(loop.getBody(), [&] {
    position.back() = (column + getIndex(loop.getInductionVar())).getExpr(b.getContext());
    if (from)
      emitter.assume(from, loop.getRegionIterArg(0));
    Value element = body(position);
    scf::YieldOp::create(b, element ? element : loop.getRegionIterArg(0));
  });
  return emitInLanes(b, loop, lanes, getMask(laneCount), from ? vector : splat(0)).front();
}

Value KernelBuilder::read(Value tensor, Index row, Index column, Index laneCount) {
  Value vector = derive(tensor, nullptr, nullptr, row, column, laneCount);
  Value mask = getMask(laneCount);
  return mask ? select(mask, vector, make<arith::ConstantOp>(b.getZeroAttr(vector.getType())))
              : vector;
}

void KernelBuilder::prefetchRow(Value tensor, Index row) {
  auto first = read(tensor, row, 0, lanes).getDefiningOp<vector::LoadOp>();
  if (!first)
    return;
  Address start{first.getBase(), getIndex(first.getIndices().front())};
  first.erase();
  for (int64_t offset = 0; offset < getTensorType(tensor).getShape().back(); offset += lineElements)
    prefetch(start + offset);
}

Value KernelBuilder::derive(Value tensor, Value from, Value vector, Index row, Index column,
                            Index laneCount) {
  return inLanes(
      emitter.getShape(tensor), row, column, laneCount, from, vector,
      [&](ArrayRef<AffineExpr> position) { return emitter.getElement(tensor, position); });
}

void KernelBuilder::write(Value vector, Index row, Index column, Index laneCount) {
  inLanes(emitter.getWrittenShape(), row, column, laneCount, anchor, vector,
          [&](ArrayRef<AffineExpr> position) { return emitter.storeResults(position), Value(); });
}

/// Whether `value` depends on `source`.
static bool dependsOn(Value value, Value source) {
  Operation *op = value.getDefiningOp();
  return value == source || (op && llvm::any_of(op->getOperands(), [&](Value operand) {
                               return dependsOn(operand, source);
                             }));
}

void KernelBuilder::prefetchResults(Index row, Index column, int64_t count) {
  // Only the addresses of a vector's code are used. Those that differ by row are worth fetching.
  Value rowValue = make<arith::MaxSIOp>(getValue(row), getValue(0));
  write(splat(0), getIndex(rowValue), column, lanes);
  auto code = llvm::make_range(rowValue.getDefiningOp()->getIterator(), b.getInsertionPoint());
  SetVector<std::pair<Value, Value>> accesses;
  for (Operation &op : llvm::make_early_inc_range(code)) {
    if (auto load = dyn_cast<vector::LoadOp>(op);
        load && dependsOn(load.getIndices().front(), rowValue))
      accesses.insert({load.getBase(), load.getIndices().front()});
    if (auto store = dyn_cast<vector::StoreOp>(op))
      accesses.insert({store.getBase(), store.getIndices().front()});
    if (hasEffect<MemoryEffects::Write>(&op))
      op.erase();
  }
  for (auto [buffer, index] : accesses)
    for (int64_t offset = 0; offset < count; offset += lineElements)
      prefetch(Address{buffer, getIndex(index)} + offset);
}

void KernelBuilder::writeRow(ValueRange vectors, Index row, Index column, int64_t count) {
  for (int64_t offset = 0; offset < count; offset += lanes)
    write(vectors[offset / lanes], row, column + offset, std::min(lanes, count - offset));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Value KernelBuilder::accumulate(Value x, Value y, Value sum) {
  std::optional<CpuTarget::Assembly> assembly = target.getAccumulation(vectorType.getElementType());
  if (!assembly)
    return fma(x, y, sum);
  return LLVM::InlineAsmOp::create(b, vectorType, ValueRange{x, y, sum}, assembly->text,
                                   assembly->constraints, /*has_side_effects=*/false,
                                   /*is_align_stack=*/false, LLVM::TailCallKind::None,
                                   /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr)
      .getRes();
}

Value KernelBuilder::getMask(Index laneCount) {
  if (laneCount.getConstant() >= lanes)
    return nullptr;
  return make<vector::CreateMaskOp>(getMaskType(), getValue(laneCount));
}

Value KernelBuilder::sumLanes(Value vector) {
  return make<vector::ReductionOp>(vector::CombiningKind::ADD, vector,
                                   arith::FastMathFlags::reassoc | arith::FastMathFlags::nsz);
}

Value KernelBuilder::sumSquares(ValueRange vectors) {
  Value sum = multiply(vectors.front(), vectors.front());
  for (Value vector : vectors.drop_front())
    sum = fma(vector, vector, sum);
  return sum;
}
