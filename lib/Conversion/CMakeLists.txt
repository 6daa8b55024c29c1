ng_tablegen(Conversion/Passes.td Conversion/Passes.h.inc -gen-pass-decls -name=NgConversion)

ng_add_component(NgToLinalg
  Linalg/ConvertToLinalg.cpp
  Linalg/Elementwise.cpp
  Linalg/LinalgBuilder.cpp
  Linalg/Movement.cpp
  Linalg/Reductions.cpp
  LINK NgDialect)
