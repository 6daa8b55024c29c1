"""Small models for each way in which cuBLASLt and cuDNN are called."""

import re
import subprocess
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from artifact import read_artifact

FLOATS = ["f32", "f64", "f16", "bf16"]
# Wherever a dynamic model has this size, it is left open.
N = 5


@dataclass
class Tensor:
    name: str
    shape: tuple[int, ...]


class Model:
    """A function on `element`. NumPy has no bf16, so its inputs and results are f64."""

    def __init__(self, element, dynamic=False):
        self.element, self.dynamic = element, dynamic
        self.inputs, self.lines, self.results = [], [], []

    def get_type(self, shape, element=None):
        sizes = "".join("?x" if self.dynamic and size == N else f"{size}x" for size in shape)
        return f"tensor<{sizes}{element or self.element}>"

    def spell(self, shape):
        return f"[{', '.join('%n' if self.dynamic and x == N else str(x) for x in shape)}]"

    def add(self, text, *shapes):
        results = [Tensor(f"%v{len(self.lines)}_{i}", shape) for i, shape in enumerate(shapes)]
        self.lines.append(f"{', '.join(result.name for result in results)} = {text}")
        return results

    def convert(self, x, source, target):
        types = (self.get_type(x.shape, element) for element in (source, target))
        return self.add(f"ng.convert {x.name} : {' -> '.join(types)}", x.shape)[0]

    def input(self, *shape):
        self.inputs.append(x := Tensor(f"%x{len(self.inputs)}", shape))
        if self.dynamic and N in shape and not any(line.startswith("%n") for line in self.lines):
            self.lines.append(f"%axis = arith.constant {shape.index(N)} : index")
            self.lines.append(f"%n = tensor.dim {x.name}, %axis : {self.get_type(shape, 'f64')}")
        return self.convert(x, "f64", self.element)

    def constant(self, *shape):
        data = np.random.default_rng(len(self.lines)).uniform(-1, 1, shape).tobytes().hex()
        (x,) = self.add(f'ng.constant dense<"0x{data}"> : {self.get_type(shape, "f64")}', shape)
        return self.convert(x, "f64", self.element)

    def call(self, syntax, operands, *shapes):
        """Adds an op that is written with `(operands) -> (results)`, and returns its results."""
        sources = ", ".join(self.get_type(x.shape) for x in operands)
        targets = ", ".join(map(self.get_type, shapes))
        targets = f"({targets})" if len(shapes) > 1 else targets
        text = syntax.format(", ".join(x.name for x in operands))
        return self.add(f"ng.{text} : ({sources}) -> {targets}", *shapes)

    def move(self, syntax, x, shape):
        types = f"{self.get_type(x.shape)} -> {self.get_type(shape)}"
        return self.add(f"ng.{syntax.format(x.name)} : {types}", shape)[0]

    def transpose(self, x, *order):
        return self.move(f"transpose {{}} {list(order)}", x, tuple(x.shape[i] for i in order))

    def elementwise(self, name, *operands):
        names, shape = ", ".join(x.name for x in operands), operands[0].shape
        return self.add(f"ng.{name} {names} : {self.get_type(shape)}", shape)[0]

    def finish(self, x, epilogue, channel_axis):
        """Adds the named ops, and makes that the result."""
        for name in epilogue.split():
            if name == "bias":
                axes = [axis for axis in range(len(x.shape)) if axis != channel_axis]
                syntax = f"broadcast {{}} {self.spell(x.shape)} axes {axes}"
                bias = self.move(syntax, self.input(x.shape[channel_axis]), x.shape)
                x = self.elementwise("add", x, bias)
            elif name == "residual":
                x = self.elementwise("add", self.input(*x.shape), x)
            else:
                x = self.elementwise(name, x)
        self.output(x)

    def output(self, *tensors):
        self.results += [self.convert(x, self.element, "f64") for x in tensors]

    def get_text(self):
        arguments = ", ".join(f"{x.name}: {self.get_type(x.shape, 'f64')}" for x in self.inputs)
        types = ", ".join(self.get_type(x.shape, "f64") for x in self.results)
        end = f"return {', '.join(x.name for x in self.results)} : {types}"
        return "\n".join([f"func.func @main({arguments}) -> ({types}) {{", *self.lines, end, "}"])

    def make_inputs(self, size=N):
        """`size` takes the place of N."""
        random = np.random.default_rng(size)
        shapes = ([size if x == N else x for x in tensor.shape] for tensor in self.inputs)
        return [random.uniform(-1, 1, shape) for shape in shapes]


