ng_tablegen(Conversion/GpuPasses.td Conversion/GpuPasses.h.inc -gen-pass-decls -name=NgGpu)

ng_add_component(NgToGpu
  Accumulations.cpp
  Attention.cpp
  Cluster.cpp
  Depthwise.cpp
  Distribute.cpp
  Divisors.cpp
  EmitLoops.cpp
  Factor.cpp
  GpuTarget.cpp
  Jam.cpp
  KernelBuilder.cpp
  Lstm.cpp
  Outline.cpp
  Product.cpp
  ProductTile.cpp
  Schedule.cpp
  SelectKernels.cpp
  SplitReductions.cpp
  ThreadBlock.cpp
  WarpProduct.cpp
  WidenAccesses.cpp
  LINK NgGenerator)
