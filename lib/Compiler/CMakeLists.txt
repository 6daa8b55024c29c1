add_subdirectory(CUDA)

ng_add_component(NgCompiler
  Backends.cpp
  CleanUp.cpp
  Compile.cpp
  CPU/CpuBackend.cpp
  CPU/CpuPipeline.cpp
  CPU/HostProgram.cpp
  CPU/LowerToLLVM.cpp
  CPU/NativeCode.cpp
  CUDA/CudaBackend.cpp
  CUDA/CudaPipelines.cpp
  CUDA/MathLibrary.cpp
  CUDA/Ptxas.cpp
  GPU/DeviceBackend.cpp
  GPU/GpuPipeline.cpp
  GPU/KernelModule.cpp
  InterpreterBackend.cpp
  LLVMPasses.cpp
  OpenCL/OpenCLBackend.cpp
  OpenCL/OpenCLPipelines.cpp
  Optimize.cpp
  Pipelines.cpp
  Registration.cpp
  Signature.cpp
  LINK NgCudaLibraries NgDialect NgMathBitcode NgToCpu NgToCuda NgToGpu NgToLinalg NgToOpenCL
       NgTransforms)

# The one library that holds MLIR. It exports only the entry points of Compiler/CAPI.h.
add_library(NgCompilerLibrary SHARED
  CAPI.cpp
  FirstError.cpp
  InterpreterEngine.cpp
  OptMain.cpp
  UnusedLLVM.cpp)
set_target_properties(NgCompilerLibrary PROPERTIES OUTPUT_NAME ngdialect-compiler DEFINE_SYMBOL "")
target_link_libraries(NgCompilerLibrary
  PUBLIC NgHeaders
  PRIVATE NgCompiler NgFormats NgInterpreter NgStaticMLIR)
target_link_options(NgCompilerLibrary PRIVATE
  LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_precompile_headers(NgCompilerLibrary REUSE_FROM NgPrecompiled)
add_dependencies(NgCompilerLibrary NgGenerated)