@dataclass
class Case:
    build: object
    # The library's steps, as a profile names their ops.
    steps: list[str]
    elements: list[str]
    # The sizes that a dynamic model is run at. It has none if it must be static.
    sizes: tuple[int, ...]


CASES = {}


def add_case(name, steps, build, elements=FLOATS, sizes=(N, 1, 0, 9)):
    CASES[name.replace(" ", "-")] = Case(build, steps, elements, sizes)


def name_step(anchor, epilogue):
    return ", ".join(dict.fromkeys([anchor, *re.sub("bias|residual", "add", epilogue).split()]))


def add_product(name, lhs, rhs, result, epilogue="", attributes="", orders=(None, None)):
    def build(model):
        operands = [model.input(*shape) for shape in (lhs, rhs)]
        for position, order in enumerate(orders):
            if order:
                operands[position] = model.transpose(operands[position], *order)
        (y,) = model.call(f"dot {{}} {attributes}", operands, result)
        model.finish(y, epilogue, len(result) - 1)

    add_case(name, [name_step("transpose, dot" if any(orders) else "dot", epilogue)], build)


add_product("product", (N, 37), (37, 23), (N, 23))
add_product("product bias", (N, 64), (64, 48), (N, 48), "bias")
add_product("product residual", (N, 37), (37, 23), (N, 23), "residual")
add_product("product relu", (N, 40, 128), (128, 64), (N, 40, 64), "bias residual relu")
add_product("product odd relu", (N, 37), (37, 23), (N, 23), "residual bias relu")
add_product("product open depth", (9, N), (N, 16), (9, 16), "bias relu")
add_product("product deep", (8, N, 800), (N, 800, 8), (8, 8), "bias", "contract 2")
add_product("product of a vector", (33,), (33, N), (N,), "bias relu")
add_product("product with a vector", (N, 33), (33,), (N,))
add_product("product transposed", (37, N), (23, 37), (N, 23), "bias", orders=([1, 0], [1, 0]))
add_product("product batched", (N, 7, 24), (N, 24, 16), (N, 7, 16), "bias relu", "batch 1")
add_product(
    "product of heads", (7, N, 8), (9, N, 8), (N, 7, 9), "", "batch 1", ([1, 0, 2], [1, 2, 0])
)


def spell_window(rank, stride=1, pad=0, dilation=1, groups=1):
    lists = {"strides": stride, "dilations": dilation, "pad_below": pad, "pad_above": pad}
    window = ", ".join(f"{name} = {[value] * (rank - 2)}" for name, value in lists.items())
    return f"<{window}>" + (f" groups {groups}" if groups > 1 else "")


def add_convolution(name, image, filters, result, epilogue="", **window):
    def build(model):
        operands = [model.input(*image), model.constant(*filters)]
        syntax = f"convolution {{}} {spell_window(len(image), **window)}"
        model.finish(model.call(syntax, operands, result)[0], epilogue, 1)

    add_case(name, [name_step("transpose, convolution", epilogue)], build)


def add_gradients(name, image, filters, result, **window):
    def build(model):
        x, w, delta = (model.input(*shape) for shape in (image, filters, result))
        moves = spell_window(len(image), **window)
        syntax = f"convolution_backprop_data {{}} {model.spell(image)} {moves}"
        model.output(*model.call(syntax, [w, delta], image))
        if "groups" not in window:
            syntax = f"convolution_backprop_filters {{}} {list(filters)} {moves}"
            model.output(*model.call(syntax, [x, delta], filters))

    kinds = ["data"] if "groups" in window else ["data", "filters"]
    add_case(name, [f"transpose, convolution_backprop_{kind}" for kind in kinds], build)


IMAGE = (N, 32, 8, 6)
add_convolution("convolution", (N, 3, 17, 13), (7, 3, 3, 3), (N, 7, 9, 7), stride=2, pad=1)
add_convolution("convolution bias", IMAGE, (16, 32, 1, 1), (N, 16, 8, 6), "bias")
add_convolution("convolution residual", IMAGE, (32, 32, 3, 3), IMAGE, "residual", pad=1)
add_convolution("convolution relu", IMAGE, (32, 32, 3, 3), IMAGE, "bias relu", pad=1)
add_convolution("convolution block", IMAGE, (32, 32, 3, 3), IMAGE, "bias residual relu", pad=1)
add_convolution("convolution grouped", IMAGE, (32, 8, 3, 3), IMAGE, "bias relu", pad=1, groups=4)
add_convolution("convolution depthwise", IMAGE, (32, 1, 3, 3), IMAGE, "bias", pad=1, groups=32)
add_convolution("convolution 1d", (N, 6, 30), (9, 6, 3), (N, 9, 26), "bias relu", dilation=2)
add_convolution("convolution 3d", (N, 8, 4, 6, 9), (8, 8, 2, 3, 3), (N, 8, 3, 4, 7), "bias")
add_gradients("gradients", IMAGE, (16, 32, 3, 3), (N, 16, 4, 3), stride=2, pad=1)
add_gradients("gradients 1d", (N, 3, 20), (7, 3, 4), (N, 7, 14), dilation=2)
add_gradients("gradients grouped", IMAGE, (32, 8, 3, 3), IMAGE, pad=1, groups=4)


