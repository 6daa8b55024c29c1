# The module opens the driver when it is first used, so building it takes only the header.
find_path(NG_CUDA_INCLUDE_DIR cuda.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include)
if(NOT NG_CUDA_INCLUDE_DIR)
  message(STATUS "No cuda.h: models can be compiled for CUDA, but this build cannot run them")
  return()
endif()

add_library(NgCudaHeaders INTERFACE)
target_include_directories(NgCudaHeaders SYSTEM INTERFACE ${NG_CUDA_INCLUDE_DIR})

add_library(NgCudaModule MODULE
  Driver.cpp
  Module.cpp
  Program.cpp
  Stream.cpp)
set_target_properties(NgCudaModule PROPERTIES
  OUTPUT_NAME ngdialect-cuda
  CXX_VISIBILITY_PRESET hidden)
target_link_libraries(NgCudaModule PRIVATE NgHeaders NgCudaHeaders ${CMAKE_DL_LIBS})
target_link_options(NgCudaModule PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../Exports.map)
