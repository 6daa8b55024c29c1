# The kinds of target that this project is made of.

# LLVM's and MLIR's headers, and those that we generate, without any library.
add_library(NgMLIRHeaders INTERFACE)
target_include_directories(NgMLIRHeaders SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(NgMLIRHeaders INTERFACE NgHeaders)

# LLVM's own targets bring in the shared libLLVM, which is slow to load and whose symbols collide
# with any other LLVM in the process. These two name the archives instead.
add_library(NgStaticLLVMSupport INTERFACE)
target_link_libraries(NgStaticLLVMSupport INTERFACE
  NgMLIRHeaders
  ${LLVM_LIBRARY_DIR}/libLLVMTargetParser.a
  ${LLVM_LIBRARY_DIR}/libLLVMSupport.a
  ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
target_link_options(NgStaticLLVMSupport INTERFACE LINKER:--gc-sections,--exclude-libs,ALL)

add_library(NgStaticMLIR INTERFACE)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
# lld initializes every LLVM target, which would double the size; see lib/Compiler/UnusedLLVM.cpp.
set(unused_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused_targets AArch64 NVPTX SPIRV X86)
foreach(target IN LISTS unused_targets)
  list(FILTER archives EXCLUDE REGEX "libLLVM${target}")
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    target_link_options(NgStaticMLIR INTERFACE
      LINKER:--defsym=LLVMInitialize${target}${part}=ngInitializeNothing)
  endforeach()
endforeach()
target_link_libraries(NgStaticMLIR INTERFACE
  NgStaticLLVMSupport ${archives}
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a z zstd)

add_custom_target(NgGenerated)

# Parsing these headers is most of a file's compile time, so it is done once.
add_library(NgPrecompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_link_libraries(NgPrecompiled PRIVATE NgMLIRHeaders)
target_precompile_headers(NgPrecompiled PRIVATE
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/NVVMDialect.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>
  <ngdialect/Dialect/GraphBuilder.h>)
add_dependencies(NgPrecompiled NgGenerated)
# Without a timestamp in it, ccache can share the header between checkouts.
target_compile_options(NgPrecompiled PRIVATE
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# A plugin for clang-tidy, whose process supplies Clang. Only `./dev lint` builds it.
add_library(NgTidyScope MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cmake/TidyScope.cpp)
set_target_properties(NgTidyScope PROPERTIES OUTPUT_NAME tidy-scope)
target_link_libraries(NgTidyScope PRIVATE NgMLIRHeaders)

# ng_add_component(<name> <source>... [LINK <target>...])
#
# A compiler component: an archive that uses MLIR but embeds none, so the final link chooses.
function(ng_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC NgMLIRHeaders ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM NgPrecompiled)
  add_dependencies(${name} NgGenerated)
endfunction()

# ng_tablegen(<file.td> <output> <mlir-tblgen option>...)
#
# Both paths are relative to include/ngdialect, in the source and the build tree.
function(ng_tablegen source output)
  set(path ${PROJECT_BINARY_DIR}/include/ngdialect/${output})
  cmake_path(GET path PARENT_PATH directory)
  file(MAKE_DIRECTORY ${directory})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/include
            ${PROJECT_SOURCE_DIR}/include/ngdialect/${source} --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${PROJECT_SOURCE_DIR}/include/ngdialect/${source}
    DEPFILE ${path}.d
    COMMENT "Generating ${output}")
  string(MAKE_C_IDENTIFIER Ng${output} target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(NgGenerated ${target})
endfunction()
