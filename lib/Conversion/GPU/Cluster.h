//===- Cluster.h - Blocks that share their memory, from sm_90 on ----------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_CLUSTER_H
#define NGDIALECT_LIB_CONVERSION_GPU_CLUSTER_H

#include "KernelBuilder.h"

namespace mlir::ng::simt {

/// Inline assembly. It has side effects unless it has a result.
Value emitPtx(KernelBuilder &b, StringRef text, StringRef constraints, ValueRange operands,
              Type resultType = nullptr);

/// A barrier for all threads of the cluster, which orders no memory.
void awaitCluster(KernelBuilder &b);
/// The same, after which all see what each block has stored in its own shared memory.
void publishToCluster(KernelBuilder &b);

/// Reads four aligned `f32` from the shared memory of the cluster's block number `rank`.
Values loadQuadFromBlock(KernelBuilder &b, Address address, Index rank);

/// Lets blocks exchange `f32` in rounds, far quicker than with barriers. In each round, each block
/// gets `count` of them, and one from every warp. `publishToCluster` must precede the first.
class Mailbox {
public:
  Mailbox(KernelBuilder &b, int64_t count);

  void send(Index round, Value element, Address target, Index rank);
  /// Waits for all that this block is sent in a round.
  void receive(Index round);

private:
  /// Rounds take turns with two barriers, since a block may be one ahead of another.
  Value getBarrier(Index round);

  KernelBuilder &b;
  int64_t count;
  Value barriers;
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_CLUSTER_H
