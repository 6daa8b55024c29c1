add_executable(ng-compile Main.cpp)
target_link_libraries(ng-compile PRIVATE NgDriver)
