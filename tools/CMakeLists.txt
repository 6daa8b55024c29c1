add_subdirectory(ng-compile)
add_subdirectory(ng-run)
add_subdirectory(ng-opt)
add_subdirectory(ng-translate)
