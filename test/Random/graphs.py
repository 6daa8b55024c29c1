"""Builds valid ng graphs from a seed, as MLIR text with inputs.

Inputs are small integers, so most values are exact whatever the order of evaluation. Each value
tracks whether it is, and a bound on its size. Only exact values feed ops that would turn a rounding
error into a different answer. Some graphs also get NaN and infinities among their inputs.
"""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from program import Program, Value

type Shape = Sequence[int]
type OpBuilder = Callable[[Graph, Value], Value]

DTYPES: dict[str, Any] = {
    "f32": np.float32,
    "f64": np.float64,
    "f16": np.float16,
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "ui8": np.uint8,
    "ui16": np.uint16,
    "ui32": np.uint32,
    "ui64": np.uint64,
}
SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 16, 17, 33, 64, 70]
MAX_ELEMENTS = 40_000
SPECIAL_VALUES = [np.nan, np.inf, -np.inf, -0.0, 1]


class UnsuitableError(Exception):
    """The op that was drawn does not suit its operand."""


def require(condition: object) -> None:
    if not condition:
        raise UnsuitableError


class Graph:
    def __init__(self, seed: int, op_count: int = 14) -> None:
        self.random = random.Random(seed)
        self.data = np.random.default_rng(seed)
        self.lines: list[str] = []
        self.inputs: dict[str, tuple[str, NDArray[Any]]] = {}
        self.values: list[Value] = []
        self.used: set[str] = set()
        self.size_values: dict[int, str] = {}
        is_dynamic = self.random.random() < 0.35
        self.dynamic_sizes = set(self.random.sample([0, *SIZES], 5) if is_dynamic else [])
        self.has_special_values = self.random.random() < 0.25
        self.element = self.random.choice(["f32"] * 16 + OTHER_TYPES)

        self.values.append(self.leaf(self.draw_shape(self.random.randint(1, 4)), self.element))
        while len(self.values) <= op_count:
            try:
                self.values.append(self.random.choice(OPS)(self, self.draw_value()))
            except UnsuitableError:
                continue
        self.outputs = [
            value
            for value in self.values
            if value.name not in self.used or self.random.random() < 0.05
        ] or self.values[-1:]

    @property
    def program(self) -> Program:
        return Program(self.inputs, self.lines, self.outputs, self.values)

    def draw_shape(self, rank: int) -> Shape:
        while True:
            shape = tuple(self.random.choices([*SIZES * 8, 0], k=rank))
            if math.prod(shape) <= MAX_ELEMENTS / 4:
                return shape

    def draw_value(self) -> Value:
        return self.values[-min(len(self.values), 1 + int(self.random.expovariate(0.9)))]

    def draw_axes(self, rank: int) -> list[int]:
        """Often the last ones, which is where kernels differ most."""
        count = self.random.randint(min(1, rank), max(min(1, rank), rank - 1))
        if self.random.random() < 0.5:
            return list(range(rank - count, rank))
        return sorted(self.random.sample(range(rank), count))

    def add_input(
        self, array: NDArray[Any], element: str, sizes: Sequence[int | str]
    ) -> tuple[str, str]:
        name = f"%in{len(self.inputs)}"
        kind = f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"
        self.inputs[name] = kind, array
        return name, kind

    def leaf(
        self,
        shape: Shape,
        element: str,
        is_constant: bool | None = None,
        limit: int = 3,
        is_weights: bool = False,
    ) -> Value:
        low = 0 if element.startswith("u") else -limit
        array = np.asarray(self.data.integers(low, limit + 1, shape)).astype(DTYPES[element])
        if is_constant is None:
            is_constant = bool(self.values) and self.random.random() < 0.3
        # Whether padding times an infinite weight counts is left open, so weights stay finite.
        if self.has_special_values and element.startswith("f") and not is_weights and array.size:
            array.flat[self.data.integers(array.size)] = self.random.choice(SPECIAL_VALUES)
        if is_constant and element != "i1" and array.size:
            name = f"%constant{len(self.lines)}"
            kind = f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"
            self.lines.append(f'{name} = ng.constant dense<"0x{array.tobytes().hex()}"> : {kind}')
        else:
            sizes: list[int | str] = ["?" if size in self.dynamic_sizes else size for size in shape]
            name, kind = self.add_input(array, element, sizes)
        value = Value(f"%v{len(self.lines)}", tuple(shape), element, limit, True)
        self.lines.append(f"{value.name} = tensor.cast {name} : {kind} to {value.type}")
        return value

    def like(self, x: Value) -> Value:
        """A value with the shape and type of `x`."""
        twins = [v for v in self.values if (v.shape, v.element) == (x.shape, x.element)]
        draw = self.random.random()
        if draw < 0.45 and twins:
            return self.random.choice(twins)
        if draw < 0.6:
            return self.splat(x, self.random.choice([0, 1, 1, 2, 6]))
        if draw < 0.85 and x.rank:
            axes = self.draw_axes(x.rank)
            kept = [size for axis, size in enumerate(x.shape) if axis not in axes]
            return self.broadcast(self.leaf(kept, x.element), x.shape, axes)
        return self.leaf(x.shape, x.element)

    def splat(self, x: Value, number: float) -> Value:
        literal = f"{number:.9e}" if x.is_float else number
        scalar = Value(f"%v{len(self.lines)}", (), x.element, abs(number), number == int(number))
        self.lines.append(f"{scalar.name} = ng.constant dense<{literal}> : {scalar.type}")
        return self.broadcast(scalar, x.shape, list(range(x.rank)))

    def sizes(self, shape: Shape) -> str:
        """A list of sizes, in which the dynamic ones come from inputs of their own."""
        for size in self.dynamic_sizes.intersection(shape) - self.size_values.keys():
            name, kind = self.add_input(np.zeros(size, np.int8), "i8", ["?"])
            self.size_values[size] = f"%size{size}"
            self.lines.append(f"%axis{size} = arith.constant 0 : index")
            self.lines.append(f"%size{size} = tensor.dim {name}, %axis{size} : {kind}")
        return f"[{', '.join(self.size_values.get(size, str(size)) for size in shape)}]"

    def emit(
        self,
        op: str,
        operands: Sequence[Value],
        syntax: str,
        shape: Shape,
        element: str | None = None,
        bound: float | None = None,
        is_exact: bool = True,
    ) -> Value:
        """Adds `ng.op operands syntax : types`."""
        element = element or operands[0].element
        bound = max(x.bound for x in operands) if bound is None else bound
        is_exact = is_exact and all(x.is_exact for x in operands)
        # Rounding decides whether a sum that cancels is zero, and so if inf times it is NaN.
        if self.has_special_values and op in ("dot", "multiply"):
            require(all(x.is_exact for x in operands))
        require(math.prod(shape) <= MAX_ELEMENTS)
        require(bound <= (2000 if element == "f16" else 1e6) or "f" not in element)
        if "f" not in element:
            bound = min(bound, 2.0**64)
            if element.startswith("u"):
                bound = np.iinfo(DTYPES[element]).max
        result = Value(f"%v{len(self.lines)}", tuple(shape), element, bound, is_exact)
        types = ", ".join(x.type for x in operands)
        if len(operands) > 1 or op in SHARED_TYPE_OPS:
            types = f"({types})"
        if op == "select":
            types = f"{operands[0].type}, ({operands[1].type}, {operands[2].type})"
        names = ", ".join(x.name for x in operands)
        self.lines.append(f"{result.name} = ng.{op} {names} {syntax} : {types} -> {result.type}")
        self.used.update(x.name for x in operands)
        return result

    def broadcast(self, x: Value, shape: Shape, axes: list[int]) -> Value:
        return self.emit("broadcast", [x], f"{self.sizes(shape)} axes {axes}", shape)


