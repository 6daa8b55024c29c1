add_executable(ng-translate Main.cpp)
target_link_libraries(ng-translate PRIVATE NgDriver)
add_dependencies(ng-translate NgCompilerLibrary)
