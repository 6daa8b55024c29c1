# `cmake --install`: the tools, the libraries, the Python module, and what a back end outside this
# tree is built and tested with.

include(CMakePackageConfigHelpers)

# ng_find_libraries(<variable> <folder> <type>) appends those of the folder and all below it.
function(ng_find_libraries variable folder type)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(actual ${target} TYPE)
    if(actual STREQUAL type)
      list(APPEND ${variable} ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    ng_find_libraries(${variable} ${child} ${type})
  endforeach()
  return(PROPAGATE ${variable})
endfunction()

ng_find_libraries(modules lib MODULE_LIBRARY)
ng_find_libraries(components lib STATIC_LIBRARY)
list(REMOVE_ITEM components NgDriver)
set(tools ng-compile ng-opt ng-run ng-translate)

set_target_properties(NgRuntime NgCompilerLibrary ${modules} ${tools} PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${CMAKE_BUILD_RPATH}")
install(TARGETS NgCompilerLibrary ${modules} ${tools} LIBRARY DESTINATION lib)
install(TARGETS
  NgRuntime NgCompilerEntryPoints NgHeaders NgMLIRHeaders NgStaticLLVMSupport NgStaticMLIR ${components}
  EXPORT ngdialect
  LIBRARY DESTINATION lib ARCHIVE DESTINATION lib/ngdialect OBJECTS DESTINATION lib/ngdialect)
install(DIRECTORY include ${PROJECT_BINARY_DIR}/include DESTINATION . PATTERN *.d EXCLUDE)
install(DIRECTORY test/EndToEnd DESTINATION share/ngdialect PATTERN __pycache__ EXCLUDE)

if(NG_BUILD_PYTHON)
  set_target_properties(NgPython PROPERTIES INSTALL_RPATH "$ORIGIN/../..;${CMAKE_BUILD_RPATH}")
  install(TARGETS NgPython DESTINATION lib/python/ngdialect)
  install(DIRECTORY python/ngdialect DESTINATION lib/python PATTERN __pycache__ EXCLUDE)
endif()

set(destination lib/cmake/ngdialect)
write_basic_package_version_file(ngdialectConfigVersion.cmake COMPATIBILITY ExactVersion)
install(EXPORT ngdialect NAMESPACE ngdialect:: FILE ngdialectTargets.cmake DESTINATION ${destination})
install(FILES
  cmake/ngdialectConfig.cmake lib/Compiler/Exports.map ${PROJECT_BINARY_DIR}/ngdialectConfigVersion.cmake
  DESTINATION ${destination})
