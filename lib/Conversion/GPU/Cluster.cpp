//===- Cluster.cpp - Blocks that share their memory, from sm_90 on --------===//

#include "Cluster.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

Value simt::emitPtx(KernelBuilder &b, StringRef text, StringRef constraints, ValueRange operands,
                    Type resultType) {
  std::string all = constraints.str();
  if (!resultType)
    all += all.empty() ? "~{memory}" : ",~{memory}";
  return LLVM::InlineAsmOp::create(b.getBuilder(), resultType, operands, text, all,
                                   /*has_side_effects=*/!resultType, /*is_align_stack=*/false,
                                   LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
                                   /*operand_attrs=*/nullptr)
      .getRes();
}

static Value toWord(KernelBuilder &b, Index index) {
  return b.make<arith::IndexCastOp>(b.getBuilder().getI32Type(), b.getValue(index));
}

/// The address within the block's shared memory.
static Value toWord(KernelBuilder &b, Address address) {
  Index start = b.getIndex(b.make<memref::ExtractAlignedPointerAsIndexOp>(address.buffer));
  return toWord(b, start + address.index *
                               (getElementType(address.buffer).getIntOrFloatBitWidth() / 8));
}

static Value mapToBlock(KernelBuilder &b, Value address, Index rank) {
  return emitPtx(b, "mapa.shared::cluster.u32 $0, $1, $2;", "=r,r,r", {address, toWord(b, rank)},
                 address.getType());
}

void simt::awaitCluster(KernelBuilder &b) {
  NVVM::ClusterArriveRelaxedOp::create(b.getBuilder(), b.getBuilder().getUnitAttr());
  NVVM::ClusterWaitOp::create(b.getBuilder(), b.getBuilder().getUnitAttr());
}

void simt::publishToCluster(KernelBuilder &b) {
  // A plain release would make a round trip to device memory.
  emitPtx(b, "fence.release.sync_restrict::shared::cta.cluster;", "", {});
  awaitCluster(b);
}

Values simt::loadQuadFromBlock(KernelBuilder &b, Address address, Index rank) {
  auto type =
      b.getBuilder().getType<LLVM::LLVMPointerType>(unsigned(NVVM::NVVMMemorySpace::SharedCluster));
  Value start = b.make<LLVM::IntToPtrOp>(type, mapToBlock(b, toWord(b, {address.buffer}), rank));
  Value pointer = b.make<LLVM::GEPOp>(type, b.elementType, start, toWord(b, address.index));
  Value quad = b.make<LLVM::LoadOp>(VectorType::get(kQuad, b.elementType), pointer, kWidestAccess);
  return llvm::map_to_vector(llvm::seq(kQuad),
                             [&](int64_t lane) { return b.make<vector::ExtractOp>(quad, lane); });
}

Mailbox::Mailbox(KernelBuilder &b, int64_t count)
    : b(b), count(count), barriers(b.block.allocate(2, b.getBuilder().getI64Type())) {
  b.when(b.isLess(b.thread, 2), [&] {
    emitPtx(b, "mbarrier.init.shared::cta.b64 [$0], 1; fence.mbarrier_init.release.cluster;", "r",
            getBarrier(b.thread));
  });
}

Value Mailbox::getBarrier(Index round) { return toWord(b, {barriers, b.remainder(round, 2)}); }

void Mailbox::send(Index round, Value element, Address target, Index rank) {
  emitPtx(
      b, "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.f32 [$0], $1, [$2];", "r,f,r",
      {mapToBlock(b, toWord(b, target), rank), element, mapToBlock(b, getBarrier(round), rank)});
}

void Mailbox::receive(Index round) {
  Value barrier = getBarrier(round);
  b.when(b.isEqual(b.thread, 0), [&] {
    emitPtx(b, "mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;", "r,r",
            {barrier, toWord(b, Index(count * sizeof(float)))});
  });
  emitPtx(b,
          "{ .reg .pred done; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 "
          "done, [$0], $1; "
          "@!done bra again; }",
          "r,r", {barrier, toWord(b, b.remainder(b.divide(round, 2), 2))});
}
