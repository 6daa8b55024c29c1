add_subdirectory(ng-run)
