//===- NgBase.td - The ng dialect and its types ---------------------------===//

#ifndef NGDIALECT_DIALECT_NGBASE_TD
#define NGDIALECT_DIALECT_NGBASE_TD

include "mlir/IR/OpBase.td"

def Ng_Dialect : Dialect {
  let name = "ng";
  let cppNamespace = "::mlir::ng";
  let summary = "nGraph's operations on builtin tensors";
  let description = [{
    Tensors are dense and row-major. Rank 0 and empty axes are valid, and dimensions or the rank may
    be unknown. Nothing broadcasts or converts implicitly, and axes are never negative.

    Elements are `i1` (boolean), `i8` to `i64` (signed), `ui8` to `ui64`, `f16`, `bf16`, `f32` or
    `f64`. Integer arithmetic wraps. An op on `f16` or `bf16` computes in `f32` and rounds once.

    Where sizes must agree and one is dynamic, they are compared when the model runs. Ops that make
    a shape take a list of constants and `index` values, such as `[2, %n]`.

    A *composite* op, one with `DecomposableOpInterface`, means what it expands to. Control flow is
    `scf.for`, `scf.while` and `scf.if`. `arith` works on scalars, and `tensor.dim`,
    `tensor.extract` and `tensor.from_elements` pass between scalars and tensors.

    These attributes describe a function's arguments and results:

    | Attribute | Meaning |
    | --- | --- |
    | `ng.name = "x"` | The name that users know it by. |
    | `ng.dims = ["batch", ""]` | A name or `""` for each axis. Sizes with one name are equal. |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kNameAttr = "ng.name";
    static constexpr ::llvm::StringLiteral kDimsAttr = "ng.dims";

  private:
    void registerAttributes();
  }];
  let hasConstantMaterializer = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Ng_Float : AnyTypeOf<[F16, BF16, F32, F64], "floating-point">;
def Ng_Integer : AnyTypeOf<[SignlessIntOfWidths<[8, 16, 32, 64]>,
                            UnsignedIntOfWidths<[8, 16, 32, 64]>], "integer">;
def Ng_Number : AnyTypeOf<[Ng_Integer, Ng_Float], "numeric">;
def Ng_Element : AnyTypeOf<[I1, Ng_Number], "boolean or numeric">;

def Ng_Tensor : TensorOf<[Ng_Element]>;
def Ng_BoolTensor : TensorOf<[I1]>;
def Ng_BitsTensor : TensorOf<[I1, Ng_Integer]>;
def Ng_IntegerTensor : TensorOf<[Ng_Integer]>;
def Ng_FloatTensor : TensorOf<[Ng_Float]>;
def Ng_NumberTensor : TensorOf<[Ng_Number]>;
def Ng_IndexTensor : TensorOf<[I32, I64]>;

// An integer attribute whose accessor is signed, like the shapes that it is compared with.
def Ng_IntAttr : TypedSignlessIntegerAttrBase<I64, "int64_t", "64-bit integer attribute"> {
  let convertFromStorage = "$_self.getInt()";
}

// A float attribute whose accessor is a plain number.
def Ng_RealAttr : FloatAttrBase<F64, "64-bit float attribute"> {
  let returnType = "double";
  let convertFromStorage = "$_self.getValueAsDouble()";
}

#endif // NGDIALECT_DIALECT_NGBASE_TD
