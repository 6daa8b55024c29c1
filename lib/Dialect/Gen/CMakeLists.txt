ng_tablegen(Dialect/Gen/GenOps.td Dialect/Gen/GenDialect.h.inc -gen-dialect-decls -dialect=ng_gen)
ng_tablegen(Dialect/Gen/GenOps.td Dialect/Gen/GenDialect.cpp.inc -gen-dialect-defs -dialect=ng_gen)
ng_tablegen(Dialect/Gen/GenOps.td Dialect/Gen/GenOps.h.inc -gen-op-decls)
ng_tablegen(Dialect/Gen/GenOps.td Dialect/Gen/GenOps.cpp.inc -gen-op-defs)

ng_add_component(NgGenDialect GenDialect.cpp LINK NgDialect)
