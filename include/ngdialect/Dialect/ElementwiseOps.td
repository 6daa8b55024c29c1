//===- ElementwiseOps.td - Ops that work element by element ---------------===//

#ifndef NGDIALECT_DIALECT_ELEMENTWISEOPS_TD
#define NGDIALECT_DIALECT_ELEMENTWISEOPS_TD

include "ngdialect/Dialect/NgOpBase.td"

class Ng_ElementwiseOp<string mnemonic, string meaning, list<Trait> traits,
                       code rules = "inferElementwise(op.getOperands(), rules)">
    : Ng_PureOp<mnemonic, traits # [Ng_Elementwise], rules> {
  let summary = meaning;
}

// Prints one type when all are the same.
class Ng_UnaryOp<string mnemonic, string meaning, Type type = Ng_NumberTensor,
                 list<Trait> traits = []> : Ng_ElementwiseOp<mnemonic, meaning, traits> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = "$input attr-dict `:` custom<SharedType>(type($input), type($result))";
}

class Ng_RealFunctionOp<string mnemonic, string meaning> : Ng_UnaryOp<mnemonic, meaning> {
  let description = "An integer is converted to `f64`, and the result back.";
}

class Ng_BinaryOp<string mnemonic, string meaning, Type type = Ng_NumberTensor,
                  list<Trait> traits = []> : Ng_ElementwiseOp<mnemonic, meaning, traits> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat =
      "$lhs `,` $rhs attr-dict `:` custom<SharedType>(type($lhs), type($rhs), type($result))";
}

class Ng_ComparisonOp<string mnemonic, string meaning, list<Trait> traits = []>
    : Ng_ElementwiseOp<mnemonic, meaning, traits, "inferComparison(op.getOperands(), rules)"> {
  let description = "NaN is unordered, and differs from itself. False is less than true.";
  let arguments = (ins Ng_Tensor:$lhs, Ng_Tensor:$rhs);
  let results = (outs Ng_BoolTensor:$result);
  let assemblyFormat = "$lhs `,` $rhs" # functionTypes;
}

def Ng_AbsOp : Ng_UnaryOp<"abs", "The absolute value">;
def Ng_NegativeOp : Ng_UnaryOp<"negative", "The negation, which wraps for unsigned types">;
def Ng_SignOp : Ng_UnaryOp<"sign", "-1, 0 or 1, and 0 for NaN">;
def Ng_FloorOp : Ng_UnaryOp<"floor", "Rounds down">;
def Ng_CeilingOp : Ng_UnaryOp<"ceiling", "Rounds up">;
def Ng_RoundOp : Ng_UnaryOp<"round", "Rounds to the nearest integer, and ties to even">;
def Ng_ReluOp : Ng_UnaryOp<"relu", "x if x > 0, else 0, so that NaN gives 0">;
def Ng_NotOp : Ng_UnaryOp<"not", "1 where x is 0, else 0, in the type of x", Ng_Tensor>;

def Ng_SqrtOp : Ng_RealFunctionOp<"sqrt", "The square root">;
def Ng_ExpOp : Ng_RealFunctionOp<"exp", "The exponential function">;
def Ng_LogOp : Ng_RealFunctionOp<"log", "The natural logarithm">;
def Ng_SinOp : Ng_RealFunctionOp<"sin", "The sine of an angle in radians">;
def Ng_CosOp : Ng_RealFunctionOp<"cos", "The cosine of an angle in radians">;
def Ng_TanOp : Ng_RealFunctionOp<"tan", "The tangent of an angle in radians">;
def Ng_AsinOp : Ng_RealFunctionOp<"asin", "The inverse sine">;
def Ng_AcosOp : Ng_RealFunctionOp<"acos", "The inverse cosine">;
def Ng_AtanOp : Ng_RealFunctionOp<"atan", "The inverse tangent">;
def Ng_SinhOp : Ng_RealFunctionOp<"sinh", "The hyperbolic sine">;
def Ng_CoshOp : Ng_RealFunctionOp<"cosh", "The hyperbolic cosine">;
def Ng_TanhOp : Ng_RealFunctionOp<"tanh", "The hyperbolic tangent">;
def Ng_ErfOp : Ng_RealFunctionOp<"erf", "The error function">;
def Ng_SigmoidOp : Ng_RealFunctionOp<"sigmoid", "1 / (1 + exp(-x))">;

def Ng_AddOp : Ng_BinaryOp<"add", "The sum", Ng_NumberTensor, [Commutative]>;
def Ng_SubtractOp : Ng_BinaryOp<"subtract", "The difference">;
def Ng_MultiplyOp : Ng_BinaryOp<"multiply", "The product", Ng_NumberTensor, [Commutative]>;
def Ng_DivideOp : Ng_BinaryOp<"divide", "The quotient"> {
  let description = [{
    Integer division rounds toward zero. It gives 0 for a zero divisor, and wraps on overflow.
  }];
}
def Ng_RemainderOp : Ng_BinaryOp<"remainder", "The remainder, with the sign of `lhs`"> {
  let description = "C's `fmod` or `%`. It gives 0 for an integer divisor of zero.";
}
def Ng_PowerOp : Ng_BinaryOp<"power", "C's `pow`"> {
  let description = "Integers are converted to `f64`, and the result back.";
}
def Ng_MaximumOp : Ng_BinaryOp<"maximum", "`lhs` if it is greater, else `rhs`, as for a NaN">;
def Ng_MinimumOp : Ng_BinaryOp<"minimum", "`lhs` if it is less, else `rhs`, as for a NaN">;
def Ng_AndOp : Ng_BinaryOp<"and", "Logical or bitwise and", Ng_BitsTensor, [Commutative]>;
def Ng_OrOp : Ng_BinaryOp<"or", "Logical or bitwise or", Ng_BitsTensor, [Commutative]>;
def Ng_XorOp : Ng_BinaryOp<"xor", "Logical or bitwise exclusive or", Ng_BitsTensor, [Commutative]>;

