"""Prints a notebook as text for `git diff`: its cells, their text outputs, and a digest of anything else."""

import json
import sys
from pathlib import Path
from zlib import crc32

sys.stdout.reconfigure(encoding="utf-8")
for cell in json.loads(Path(sys.argv[1]).read_bytes())["cells"]:
    print(f"# %% {cell['cell_type']} {json.dumps(cell['metadata'], sort_keys=True)}", "".join(cell["source"]), sep="\n")
    for output in cell.get("outputs", []):
        for kind, content in output.get("data", {"text/plain": output.get("text", output.get("evalue", ""))}).items():
            is_text = kind in ("text/plain", "text/markdown")
            print(f"# -> {kind}:", "".join(content) if is_text else crc32(str(content).encode()), sep="\n")
    print()
