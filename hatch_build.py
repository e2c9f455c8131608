"""Puts the notebooks, committed results and the book's pages into a wheel. An editable install uses the checkout's."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIED = ("notebooks/*.ipynb", "figures/*.*", "docs/*.*", "data/README.md", "*.md", "LICENSE")


class CarrySeries(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "wheel" and version != "editable":
            root = Path(self.root)
            for path in (path for pattern in CARRIED for path in root.glob(pattern)):
                build_data["force_include"][str(path)] = f"skelnb/_series/{path.relative_to(root).as_posix()}"
