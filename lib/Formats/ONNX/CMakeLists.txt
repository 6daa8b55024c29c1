find_package(ONNX REQUIRED CONFIG)

ng_add_component(NgONNX
  ActivationOps.cpp
  Broadcasting.cpp
  ControlFlow.cpp
  ControlFlowOps.cpp
  Einsum.cpp
  ElementwiseOps.cpp
  Functions.cpp
  FusedAttentionOps.cpp
  FusedOps.cpp
  GraphImporter.cpp
  IndexingOps.cpp
  Interpolation.cpp
  KnownValues.cpp
  Node.cpp
  NormalizationOps.cpp
  OpEmitter.cpp
  OpTable.cpp
  PadOps.cpp
  PatchOps.cpp
  ProductOps.cpp
  QuantizationOps.cpp
  RandomOps.cpp
  ReadONNX.cpp
  RecurrentOps.cpp
  ReductionOps.cpp
  ResizeOps.cpp
  SamplingOps.cpp
  ScatterOps.cpp
  SelectionOps.cpp
  SequenceOps.cpp
  ShapeOps.cpp
  SignalOps.cpp
  SizeAlgebra.cpp
  SourceOps.cpp
  Tensors.cpp
  WindowOps.cpp
  LINK NgDialect NgInterpreter)
target_link_libraries(NgONNX PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