OTHER_TYPES = ["f64", "f16", "i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64"]
EXACT_UNARY = ["abs", "negative", "relu"]
SMOOTH_UNARY = ["tanh", "sigmoid", "erf", "sin", "cos", "gelu", "silu"]
SHARED_TYPE_OPS = {*EXACT_UNARY, *SMOOTH_UNARY, "sign", "exp", "reverse", "softmax", "concat"}
OPS: list[OpBuilder] = []


def op(weight: int) -> Callable[[OpBuilder], OpBuilder]:
    def register(function: OpBuilder) -> OpBuilder:
        OPS.extend([function] * weight)
        return function

    return register


@op(3)
def unary(g: Graph, x: Value) -> Value:
    if x.element in ("f32", "f64") and x.bound < 100 and g.random.random() < 0.4:
        return g.emit(g.random.choice(SMOOTH_UNARY), [x], "", x.shape, is_exact=False)
    return g.emit(g.random.choice(EXACT_UNARY + ["sign"] * x.is_exact), [x], "", x.shape)


@op(6)
def binary(g: Graph, x: Value) -> Value:
    operands = g.random.sample([x, g.like(x)], 2)
    a, b = (operand.bound for operand in operands)
    bounds = {"add": a + b, "subtract": a + b, "multiply": a * b, "maximum": None, "minimum": None}
    if not x.is_float:
        bounds |= {"divide": None, "remainder": None, "floor_divide": None, "xor": 2 * (a + b)}
    name = g.random.choice(list(bounds))
    return g.emit(name, operands, "", x.shape, bound=bounds[name])


