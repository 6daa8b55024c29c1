find_package(Threads REQUIRED)

# Apart from the library so that tests can reach what it hides.
add_library(NgRuntimeObjects OBJECT
  Accumulation.cpp
  Artifact.cpp
  Builtin.cpp
  Context.cpp
  CpuModel.cpp
  Device/Device.cpp
  Device/DeviceContext.cpp
  Device/DeviceModel.cpp
  Device/Queue.cpp
  Device/ResultPool.cpp
  HostProgram.cpp
  HybridModel.cpp
  KeptTensor.cpp
  Launcher.cpp
  MemorySpace.cpp
  Model.cpp
  Modules.cpp
  Processor.cpp
  ProgramContext.cpp
  Runtime.cpp
  SystemLinux.cpp
  ThreadPool.cpp
  TopK.cpp)
set_target_properties(NgRuntimeObjects PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(NgRuntimeObjects
  PUBLIC NgHeaders Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE nlohmann_json::nlohmann_json)

add_library(NgRuntime SHARED)
set_target_properties(NgRuntime PROPERTIES OUTPUT_NAME ngdialect-runtime)
target_link_libraries(NgRuntime PUBLIC NgHeaders PRIVATE NgRuntimeObjects)
# The pools' workers never exit, so the code that they run must never be unloaded.
target_link_options(NgRuntime PRIVATE LINKER:-z,nodelete)
target_link_options(NgRuntime PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(CUDA)
endif()
if(TARGET NgCudaHeaders)
  add_subdirectory(CudaLibrary)
endif()
if(NOT NG_RUNTIME_ONLY)
  add_subdirectory(OneDNN)
  add_subdirectory(OpenCL)
endif()
