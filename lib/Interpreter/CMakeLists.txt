ng_add_component(NgInterpreter
  AccumulationKernels.cpp
  ElementwiseKernels.cpp
  Interpreter.cpp
  MovementKernels.cpp
  Numbers.cpp
  Primitive.cpp
  ReductionKernels.cpp
  Scalars.cpp
  Tensor.cpp
  Views.cpp
  WindowKernels.cpp
  LINK NgDialect)
