add_subdirectory(Arm)
add_subdirectory(Runtime)

find_program(NG_LIT lit REQUIRED)
add_test(NAME lit COMMAND ${NG_LIT} --succinct --verbose ${CMAKE_CURRENT_SOURCE_DIR}
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_INSTALL_PREFIX})

add_test(NAME reference-is-current COMMAND ${CMAKE_COMMAND} -DCHECK=ON ${generate_reference})

# ng_add_pytest(<name> <folder> <pytest argument>...)
function(ng_add_pytest name folder)
  find_program(NG_PYTEST pytest REQUIRED)
  add_test(NAME ${name}
    COMMAND ${NG_PYTEST} --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${ARGN})
  set(environment
    PYTHONPATH=${PROJECT_BINARY_DIR}/python
    PYTHONDONTWRITEBYTECODE=1
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
  set(paths ${LLVM_TOOLS_BINARY_DIR} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  list(TRANSFORM paths PREPEND PATH=path_list_prepend:)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}"
    ENVIRONMENT_MODIFICATION "${paths}")
endfunction()

if(NG_BUILD_PYTHON)
  ng_add_pytest(end-to-end-cpu EndToEnd --backend cpu)
  ng_add_pytest(end-to-end-interpreter EndToEnd --backend interpreter)
  ng_add_pytest(end-to-end-opencl EndToEnd --backend opencl)
  # It is the longest, so it starts first.
  set_tests_properties(end-to-end-opencl PROPERTIES COST 1000)
  ng_add_pytest(gpu-kit Kit/test_kit.py)
  ng_add_pytest(hybrid Hybrid)
  ng_add_pytest(interfaces Interfaces)
  ng_add_pytest(kernels Kernels)
  ng_add_pytest(onnx ONNX)
  ng_add_pytest(onnx-nodes-cpu ONNXNodes -k "test_node and cpu")
  ng_add_pytest(onnx-nodes-interpreter ONNXNodes -k "not (test_node and cpu)")
  ng_add_pytest(random-graphs Random)
  add_test(NAME plugin COMMAND ${CMAKE_COMMAND}
    -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DPYTEST=${NG_PYTEST}
    -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/plugin -P ${CMAKE_CURRENT_SOURCE_DIR}/Hybrid/CheckPlugin.cmake)
endif()

if(TARGET NgCudaModule)
  add_subdirectory(Cuda/Double)
  if(NG_BUILD_PYTHON)
    ng_add_pytest(cuda-double Cuda)
    # The simulator is slow, so it gets the kernels that only CUDA has.
    ng_add_pytest(cuda-simulated Kernels -k
      "recurrent or in_place or infinities or cancels or (test_sentinels and inf and pair) or (test_products and native-1)")
    set_property(TEST cuda-simulated APPEND PROPERTY ENVIRONMENT
      NG_DOUBLE_SIMULATES=1 NG_TEST_BACKEND=cuda NG_TEST_OPTIONS=gpu_kernels=generated)
    set_property(TEST cuda-double cuda-simulated APPEND PROPERTY ENVIRONMENT_MODIFICATION
      LD_LIBRARY_PATH=path_list_prepend:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/doubles)
  endif()
endif()
