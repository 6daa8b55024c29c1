ng_add_component(NgToGpu
  GpuTarget.cpp
  LINK NgGenerator)
