add_executable(ng-test-runner Runner.cpp)
target_link_libraries(ng-test-runner PRIVATE NgRuntime)
