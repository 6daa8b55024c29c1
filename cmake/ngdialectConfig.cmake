# find_package(ngdialect) gives ngdialect::NgRuntime to applications, and the function below.

include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json CONFIG)
find_dependency(ONNX CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/ngdialectTargets.cmake)

# ngdialect_add_backend(<name> COMPILER <source>... DEVICE <source>...)
#
# Adds the two libraries of a back end, which NG_PLUGIN_PATH then has to lead to. The target
# <name>-compiler is the whole compiler, with sources that register the back end when they are
# loaded. The target <name>-device defines the symbols of Runtime/DeviceABI.h.
function(ngdialect_add_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMPILER;DEVICE")
  add_library(${name}-compiler MODULE ${arg_COMPILER})
  target_link_libraries(${name}-compiler PRIVATE
    ngdialect::NgCompilerEntryPoints ngdialect::NgStaticMLIR)
  # MLIR's archives are in no order, which only lld accepts.
  set_target_properties(${name}-compiler PROPERTIES
    OUTPUT_NAME ngdialect-${name}-compiler
    LINKER_TYPE LLD)
  target_link_options(${name}-compiler PRIVATE
    LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Exports.map)

  add_library(${name}-device MODULE ${arg_DEVICE})
  target_link_libraries(${name}-device PRIVATE ngdialect::NgHeaders)
  set_target_properties(${name}-device PROPERTIES
    OUTPUT_NAME ngdialect-${name}
    CXX_VISIBILITY_PRESET hidden)

  set_target_properties(${name}-compiler ${name}-device PROPERTIES
    CXX_STANDARD 23
    CXX_SCAN_FOR_MODULES OFF)
endfunction()
