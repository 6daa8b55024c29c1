ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostDialect.h.inc -gen-dialect-decls)
ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostDialect.cpp.inc -gen-dialect-defs)
ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostTypes.h.inc -gen-typedef-decls)
ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostTypes.cpp.inc -gen-typedef-defs)
ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostOps.h.inc -gen-op-decls)
ng_tablegen(Dialect/Host/HostOps.td Dialect/Host/HostOps.cpp.inc -gen-op-defs)

ng_add_component(NgHostDialect HostDialect.cpp)
