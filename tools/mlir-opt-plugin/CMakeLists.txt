# Uses the MLIR of the process that loads it.
add_library(NgPlugin MODULE Plugin.cpp)
set_target_properties(NgPlugin PROPERTIES OUTPUT_NAME ngdialect-plugin DEFINE_SYMBOL "")
target_link_libraries(NgPlugin PRIVATE NgPipelines MLIR LLVM)
target_link_options(NgPlugin PRIVATE LINKER:--no-undefined)
target_precompile_headers(NgPlugin REUSE_FROM NgPrecompiled)
add_dependencies(NgPlugin NgGenerated)
