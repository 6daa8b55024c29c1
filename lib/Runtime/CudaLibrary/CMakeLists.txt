cmake_path(GET NG_CUDA_INCLUDE_DIR PARENT_PATH toolkit)
find_path(NG_CUBLAS_INCLUDE_DIR cublasLt.h HINTS ${NG_CUDA_INCLUDE_DIR})
find_library(NG_CUBLAS_LIBRARY cublasLt HINTS ${toolkit} PATH_SUFFIXES lib64 lib)
find_path(NG_CUDNN_INCLUDE_DIR cudnn.h HINTS ${NG_CUDA_INCLUDE_DIR})
find_library(NG_CUDNN_LIBRARY cudnn HINTS ${toolkit} PATH_SUFFIXES lib64 lib)

add_library(NgCudaLibrary OBJECT EXCLUDE_FROM_ALL
  ../CUDA/Driver.cpp
  ../StepOperand.cpp
  Epilogue.cpp
  Module.cpp
  Problem.cpp
  Tuning.cpp)
set_target_properties(NgCudaLibrary PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(NgCudaLibrary
  PUBLIC NgHeaders NgCudaHeaders nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# ng_add_cuda_library(<target> <name> <source>...)
#
# The module `name`, if the headers and the library of that name were found.
function(ng_add_cuda_library target name)
  string(TOUPPER NG_${name} prefix)
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    message(STATUS "No ${name}: this build cannot run the CUDA models that call it")
    return()
  endif()
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ngdialect-${name}
    CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} SYSTEM PRIVATE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE NgCudaLibrary ${${prefix}_LIBRARY})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../Exports.map)
endfunction()

ng_add_cuda_library(NgCublasModule cublas ../CuBLAS/Library.cpp)

# Attention became one operation in 9.13.
if(NG_CUDNN_INCLUDE_DIR)
  file(STRINGS ${NG_CUDNN_INCLUDE_DIR}/cudnn_version.h version REGEX "define CUDNN_M..OR ")
  string(REGEX REPLACE "#define [A-Z_]+ +([0-9]+);#define [A-Z_]+ +([0-9]+)" "\\1.\\2" version
    "${version}")
  if(version VERSION_LESS 9.13)
    message(STATUS "cuDNN ${version} is older than 9.13")
    set(NG_CUDNN_INCLUDE_DIR "")
  endif()
endif()
ng_add_cuda_library(NgCudnnModule cudnn
  ../CuDNN/Attention.cpp
  ../CuDNN/BatchNorm.cpp
  ../CuDNN/Convolution.cpp
  ../CuDNN/Graph.cpp
  ../CuDNN/Library.cpp
  ../CuDNN/Lstm.cpp)
