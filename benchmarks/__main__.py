"""Runs the named benchmarks, or all of them. A benchmark is a module of this folder that defines `run`."""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

BENCHMARKS = [
    path.stem for path in sorted(Path(__file__).parent.glob("[a-z]*.py")) if b"\ndef run(" in path.read_bytes()
]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{model[1] if model else platform.processor()}, {platform.machine()}, {os.cpu_count()} cores"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    print(f"Hardware: {hardware()}. Python {platform.python_version()}.")
    for name in names:
        print(f"\n== {name}", flush=True)
        import_module(f"benchmarks.{name}").run()
