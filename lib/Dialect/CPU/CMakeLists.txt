ng_tablegen(Dialect/CPU/CpuOps.td Dialect/CPU/CpuDialect.h.inc -gen-dialect-decls -dialect=ng_cpu)
ng_tablegen(Dialect/CPU/CpuOps.td Dialect/CPU/CpuDialect.cpp.inc -gen-dialect-defs -dialect=ng_cpu)
ng_tablegen(Dialect/CPU/CpuOps.td Dialect/CPU/CpuOps.h.inc -gen-op-decls)
ng_tablegen(Dialect/CPU/CpuOps.td Dialect/CPU/CpuOps.cpp.inc -gen-op-defs)

ng_add_component(NgCpuDialect CpuDialect.cpp LINK NgDialect)
