add_subdirectory(NGraph)

ng_add_component(NgFormats
  Formats.cpp
  LINK NgNGraph)
