add_executable(ng-run
  Compare.cpp
  Elements.cpp
  Inputs.cpp
  Main.cpp
  Outputs.cpp
  Timing.cpp)
target_link_libraries(ng-run PRIVATE NgDriver)
