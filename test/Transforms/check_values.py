"""Checks that passes keep the values of each function in a file: check_values.py FILE PASS..."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def split_functions(path, passes):
    """Each function after `passes`, by its name, as a model of its own."""
    module = subprocess.check_output(["ng-opt", path, *passes], text=True)
    functions = re.finditer(r"^  func\.func @(\w+).*?^  }$", module, re.MULTILINE | re.DOTALL)
    return {function[1]: function[0] for function in functions}


def interpret(model, text, *options):
    model.write_text(text)
    subprocess.run(["ng-run", model, "--backend", "interpreter", *options], check=True)


def main(path, *passes):
    before, after = split_functions(path, []), split_functions(path, passes)
    changed = [name for name in before if before[name] != after[name]]
    if not changed:
        sys.exit("the passes changed no function")
    with tempfile.TemporaryDirectory() as folder:
        for name in changed:
            print(name, flush=True)
            model, values = Path(folder, f"{name}.mlir"), Path(folder, name)
            interpret(model, before[name], "--output-dir", values)
            interpret(model, after[name], "--expect", values)


if __name__ == "__main__":
    main(*sys.argv[1:])
