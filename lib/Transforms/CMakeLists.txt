ng_tablegen(Transforms/Passes.td Transforms/Passes.h.inc -gen-pass-decls -name=NgTransforms)

ng_add_component(NgTransforms
  Decompose.cpp
  ExposeNodes.cpp
  Shapes/CheckSizes.cpp
  Shapes/RefineShapes.cpp
  Shapes/ResolveSizes.cpp
  VerifyRunnable.cpp
  LINK NgDialect)
