add_subdirectory(CUDA)

ng_tablegen(Compiler/Passes.td Compiler/Passes.h.inc -gen-pass-decls -name=NgCompiler)

# From MLIR to MLIR, which needs no code generator and no linker.
ng_add_component(NgPipelines
  CleanUp.cpp
  CPU/CpuPipeline.cpp
  CPU/LowerToLLVM.cpp
  CUDA/CudaPipelines.cpp
  GPU/GpuPipeline.cpp
  OpenCL/OpenCLPipelines.cpp
  Optimize.cpp
  Pipelines.cpp
  Registration.cpp
  LINK NgCudaLibraries NgDialect NgToCpu NgToCuda NgToGpu NgToLinalg NgToOpenCL NgTransforms)

ng_add_component(NgCompiler
  Backends.cpp
  Compile.cpp
  CPU/CpuBackend.cpp
  CPU/HostProgram.cpp
  CPU/NativeCode.cpp
  CUDA/CudaBackend.cpp
  CUDA/MathLibrary.cpp
  CUDA/Ptxas.cpp
  GPU/DeviceBackend.cpp
  GPU/DeviceProgram.cpp
  GPU/KernelModule.cpp
  Hybrid/HybridBackend.cpp
  Hybrid/Partition.cpp
  Hybrid/Place.cpp
  InterpreterBackend.cpp
  LLVMPasses.cpp
  OpenCL/OpenCLBackend.cpp
  Signature.cpp
  WriteArtifact.cpp
  LINK NgMathBitcode NgPipelines)
# These use LLVM's names for what MLIR also has.
set_source_files_properties(CPU/NativeCode.cpp CUDA/MathLibrary.cpp CUDA/Ptxas.cpp LLVMPasses.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A back end outside this tree links these into a compiler library of its own.
add_library(NgCompilerEntryPoints OBJECT
  CAPI.cpp
  FirstError.cpp
  UnusedLLVM.cpp)
target_link_libraries(NgCompilerEntryPoints PUBLIC NgCompiler NgFormats)
target_precompile_headers(NgCompilerEntryPoints REUSE_FROM NgPrecompiled)
add_dependencies(NgCompilerEntryPoints NgGenerated)

# The one library that holds MLIR. It exports only the entry points of Compiler/CAPI.h.
add_library(NgCompilerLibrary SHARED
  InterpreterEngine.cpp
  OptMain.cpp)
set_target_properties(NgCompilerLibrary PROPERTIES OUTPUT_NAME ngdialect-compiler DEFINE_SYMBOL "")
target_link_libraries(NgCompilerLibrary
  PUBLIC NgHeaders
  PRIVATE NgCompilerEntryPoints NgInterpreter NgStaticMLIR)
target_link_options(NgCompilerLibrary PRIVATE
  LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_precompile_headers(NgCompilerLibrary REUSE_FROM NgPrecompiled)
add_dependencies(NgCompilerLibrary NgGenerated)
