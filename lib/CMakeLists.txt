add_subdirectory(Dialect)
add_subdirectory(Interpreter)
add_subdirectory(Runtime)
add_subdirectory(Driver)
