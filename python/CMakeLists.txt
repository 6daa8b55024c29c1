find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/ngdialect)

nanobind_add_module(NgPython STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN ngdialect
  Arrays.cpp
  CallableModel.cpp
  DeviceArray.cpp
  DeviceInputs.cpp
  Module.cpp
  Session.cpp)
set_target_properties(NgPython PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(NgPython PRIVATE NgDriver Python::NumPy)

foreach(file __init__.py _native.pyi onnx_backend.py py.typed)
  configure_file(ngdialect/${file} ${package}/${file} COPYONLY)
endforeach()
