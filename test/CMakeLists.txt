add_subdirectory(Runtime)

find_program(NG_LIT lit REQUIRED)
add_test(NAME lit COMMAND ${NG_LIT} --succinct --verbose ${CMAKE_CURRENT_SOURCE_DIR}
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_INSTALL_PREFIX})
if(NG_BUILD_PYTHON)
  add_subdirectory(EndToEnd)
  add_subdirectory(ONNX)
endif()
