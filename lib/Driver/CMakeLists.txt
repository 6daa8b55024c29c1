find_library(NG_LIBZIP zip REQUIRED)

# What the tools and the Python module share. It opens the compiler library only when it must.
add_library(NgDriver STATIC
  ArtifactCache.cpp
  CommandLine.cpp
  Compile.cpp
  Devices.cpp
  Model.cpp
  Npy.cpp
  Npz.cpp
  Tensor.cpp)
set_target_properties(NgDriver PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(NgDriver PUBLIC NgRuntime NgStaticLLVMSupport PRIVATE ${CMAKE_DL_LIBS} ${NG_LIBZIP})

# What it opens at run time.
add_dependencies(NgDriver NgCompilerLibrary NgOneDnnModule NgOpenCLModule)
foreach(module NgCublasModule NgCudaModule NgCudnnModule)
  if(TARGET ${module})
    add_dependencies(NgDriver ${module})
  endif()
endforeach()
