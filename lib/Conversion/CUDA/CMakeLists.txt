ng_add_component(NgToCuda
  ToNVVM.cpp
  LINK NgToGpu)
