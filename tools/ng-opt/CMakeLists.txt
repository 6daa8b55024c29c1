add_executable(ng-opt Main.cpp)
target_link_libraries(ng-opt PRIVATE NgCompilerLibrary)
