find_package(OpenCL 2.1 REQUIRED)

add_library(NgOpenCLModule MODULE
  Api.cpp
  BinaryCache.cpp
  Device.cpp
  Module.cpp
  Program.cpp
  Queue.cpp)
set_target_properties(NgOpenCLModule PROPERTIES
  OUTPUT_NAME ngdialect-opencl
  CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(NgOpenCLModule PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(NgOpenCLModule PRIVATE NgHeaders OpenCL::OpenCL)
target_link_options(NgOpenCLModule PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../Exports.map)
