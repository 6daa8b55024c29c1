ng_add_component(NgNGraph
  Cpio.cpp
  Fields.cpp
  Legalize.cpp
  Literals.cpp
  Node.cpp
  ReadElementwise.cpp
  ReadLater.cpp
  ReadMovement.cpp
  ReadReductions.cpp
  ReadStructure.cpp
  ReadWindows.cpp
  Reader.cpp
  WriteOps.cpp
  Writer.cpp
  LINK NgDialect NgInterpreter)
target_link_libraries(NgNGraph PRIVATE nlohmann_json::nlohmann_json)
