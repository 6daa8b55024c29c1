add_subdirectory(NGraph)
add_subdirectory(ONNX)

ng_add_component(NgFormats
  Formats.cpp
  LINK NgNGraph NgONNX)
