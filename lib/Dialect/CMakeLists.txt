ng_tablegen(Dialect/NgBase.td Dialect/NgDialect.h.inc -gen-dialect-decls)
ng_tablegen(Dialect/NgBase.td Dialect/NgDialect.cpp.inc -gen-dialect-defs)
ng_tablegen(Dialect/NgAttrs.td Dialect/NgAttrs.h.inc -gen-attrdef-decls)
ng_tablegen(Dialect/NgAttrs.td Dialect/NgAttrs.cpp.inc -gen-attrdef-defs)
ng_tablegen(Dialect/NgAttrs.td Dialect/NgEnums.h.inc -gen-enum-decls)
ng_tablegen(Dialect/NgAttrs.td Dialect/NgEnums.cpp.inc -gen-enum-defs)
ng_tablegen(Dialect/NgInterfaces.td Dialect/NgInterfaces.h.inc -gen-op-interface-decls)
ng_tablegen(Dialect/NgInterfaces.td Dialect/NgInterfaces.cpp.inc -gen-op-interface-defs)
ng_tablegen(Dialect/NgOps.td Dialect/NgOps.h.inc -gen-op-decls)
ng_tablegen(Dialect/NgOps.td Dialect/NgOps.cpp.inc -gen-op-defs)

ng_add_component(NgDialect
  AccumulationOps.cpp
  Bytecode.cpp
  Elements.cpp
  ElementwiseOps.cpp
  GraphBuilder.cpp
  LayerOps.cpp
  Model.cpp
  MovementFolds.cpp
  MovementOps.cpp
  NgDialect.cpp
  NgOps.cpp
  QuantizationOps.cpp
  RecurrentOps.cpp
  ReductionOps.cpp
  ShapeRules.cpp
  StructureOps.cpp
  SymbolicShapes.cpp
  WindowOps.cpp
  Work.cpp)

add_subdirectory(Gen)
add_subdirectory(Host)
