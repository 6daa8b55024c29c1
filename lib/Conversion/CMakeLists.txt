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

ng_add_component(NgGenerator
  Generator/AnchorSelector.cpp
  Generator/Bf16AsBits.cpp
  Generator/BlockSums.cpp
  Generator/CoalesceLoops.cpp
  Generator/CodeBuilder.cpp
  Generator/ExpandMath.cpp
  Generator/FuseAnchors.cpp
  Generator/LoopEmitter.cpp
  Generator/Loops.cpp
  Generator/LoopScopes.cpp
  Generator/PrepareContractions.cpp
  LINK NgDialect NgGenDialect NgToHost)

ng_add_component(NgLibraryCalls
  Library/CallBuilder.cpp
  LINK NgToHost)

ng_add_component(NgToCpu
  CPU/CpuTarget.cpp
  CPU/EmitLoops.cpp
  CPU/Generator/Attention.cpp
  CPU/Generator/Depthwise.cpp
  CPU/Generator/FastAlgorithms.cpp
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
  CPU/OneDnnLibrary.cpp
  CPU/Tile.cpp
  CPU/Vectorize.cpp
  CPU/VectorPlan.cpp
  LINK NgGenerator NgLibraryCalls)

add_subdirectory(CUDA)
add_subdirectory(GPU)
add_subdirectory(OpenCL)

ng_tablegen(Conversion/CudaLibraryPasses.td Conversion/CudaLibraryPasses.h.inc
  -gen-pass-decls -name=NgCudaLibrary)

ng_add_component(NgCudaLibraries
  CUDA/CublasLibrary.cpp
  CUDA/CudnnLibrary.cpp
  CUDA/Libraries.cpp
  CUDA/LibraryCallBuilder.cpp
  LINK NgLibraryCalls)