def Ng_EqualOp : Ng_ComparisonOp<"equal", "lhs == rhs", [Commutative]>;
def Ng_NotEqualOp : Ng_ComparisonOp<"not_equal", "lhs != rhs", [Commutative]>;
def Ng_LessOp : Ng_ComparisonOp<"less", "lhs < rhs">;
def Ng_LessEqOp : Ng_ComparisonOp<"less_eq", "lhs <= rhs">;
def Ng_GreaterOp : Ng_ComparisonOp<"greater", "lhs > rhs">;
def Ng_GreaterEqOp : Ng_ComparisonOp<"greater_eq", "lhs >= rhs">;

def Ng_SelectOp : Ng_ElementwiseOp<"select", "`on_true` where `condition` holds, else `on_false`",
                                   [], ""> {
  let arguments = (ins Ng_BoolTensor:$condition, Ng_Tensor:$on_true, Ng_Tensor:$on_false);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat = [{
    $condition `,` $on_true `,` $on_false attr-dict `:` type($condition) `,`
    custom<SharedType>(type($on_true), type($on_false), type($result))
  }];
}

def Ng_ConvertOp : Ng_ElementwiseOp<"convert", "Changes the element type", [], ""> {
  let description = [{
    A float becomes an integer by rounding toward zero and saturating, with 0 for NaN. An integer
    narrows by wrapping. Anything but zero is true, NaN included. A value passes through `f32` on its
    way to `f16` or `bf16`.
  }];
  let arguments = (ins Ng_Tensor:$input, TypeAttr:$element_type);
  let results = (outs Ng_Tensor:$result);
  let assemblyFormat =
      "$input attr-dict `:` type($input) `->` custom<TypeOfElements>(type($result), $element_type)";
  let hasFolder = 1;
}

def Ng_BitcastOp : Ng_ElementwiseOp<"bitcast", "Reads the same bits as another type", [], ""> {
  let description = "The two element types have the same width.";
  let arguments = (ins Ng_NumberTensor:$input, TypeAttr:$element_type);
  let results = (outs Ng_NumberTensor:$result);
  let assemblyFormat =
      "$input attr-dict `:` type($input) `->` custom<TypeOfElements>(type($result), $element_type)";
}

//===----------------------------------------------------------------------===//
// Composites
//===----------------------------------------------------------------------===//

def Ng_StopGradientOp : Ng_UnaryOp<"stop_gradient", "The identity, which passes no gradient",
                                   Ng_NumberTensor, [Ng_Composite]>;
def Ng_SiluOp : Ng_UnaryOp<"silu", "x * sigmoid(x)", Ng_FloatTensor, [Ng_Composite]>;
def Ng_HardSwishOp : Ng_UnaryOp<"hard_swish", "x * clamp(x / 6 + 1 / 2, 0, 1)", Ng_FloatTensor,
                                [Ng_Composite]>;

def Ng_GeluOp : Ng_UnaryOp<"gelu", "x / 2 * (1 + erf(x / sqrt(2)))", Ng_FloatTensor,
                           [Ng_Composite]> {
  let description = [{
    With `approximate`, `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))` stands for the error function.
  }];
  let arguments = (ins Ng_FloatTensor:$input, UnitAttr:$approximate);
  let assemblyFormat = [{
    $input (`approximate` $approximate^)? attr-dict `:`
    custom<SharedType>(type($input), type($result))
  }];
}

def Ng_ClampOp : Ng_UnaryOp<"clamp", "minimum(maximum(x, low), high)", Ng_FloatTensor,
                            [Ng_Composite]> {
  let arguments = (ins Ng_FloatTensor:$input, Ng_RealAttr:$low, Ng_RealAttr:$high);
  let assemblyFormat = [{
    $input `[` $low `,` $high `]` attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
}

def Ng_LeakyReluOp : Ng_UnaryOp<"leaky_relu", "x if x > 0, else alpha * x", Ng_FloatTensor,
                                [Ng_Composite]> {
  let arguments = (ins Ng_FloatTensor:$input, Ng_RealAttr:$alpha);
  let assemblyFormat =
      "$input `alpha` $alpha attr-dict `:` custom<SharedType>(type($input), type($result))";
}

def Ng_FloorDivideOp : Ng_BinaryOp<"floor_divide", "The quotient, rounded down", Ng_IntegerTensor,
                                   [Ng_Composite]>;
def Ng_ReluBackpropOp : Ng_BinaryOp<"relu_backprop", "`rhs` where `lhs` > 0, else 0",
                                    Ng_NumberTensor, [Ng_Composite]>;
def Ng_SigmoidBackpropOp : Ng_BinaryOp<"sigmoid_backprop",
                                       "`rhs` times the derivative of the sigmoid at `lhs`",
                                       Ng_NumberTensor, [Ng_Composite]>;

#endif // NGDIALECT_DIALECT_ELEMENTWISEOPS_TD
