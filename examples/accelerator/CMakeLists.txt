# A back end outside ngdialect's tree. docs/backends.md says how to build and use it.
cmake_minimum_required(VERSION 4.4)
project(sim LANGUAGES C CXX)

find_package(ngdialect REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)

ngdialect_add_backend(sim COMPILER Backend.cpp DEVICE Device.cpp)
target_link_libraries(sim-device PRIVATE nlohmann_json::nlohmann_json)
