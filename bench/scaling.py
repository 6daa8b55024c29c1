"""Times `ng-opt --ng-optimize` on ever deeper graphs, whose time should grow as their size does.

Run it as `./dev exec python bench/scaling.py`. The stack is kept small, so a pass that recursed to
the graph's depth would crash.
"""

import resource
import subprocess
import tempfile
from pathlib import Path

STACK_BYTES = 512 << 10
OP_COUNTS = [10_000, 100_000, 300_000]

# Something for each family of patterns. In a block, # is its number and @ that of the one before.
HEADER = """!m = tensor<{n}x8xf32>
!t = tensor<8x{n}xf32>
func.func @main(%y_0: !m, %w: tensor<8x8xf32>, %b: tensor<8xf32>) -> !m {{
  %c0 = arith.constant 0 : index
  %one = ng.constant dense<1.0> : tensor<f32>
  %n = tensor.dim %y_0, %c0 : !m
"""
BLOCK = """
  %product_# = ng.dot %y_@, %w : (!m, tensor<8x8xf32>) -> !m
  %bias_# = ng.broadcast %b [%n, 8] axes [0] : tensor<8xf32> -> !m
  %sum_# = ng.add %product_#, %bias_# : !m
  %flipped_# = ng.transpose %sum_# [1, 0] : !m -> !t
  %ones_# = ng.broadcast %one [8, %n] axes [0, 1] : tensor<f32> -> !t
  %same_# = ng.multiply %flipped_#, %ones_# : !t
  %gate_# = ng.sigmoid %same_# : !t
  %silu_# = ng.multiply %same_#, %gate_# : !t
  %back_# = ng.transpose %silu_# [1, 0] : !t -> !m
  %y_# = ng.add %back_#, %y_@ : !m
"""
# One group of elementwise ops, behind a transpose that has all of them to sink through.
CHAIN = """
  %flipped_# = ng.transpose %y_@ [1, 0] : !m -> !t
  %a_# = ng.tanh %flipped_# : !t
  %b_# = ng.multiply %a_#, %flipped_# : !t
  %back_# = ng.transpose %b_# [1, 0] : !t -> !m
  %y_# = ng.subtract %back_#, %y_0 : !m
"""


def time_optimizer(block: str, rows: str, op_count: int) -> float:
    count = op_count // block.count(" = ")
    body = "".join(block.replace("#", str(i + 1)).replace("@", str(i)) for i in range(count))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.mlir")
        path.write_text(f"{HEADER.format(n=rows)}{body}  return %y_{count} : !m\n}}\n")
        command = ["ng-opt", str(path), "--ng-optimize", "--mlir-disable-threading"]
        start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start


def main() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))
    print(f"{'CPU microseconds for each op':<28}" + "".join(f"{count:>12,}" for count in OP_COUNTS))
    for name, block in {"layers": BLOCK, "chain": CHAIN}.items():
        for shapes, rows in {"static": "4", "dynamic": "?"}.items():
            times = (time_optimizer(block, rows, count) * 1e6 / count for count in OP_COUNTS)
            label = f"{name}, {shapes}"
            print(f"{label:<28}" + "".join(f"{time:>12.0f}" for time in times), flush=True)


if __name__ == "__main__":
    main()
