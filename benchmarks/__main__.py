"""Runs the named benchmarks, or all of them."""

import argparse
import os
import platform
import re
from pathlib import Path

from . import cnn, rivals, scaling, searches

BENCHMARKS = {"searches": searches.run, "scaling": scaling.run, "cnn": cnn.run, "multirocket": rivals.multirocket}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{model[1] if model else platform.processor()}, {platform.machine()}, {os.cpu_count()} cores"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    print(f"Hardware: {hardware()}. Python {platform.python_version()}.")
    for name in names:
        print(f"\n== {name}", flush=True)
        BENCHMARKS[name]()
