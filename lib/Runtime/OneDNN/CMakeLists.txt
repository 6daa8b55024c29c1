find_package(dnnl REQUIRED CONFIG)

add_library(NgOneDnnModule MODULE
  ../StepOperand.cpp
  ../SystemLinux.cpp
  Description.cpp
  Library.cpp
  PackedWeights.cpp)
set_target_properties(NgOneDnnModule PROPERTIES
  OUTPUT_NAME ngdialect-onednn
  CXX_VISIBILITY_PRESET hidden)
target_link_libraries(NgOneDnnModule PRIVATE NgHeaders DNNL::dnnl nlohmann_json::nlohmann_json)
target_link_options(NgOneDnnModule PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../Exports.map)
