find_package(ONNX REQUIRED CONFIG)

ng_add_component(NgONNX
  Broadcasting.cpp
  ControlFlow.cpp
  ControlFlowOps.cpp
  ElementwiseOps.cpp
  GraphImporter.cpp
  IndexingOps.cpp
  KnownValues.cpp
  Node.cpp
  NormalizationOps.cpp
  OpEmitter.cpp
  OpTable.cpp
  ProductOps.cpp
  ReadONNX.cpp
  RecurrentOps.cpp
  ReductionOps.cpp
  ResizeOps.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SizeAlgebra.cpp
  SourceOps.cpp
  Tensors.cpp
  WindowOps.cpp
  LINK NgDialect NgInterpreter)
target_link_libraries(NgONNX PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
