# Uses the MLIR of the process that loads it.
add_library(NgExamplePattern MODULE SquareOfAbs.cpp)
set_target_properties(NgExamplePattern PROPERTIES OUTPUT_NAME example-pattern DEFINE_SYMBOL "")
target_link_libraries(NgExamplePattern PRIVATE NgTransforms MLIR LLVM)
target_precompile_headers(NgExamplePattern REUSE_FROM NgPrecompiled)
add_dependencies(NgExamplePattern NgGenerated)
