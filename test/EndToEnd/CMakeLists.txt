find_program(NG_PYTEST pytest REQUIRED)

foreach(backend cpu interpreter)
  add_test(NAME end-to-end-${backend}
    COMMAND ${NG_PYTEST} --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR} --backend ${backend})
  set_tests_properties(end-to-end-${backend} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()