def add_batch_norm(name, shape):
    def build(model):
        channels = (shape[1],)
        x, gamma, beta = (model.input(*each) for each in (shape, channels, channels))
        syntax = "batch_norm_training {} epsilon 0.001"
        y, mean, variance = model.call(syntax, [x, gamma, beta], shape, channels, channels)
        model.output(y, mean, variance)
        operands = [model.input(*shape), gamma, beta, mean, variance]
        model.output(*model.call("batch_norm_inference {} epsilon 0.01", operands, shape))
        operands = [x, gamma, beta, mean, variance, model.input(*shape)]
        syntax = "batch_norm_training_backprop {} epsilon 0.001"
        model.output(*model.call(syntax, operands, shape, channels, channels))

    steps = ["batch_norm_training", "batch_norm_inference", "batch_norm_training_backprop"]
    add_case(name, steps, build, ["f32", "f64"], sizes=())


add_batch_norm("batch norm", (N, 6, 7, 9))
add_batch_norm("batch norm of rows", (40, 19))


def add_lstm(name, steps, batch, widths, attributes=""):
    def build(model):
        operands, states = [model.input(steps, batch, widths[0])], []
        for depth, width in pairwise(widths):
            states += [(batch, width)] * 2
            operands += [model.input(batch, width), model.input(batch, width)]
            operands += [model.constant(depth, 4 * width), model.input(width, 4 * width)]
            operands.append(model.input(4 * width))
        sequence = (steps, batch, widths[-1])
        model.output(*model.call(f"lstm {{}} {attributes}", operands, sequence, *states))

    add_case(name, ["transpose, lstm"] * (len(widths) - 1), build, ["f32", "f64", "f16"])


add_lstm("lstm", N, 3, [7, 9])
add_lstm("lstm stack reversed", 6, N, [8, 16, 12], "reverse")


def add_attention(name, query, key, attributes=""):
    def build(model):
        operands = [model.input(*shape) for shape in (query, key, key)]
        model.output(*model.call(f"attention {{}} scale 0.25 {attributes}", operands, query))

    add_case(name, ["attention"], build, ["f16", "bf16"], sizes=(N, 0))


add_attention("attention", (N, 3, 37, 64), (N, 3, 70, 64))
add_attention("attention heads inner", (2, N, 4, 32), (2, 19, 4, 32), "heads_inner")


def build_unaligned(model):
    """The second product reads a view that starts at an odd element."""
    (whole,) = model.call("dot {}", [model.input(7, 9), model.input(9, 11)], (7, 11))
    part = model.move("slice {} offsets [1, 0] sizes [3, 11] strides [1, 1]", whole, (3, 11))
    (tail,) = model.call("dot {}", [part, model.input(11, 11)], (3, 11))
    model.output(model.call("concat {} axis 0", [whole, tail], (10, 11))[0])


add_case("unaligned views", ["dot", "dot"], build_unaligned, sizes=())


def list_variants(brief=False):
    """Each case with a dynamic size, and then static with each of its types, or just the last."""
    dynamic = [(name, case.elements[0], True) for name, case in CASES.items() if case.sizes]
    first = -1 if brief else 0
    return dynamic + [
        (name, x, False) for name, case in CASES.items() for x in case.elements[first:]
    ]


def compile_for_libraries(model, steps, folder, *flags):
    """Returns the path of an artifact whose library steps are known to be `steps`."""
    source, artifact = folder / "model.mlir", folder / "model.ngx"
    source.write_text(model.get_text())
    flags = ["--backend=cuda", "--gpu-kernels=libraries", *flags]
    subprocess.run(["ng-compile", source, "-o", artifact, *flags], check=True)
    found = read_artifact(artifact).metadata["steps"]
    kinds = [step["kind"] for step in found if step.get("library") in ("cublas", "cudnn")]
    assert kinds == steps
    return artifact
