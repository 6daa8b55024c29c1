ng_tablegen(Conversion/OpenCLPasses.td Conversion/OpenCLPasses.h.inc -gen-pass-decls -name=NgOpenCL)

ng_add_component(NgToOpenCL
  EmulateF16.cpp
  ToOpenCL.cpp
  LINK NgToGpu)
