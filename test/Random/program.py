"""A random graph as text, and how to shrink one that fails."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import ngdialect as ng
from numpy.typing import NDArray


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str
    bound: float
    is_exact: bool

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_float(self) -> bool:
        return self.element.startswith("f")

    @property
    def type(self) -> str:
        # The compiler works out which sizes are static.
        return f"tensor<{'?x' * self.rank}{self.element}>"


@dataclass(frozen=True)
class Program:
    # The type and the array of each argument, by its name.
    inputs: dict[str, tuple[str, NDArray[Any]]]
    # One op each, in order.
    lines: list[str]
    outputs: list[Value]
    # Those that may be made outputs or inputs, in order.
    values: list[Value]

    @property
    def text(self) -> str:
        arguments = ", ".join(f"{name}: {kind}" for name, (kind, _) in self.inputs.items())
        types = ", ".join(value.type for value in self.outputs)
        names = ", ".join(value.name for value in self.outputs)
        body = "\n  ".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n  {body}\n}}\n"

    @property
    def arrays(self) -> list[NDArray[Any]]:
        return [array for _, array in self.inputs.values()]

    def with_outputs(self, outputs: list[Value]) -> "Program":
        """The program that computes only `outputs`."""
        needed = {value.name for value in outputs}
        lines: list[str] = []
        for line in reversed(self.lines):
            name, *operands = re.findall(r"%\w+", line)
            if name in needed:
                needed.update(operands)
                lines.insert(0, line)
        inputs = {name: entry for name, entry in self.inputs.items() if name in needed}
        return Program(inputs, lines, outputs, [v for v in self.values if v.name in needed])

    def with_pins(self, backends: list[str], seed: int) -> "Program":
        """The program with each `ng` op pinned to one of `backends` at random."""
        random = Random(seed)

        def pin(line: str) -> str:
            if not re.match(r"[^=]*= ng\.(?!constant)", line):
                return line
            op, types = line.rsplit(" : ", 1)
            return f'{op} {{ng.backend = "{random.choice(backends)}"}} : {types}'

        return replace(self, lines=[pin(line) for line in self.lines])

    def with_input(self, value: Value) -> "Program":
        """The program that takes `value` as an input instead of computing it."""
        source = self.with_outputs([value])
        (array,) = ng.compile(source.text.encode(), "interpreter")(*source.arrays)
        name = f"%given{value.name[1:]}"
        kind = f"tensor<{''.join(f'{size}x' for size in array.shape)}{value.element}>"
        cast = f"{value.name} = tensor.cast {name} : {kind} to {value.type}"
        lines = [cast if re.match(rf"{value.name}\b", line) else line for line in self.lines]
        inputs = self.inputs | {name: (kind, array)}
        return replace(self, inputs=inputs, lines=lines).with_outputs(self.outputs)

    def list_variants(self) -> Iterator["Program"]:
        for value in self.values:
            yield self.with_outputs([value])
        for position in range(len(self.outputs) if len(self.outputs) > 1 else 0):
            yield self.with_outputs(self.outputs[:position] + self.outputs[position + 1 :])
        for value in reversed(self.values):
            yield self.with_input(value)

    def shrink(self, fails: Callable[["Program"], object]) -> "Program":
        """A program that still `fails`, and from which no one step removes more."""

        def size(program: Program) -> int:
            return len(program.lines) + len(program.outputs)

        for variant in self.list_variants():
            if size(variant) < size(self) and fails(variant):
                return variant.shrink(fails)
        return self
