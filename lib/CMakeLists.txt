add_subdirectory(Runtime)
add_subdirectory(Driver)
