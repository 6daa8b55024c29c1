find_package(GTest REQUIRED CONFIG)

# Hand-written code stands in for the compiler's, so these tests need no compiler.
function(ng_add_test_program name source)
  add_library(${name} MODULE Programs/${source})
  target_link_libraries(${name} PRIVATE NgHeaders)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
ng_add_test_program(mirror Mirror.cpp BIAS=0)
ng_add_test_program(mirror-biased Mirror.cpp BIAS=100)
ng_add_test_program(top-k TopK.cpp)

add_library(ngdialect-test-echo MODULE Programs/EchoEngine.cpp)
target_link_libraries(ngdialect-test-echo PRIVATE NgHeaders)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(NgRuntimeTests
  ArtifactCacheTest.cpp
  ContextTest.cpp
  LoadTest.cpp
  NpyTest.cpp
  TopKTest.cpp
  # Last, since it brings in the names of LLVM.
  TestSupport.cpp)
target_link_libraries(NgRuntimeTests PRIVATE NgDriver GTest::gmock_main)
target_compile_definitions(NgRuntimeTests PRIVATE
  NG_PROGRAM_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
# Optimizing the assertions would double the time to build them.
target_compile_options(NgRuntimeTests PRIVATE -O0)
add_dependencies(NgRuntimeTests mirror mirror-biased top-k ngdialect-test-echo)
add_test(NAME runtime COMMAND NgRuntimeTests)

add_executable(NgThreadPoolTests LauncherTest.cpp ThreadPoolTest.cpp)
target_include_directories(NgThreadPoolTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime)
target_link_libraries(NgThreadPoolTests PRIVATE NgRuntimeObjects GTest::gtest_main)
add_test(NAME thread-pool COMMAND NgThreadPoolTests)

add_executable(NgLibraryLayoutTests LibraryLayoutTest.cpp ${PROJECT_SOURCE_DIR}/lib/Runtime/StepOperand.cpp)
target_include_directories(NgLibraryLayoutTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime)
target_link_libraries(NgLibraryLayoutTests
  PRIVATE NgHeaders nlohmann_json::nlohmann_json GTest::gtest_main)
target_compile_options(NgLibraryLayoutTests PRIVATE -O0)
add_test(NAME library-layouts COMMAND NgLibraryLayoutTests)

# A broken pool hangs rather than fails.
set_tests_properties(runtime thread-pool PROPERTIES TIMEOUT 120)