@op(1)
def select(g: Graph, x: Value) -> Value:
    y = g.like(x)
    require(x.is_exact and y.is_exact)
    name = g.random.choice(["less", "greater_eq", "equal", "not_equal"])
    condition = g.emit(name, [x, y], "", x.shape, "i1", 1)
    return g.emit("select", [condition, g.like(x), y], "", x.shape, x.element)


@op(1)
def logic(g: Graph, x: Value) -> Value:
    flags = [g.emit("convert", [y], "", x.shape, "i1", 1) for y in (x, g.like(x))]
    require(all(flag.is_exact for flag in flags))
    flag = g.emit(g.random.choice(["and", "or", "xor"]), flags, "", x.shape)
    axes = g.draw_axes(x.rank)
    shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    flag = g.emit(g.random.choice(["all", "any"]), [flag], f"axes {axes}", shape)
    return g.emit("convert", [flag], "", shape, x.element, 1)


@op(1)
def round_to_bf16(g: Graph, x: Value) -> Value:
    """NumPy has no such type, so it stays inside the graph."""
    require(x.element == "f32" and x.is_exact)
    narrow = [g.emit("convert", [y], "", x.shape, "bf16") for y in (x, g.like(x))]
    total = g.emit("add", narrow, "", x.shape, bound=2 * sum(y.bound for y in narrow))
    require(total.is_exact)
    return g.emit("convert", [total], "", x.shape, "f32")


@op(1)
def convert(g: Graph, x: Value) -> Value:
    require(x.is_exact)
    element = g.random.choice(["f32"] * 4 + OTHER_TYPES)
    # An infinity becomes the largest integer.
    bound = 2.0**64 if x.is_float and g.has_special_values and "f" not in element else None
    return g.emit("convert", [x], "", x.shape, element, bound)


@op(3)
def transpose(g: Graph, x: Value) -> Value:
    order = g.random.sample(range(x.rank), x.rank)
    return g.emit("transpose", [x], str(order), [x.shape[axis] for axis in order])


