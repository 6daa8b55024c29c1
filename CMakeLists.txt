cmake_minimum_required(VERSION 4.4)
project(ngdialect VERSION 0.1.0 LANGUAGES C CXX)

option(NG_RUNTIME_ONLY "Build only the runtime, which then needs neither LLVM nor oneDNN" OFF)
option(NG_BUILD_PYTHON "Build the Python module" ON)
option(NG_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "ngdialect needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Our headers and warnings. Every target links this.
add_library(NgHeaders INTERFACE)
target_include_directories(NgHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_options(NgHeaders INTERFACE
  $<BUILD_INTERFACE:-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers>
  # libstdc++ asks for loops to be unrolled, and Clang warns where it cannot.
  $<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>>
  # GCC takes a source in a batch for a header.
  $<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>>)
target_compile_definitions(NgHeaders INTERFACE NG_VERSION="${PROJECT_VERSION}")

find_package(nlohmann_json REQUIRED CONFIG)

if(NG_RUNTIME_ONLY)
  add_subdirectory(lib/Runtime)
  if(NG_BUILD_TESTS)
    add_subdirectory(test/Arm)
  endif()
  return()
endif()

find_package(MLIR REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "ngdialect needs MLIR 22, but ${MLIR_DIR} holds ${LLVM_PACKAGE_VERSION}")
endif()

include(cmake/NgLibraries.cmake)

set(generate_reference -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DMLIR_INCLUDE_DIR=${LLVM_INCLUDE_DIR}
  -DTBLGEN=${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen -P ${PROJECT_SOURCE_DIR}/cmake/GenerateReference.cmake)
add_custom_target(reference COMMAND ${CMAKE_COMMAND} ${generate_reference})

add_subdirectory(lib)
add_subdirectory(tools)
if(NG_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/NgInstall.cmake)
if(NG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples/pattern)
  add_subdirectory(test)
endif()
