ng_tablegen(Transforms/Passes.td Transforms/Passes.h.inc -gen-pass-decls -name=NgTransforms)

ng_add_component(NgTransforms
  Decompose.cpp
  ExposeNodes.cpp
  Fusion/CreateFusion.cpp
  Fusion/Fuse.cpp
  Fusion/FuseLibraryCalls.cpp
  Fusion/Unfuse.cpp
  Layout/ChannelsLast.cpp
  Patterns.cpp
  Raising/Hoister.cpp
  Raising/Matchers.cpp
  Raising/RaiseActivations.cpp
  Raising/RaiseAttention.cpp
  Raising/RaiseBatches.cpp
  Raising/RaiseLstm.cpp
  Raising/RaiseNormalizations.cpp
  Shapes/CheckSizes.cpp
  Shapes/RefineShapes.cpp
  Shapes/ResolveSizes.cpp
  Simplification/CollapseDims.cpp
  Simplification/EliminateNoOps.cpp
  Simplification/FoldConstants.cpp
  Simplification/ShareConstants.cpp
  Simplification/Simplify.cpp
  Simplification/SimplifyMovement.cpp
  Sinking/Permutation.cpp
  Sinking/SinkReshapes.cpp
  Sinking/SinkTransposes.cpp
  VerifyRunnable.cpp
  LINK NgDialect NgInterpreter)
