# Tests put this folder first in LD_LIBRARY_PATH.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/doubles)

add_library(NgCudaDouble SHARED Devices.cpp Kernels.cpp Machine.cpp Streams.cpp)
set_target_properties(NgCudaDouble PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(NgCudaDouble PUBLIC NgHeaders NgCudaHeaders)
target_link_options(NgCudaDouble PRIVATE LINKER:-Bsymbolic)
