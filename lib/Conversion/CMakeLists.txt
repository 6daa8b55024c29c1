ng_tablegen(Conversion/Passes.td Conversion/Passes.h.inc -gen-pass-decls -name=NgConversion)

ng_add_component(NgToLinalg
  Linalg/Accumulation.cpp
  Linalg/ConvertToLinalg.cpp
  Linalg/Elementwise.cpp
  Linalg/LinalgBuilder.cpp
  Linalg/LinalgToAffine.cpp
  Linalg/Movement.cpp
  Linalg/Reductions.cpp
  LINK NgDialect)

ng_add_component(NgToHost
  Host/HostToLLVM.cpp
  Host/KernelTable.cpp
  Host/Overwrites.cpp
  Host/PlanMemory.cpp
  Host/ToHost.cpp
  LINK NgDialect NgHostDialect NgToLinalg NgTransforms)

ng_add_component(NgToCpu
  CPU/Bf16AsBits.cpp
  CPU/BlockSums.cpp
  CPU/CoalesceLoops.cpp
  CPU/CpuTarget.cpp
  CPU/EmitLoops.cpp
  CPU/ExpandMath.cpp
  CPU/Generator/Attention.cpp
  CPU/Generator/Depthwise.cpp
  CPU/Generator/FastAlgorithms.cpp
  CPU/Generator/FuseAnchors.cpp
  CPU/Generator/KernelBuilder.cpp
  CPU/Generator/PairSums.cpp
  CPU/Generator/Product.cpp
  CPU/Generator/RegisterTile.cpp
  CPU/Generator/Rows.cpp
  CPU/Generator/RowTiles.cpp
  CPU/Generator/SelectKernels.cpp
  CPU/Generator/SplitTaps.cpp
  CPU/Generator/Winograd.cpp
  CPU/KernelAbi.cpp
  CPU/Libraries.cpp
  CPU/LoopEmitter.cpp
  CPU/LoopScopes.cpp
  CPU/OneDnnLibrary.cpp
  CPU/PrepareContractions.cpp
  CPU/Tile.cpp
  CPU/Vectorize.cpp
  CPU/VectorPlan.cpp
  LINK NgCpuDialect NgDialect NgToHost)
