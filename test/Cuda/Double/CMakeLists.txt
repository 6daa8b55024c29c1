# Tests put this folder first in LD_LIBRARY_PATH.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/doubles)

add_library(NgCudaDouble SHARED Devices.cpp Kernels.cpp Machine.cpp Streams.cpp
  ../Simulator/Arithmetic.cpp ../Simulator/Execution.cpp ../Simulator/Parser.cpp)
set_target_properties(NgCudaDouble PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(NgCudaDouble PUBLIC NgHeaders NgCudaHeaders)
target_link_options(NgCudaDouble PRIVATE LINKER:-Bsymbolic)

add_library(NgDoubleArrays STATIC EXCLUDE_FROM_ALL Array.cpp Formulas.cpp)
target_link_libraries(NgDoubleArrays PUBLIC NgCudaDouble)

# ng_add_library_double(<target> <module> <name> <source>...)
#
# It has the name and the symbols' version of the real library that the module is linked with.
function(ng_add_library_double target module name)
  if(NOT TARGET ${module})
    return()
  endif()
  execute_process(COMMAND ${CMAKE_READELF} --dynamic ${NG_${name}_LIBRARY} OUTPUT_VARIABLE section)
  string(REGEX MATCH "soname: \\[(lib(.+)\\.so\\.([0-9]+))\\]" soname "${section}")
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${CMAKE_MATCH_2} SOVERSION ${CMAKE_MATCH_3})
  file(CONFIGURE OUTPUT ${target}.map CONTENT "${CMAKE_MATCH_1} { global: cu*; local: *; };")
  target_include_directories(${target} SYSTEM PRIVATE ${NG_${name}_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE NgDoubleArrays)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
endfunction()
ng_add_library_double(NgCublasDouble NgCublasModule CUBLAS CublasLt.cpp)
ng_add_library_double(NgCudnnDouble NgCudnnModule CUDNN CudnnGraphs.cpp CudnnLayers.cpp)
