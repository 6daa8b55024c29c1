# Cuts libclc down to the scalar functions that kernels may call, and embeds them. Its build for
# `nvidiacl` would need NVIDIA's libdevice.
find_file(NG_LIBCLC nvptx64--.bc REQUIRED HINTS ${LLVM_LIBRARY_DIR} PATH_SUFFIXES lib/clc share/clc clc)

set(unary acos asin atan cos cosh erf exp log sin sinh tan tanh)
set(binary fmod pow)
set(symbols)
foreach(name IN LISTS unary binary)
  string(LENGTH ${name} length)
  if(name IN_LIST unary)
    list(APPEND symbols _Z${length}${name}f _Z${length}${name}d)
  else()
    list(APPEND symbols _Z${length}${name}ff _Z${length}${name}dd)
  endif()
endforeach()
list(JOIN symbols , symbols)

set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/math.bc)
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt ${NG_LIBCLC} -o ${bitcode}
          -passes=internalize,globaldce -internalize-public-api-list=${symbols}
  DEPENDS ${NG_LIBCLC}
  COMMENT "Taking math functions from libclc")

add_library(NgMathBitcode STATIC MathBitcode.c)
set_target_properties(NgMathBitcode PROPERTIES C_STANDARD 23)
set_source_files_properties(MathBitcode.c PROPERTIES
  COMPILE_DEFINITIONS NG_MATH_BITCODE="${bitcode}"
  OBJECT_DEPENDS ${bitcode})