@op(3)
def reshape(g: Graph, x: Value) -> Value:
    shape = list(x.shape)
    for _ in range(g.random.randint(1, 2)):
        axis = g.random.randrange(len(shape) + 1)
        if axis + 1 < len(shape) and g.random.random() < 0.5:
            shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
        elif axis < len(shape) and shape[axis]:
            factor = g.random.choice([n for n in range(1, 65) if shape[axis] % n == 0])
            shape[axis : axis + 1] = [shape[axis] // factor, factor]
    require(len(shape) <= 5)
    return g.emit("reshape", [x], g.sizes(shape), shape)


@op(1)
def broadcast(g: Graph, x: Value) -> Value:
    require(x.rank < 4)
    axis = g.random.randint(0, x.rank)
    return g.broadcast(x, (*x.shape[:axis], g.random.choice(SIZES), *x.shape[axis:]), [axis])


def draw_slice(g: Graph, shape: Shape) -> tuple[list[int], list[int], list[int]]:
    offsets, sizes, strides = [], [], []
    for size in shape:
        is_whole = size == 0 or g.random.random() < 0.5
        offsets.append(0 if is_whole else g.random.randrange(size))
        strides.append(1 if is_whole else g.random.choice([1, 1, 2, 3]))
        most = -(-(size - offsets[-1]) // strides[-1])
        sizes.append(most if is_whole else g.random.randint(1, most))
    return offsets, sizes, strides


@op(2)
def take_slice(g: Graph, x: Value) -> Value:
    offsets, sizes, strides = draw_slice(g, x.shape)
    syntax = f"offsets {g.sizes(offsets)} sizes {g.sizes(sizes)} strides {strides}"
    return g.emit("slice", [x], syntax, sizes)


@op(1)
def replace_slice(g: Graph, x: Value) -> Value:
    offsets, sizes, strides = draw_slice(g, x.shape)
    update = g.leaf(sizes, x.element)
    if g.random.random() < 0.5:
        syntax = f"offsets {[0] * x.rank} sizes {g.sizes(sizes)} strides {[1] * x.rank}"
        update = g.emit("slice", [x], syntax, sizes)
    syntax = f"offsets {g.sizes(offsets)} strides {strides}"
    return g.emit("replace_slice", [x, update], syntax, x.shape)


@op(1)
def concat(g: Graph, x: Value) -> Value:
    require(x.rank)
    axis = g.random.randrange(x.rank)
    parts = [x, *(g.like(x) for _ in range(g.random.randint(1, 2)))]
    shape = [size * (len(parts) if a == axis else 1) for a, size in enumerate(x.shape)]
    return g.emit("concat", parts, f"axis {axis}", shape)


@op(1)
def pad(g: Graph, x: Value) -> Value:
    require(all(x.shape))
    below, above = ([g.random.choice([0, 0, 1, 2, -1]) for _ in x.shape] for _ in range(2))
    interior = [g.random.choice([0, 0, 0, 1]) for _ in x.shape]
    shape = [
        b + n + (n - 1) * i + a for n, b, a, i in zip(x.shape, below, above, interior, strict=True)
    ]
    require(min(shape, default=0) >= 0)
    syntax = f"below {below} above {above} interior {interior}"
    return g.emit("pad", [x, g.leaf((), x.element)], syntax, shape)


@op(1)
def reverse(g: Graph, x: Value) -> Value:
    return g.emit("reverse", [x], f"axes {g.draw_axes(x.rank)}", x.shape)


@op(1)
def gather(g: Graph, x: Value) -> Value:
    require(x.rank and all(x.shape))
    axis = g.random.randrange(x.rank)
    name, shape = "gather_elements", x.shape
    sizes: Shape = x.shape
    if g.random.random() < 0.6:
        name, sizes = "gather", g.draw_shape(g.random.randint(0, 1))
        shape = (*x.shape[:axis], *sizes, *x.shape[axis + 1 :])
    indices = g.leaf(sizes, g.random.choice(["i32", "i64"]), limit=x.shape[axis] + 1)
    return g.emit(name, [x, indices], f"axis {axis}", shape)


@op(4)
def reduce(g: Graph, x: Value) -> Value:
    axes = g.draw_axes(x.rank)
    count = math.prod(x.shape[axis] for axis in axes)
    name = g.random.choice(["sum", "sum", "max", "min"] if count else ["sum"])
    shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    bound = x.bound * max(count, 1) if name == "sum" else None
    result = g.emit(name, [x], f"axes {axes}", shape, bound=bound)
    if g.random.random() < 0.5:
        return result
    spread = g.broadcast(result, x.shape, axes)
    return g.emit("subtract", [x, spread], "", x.shape, bound=x.bound + spread.bound)


@op(1)
def find_extreme(g: Graph, x: Value) -> Value:
    require(x.rank and x.is_exact)
    axis = g.random.randrange(x.rank)
    shape = x.shape[:axis] + x.shape[axis + 1 :]
    name = g.random.choice(["arg_max", "arg_min"])
    return g.emit(name, [x], f"axis {axis}", shape, "i32", x.shape[axis])


@op(1)
def softmax(g: Graph, x: Value) -> Value:
    require(x.element in ("f32", "f64") and x.bound < 50)
    return g.emit("softmax", [x], f"axes {g.draw_axes(x.rank)}", x.shape, is_exact=False)


@op(4)
def dot(g: Graph, x: Value) -> Value:
    contract = min(x.rank, g.random.choice([1, 1, 1, 1, 2, 0]))
    batch = g.random.choice([0, g.random.randint(0, x.rank - contract)])
    own = g.draw_shape(g.random.choice([1, 1, 1, 0, 2]))
    split = x.rank - contract
    shape = (*x.shape[:batch], *x.shape[split:], *own)
    require(math.prod(shape) <= MAX_ELEMENTS and split + len(own) <= 5)
    order = list(range(len(shape)))
    if g.random.random() < 0.4:
        g.random.shuffle(order)
    y = g.leaf([shape[order.index(axis)] for axis in range(len(shape))], x.element)
    y = g.emit("transpose", [y], str(order), shape)
    bound = x.bound * y.bound * max(1, math.prod(x.shape[split:]))
    syntax = f"contract {contract} batch {batch}"
    return g.emit("dot", [x, y], syntax, (*x.shape[:split], *own), bound=bound)


@op(2)
def written_out_activation(g: Graph, x: Value) -> Value:
    require(x.element in ("f32", "f64") and x.bound < 20)

    def apply(name: str, *operands: Value, is_exact: bool = True) -> Value:
        return g.emit(name, operands, "", x.shape, bound=6 * x.bound + 6, is_exact=is_exact)

    def sigmoid() -> Value:
        power = apply("exp", apply("negative", x), is_exact=False)
        return apply(
            "divide", g.splat(x, 1), apply("add", *g.random.sample([g.splat(x, 1), power], 2))
        )

    def gelu() -> Value:
        curve = apply("erf", apply("divide", x, g.splat(x, math.sqrt(2))), is_exact=False)
        factors = g.random.sample([x, apply("add", curve, g.splat(x, 1)), g.splat(x, 0.5)], 3)
        return apply("multiply", apply("multiply", *factors[:2]), factors[2])

    def either_order(name: str, *operands: Value) -> Value:
        return apply(name, *g.random.sample(operands, 2))

    forms: list[Callable[[], Value]] = [
        sigmoid,
        gelu,
        lambda: either_order("multiply", x, sigmoid()),
        lambda: either_order("minimum", either_order("maximum", x, g.splat(x, 0)), g.splat(x, 6)),
        lambda: either_order(
            "maximum", x, apply("multiply", x, g.splat(x, g.random.choice([0, 0.25, 2])))
        ),
    ]
    return g.random.choice(forms)()


@op(1)
def written_out_softmax(g: Graph, x: Value) -> Value:
    require(x.element in ("f32", "f64") and x.bound < 20 and all(x.shape))

    def spread(name: str, y: Value) -> Value:
        shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
        return g.broadcast(g.emit(name, [y], f"axes {axes}", shape), x.shape, axes)

    axes = g.draw_axes(x.rank)
    shifted = g.emit("subtract", [x, spread("max", x)], "", x.shape)
    powers = g.emit("exp", [shifted], "", x.shape, is_exact=False)
    return g.emit("divide", [powers, spread("sum", powers)], "", x.shape)


@op(1)
def batch_norm(g: Graph, x: Value) -> Value:
    require(x.element in ("f32", "f64") and x.rank >= 2)
    gamma, beta, mean, root = (g.leaf(x.shape[1:2], x.element, True) for _ in range(4))
    operands = [x, gamma, beta, mean, g.emit("multiply", [root, root], "", root.shape)]
    bound = 3 * (x.bound + 3) + 3
    return g.emit("batch_norm_inference", operands, "epsilon 1.0", x.shape, None, bound, False)


@op(1)
def loop(g: Graph, x: Value) -> Value:
    """Swaps two tensors a few times, and updates one of them."""
    y = g.like(x)
    require(x.bound + y.bound < 100 and not g.dynamic_sizes)
    result = Value(
        f"%v{len(g.lines)}", x.shape, x.element, 8 * (x.bound + y.bound), x.is_exact and y.is_exact
    )
    n, kind = result.name, x.type
    g.lines += [f"{n}_{i} = arith.constant {i} : index" for i in range(4)]
    g.lines.append(
        f"{n}, {n}_unused = scf.for %i = {n}_0 to {n}_{g.random.randrange(4)} step {n}_1 "
        f"iter_args(%a = {x.name}, %b = {y.name}) -> ({kind}, {kind}) {{ "
        f"%sum = ng.add %a, %b : {kind} scf.yield %sum, %a : {kind}, {kind} }}"
    )
    g.used |= {x.name, y.name}
    return result


def draw_window(g: Graph, shape: Shape, is_convolution: bool) -> tuple[list[int], str, list[int]]:
    """The sizes of a window over `shape`, its attribute, and how many positions it takes."""
    lists: dict[str, list[int]] = {
        "strides": [],
        "dilations": [],
        "data_dilations": [],
        "pad_below": [],
        "pad_above": [],
    }
    sizes, positions = [], []
    for size in shape:
        extent, stride, dilation = (g.random.choice(c) for c in ([1, 2, 3], [1, 1, 2], [1, 1, 2]))
        holes = g.random.choice([1] * 6 + [2, 3] * is_convolution)
        below, above = g.random.choices([0, 0, 0, 1, 1, 3] + [-1] * is_convolution, k=2)
        room = (size - 1) * holes + below + above - (extent - 1) * dilation
        require(size > 0 and room >= 0)
        for entries, entry in zip(
            lists.values(), [stride, dilation, holes, below, above], strict=True
        ):
            entries.append(entry)
        sizes.append(extent)
        positions.append(room // stride + 1)
    return sizes, f"<{', '.join(f'{key} = {value}' for key, value in lists.items())}>", positions


@op(2)
def pool(g: Graph, x: Value) -> Value:
    require(x.rank)
    sizes, window, shape = draw_window(g, x.shape, is_convolution=False)
    if g.random.random() < 0.5:
        return g.emit("sum_pool", [x], f"{sizes} {window}", shape, bound=x.bound * math.prod(sizes))
    # A window of nothing but padding gives the lowest value, which would overflow later.
    maxima = g.emit("max_pool", [x], f"{sizes} {window}", shape)
    return g.emit("relu", [maxima], "", shape)


@op(6)
def convolution(g: Graph, x: Value) -> Value:
    require(x.rank >= 3 and all(x.shape))
    sizes, window, positions = draw_window(g, x.shape[2:], is_convolution=True)
    channels = x.shape[1]
    groups = g.random.choice([1, 1, channels, *(n for n in (2, 4) if channels % n == 0)])
    count = groups * g.random.choice(SIZES if groups == 1 else [1, 1, 2])
    shape = (count, channels // groups, *sizes)
    require(math.prod(shape) <= MAX_ELEMENTS)
    filters = g.leaf(shape, x.element, is_constant=g.random.random() < 0.6, is_weights=True)
    bound = x.bound * filters.bound * math.prod(shape[1:])
    syntax = f"{window} groups {groups}"
    return g.emit("convolution", [x, filters], syntax, (x.shape[0], count, *positions), bound=bound)
