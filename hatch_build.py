"""Puts the notebooks and committed results into a wheel. An editable install uses the checkout's own."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarrySeries(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "wheel" and version != "editable":
            root = Path(self.root)
            for path in [*root.glob("notebooks/*.ipynb"), *root.glob("figures/*.*")]:
                build_data["force_include"][str(path)] = f"skelnb/_series/{path.relative_to(root).as_posix()}"
