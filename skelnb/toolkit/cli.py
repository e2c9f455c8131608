"""The options of `skelnb train`, `predict` and `detect`. Every command loads this, so it imports nothing slow."""

from pathlib import Path
from typing import Any

IDLE = ("none", "idle", "background", "nothing")  # Labels that mean no gesture.


def add_commands(commands: Any) -> None:
    """Add the three commands to an argparse subparsers object."""
    train = commands.add_parser("train", help="validate a classifier or a detector on your recordings, and save it")
    train.add_argument("data", metavar="DATA", help="a folder, a file or a data set's name")
    train.add_argument("model", metavar="MODEL", type=Path, help="the file to write, such as gestures.skelnb")
    train.add_argument("--skeleton", metavar="NAME", help="the layout, if the files do not name their joints")
    train.add_argument("--detector", action="store_true", help="make a detector, from clips or a label on each frame")
    train.add_argument("--events", metavar="CSV", type=Path, help="make a detector, from recording,label,start,end")
    train.add_argument("--idle", metavar="LABEL", action="append", help=f"no gesture (default: {', '.join(IDLE)})")
    predict = commands.add_parser("predict", help="label clips with a saved classifier")
    detect = commands.add_parser("detect", help="find and count gestures in recordings with a saved detector")
    for command in (predict, detect):
        command.add_argument("model", metavar="MODEL", type=Path)
        command.add_argument("files", metavar="FILE", nargs="+", type=Path, help="a file or a folder")
        command.add_argument("--output", metavar="CSV", type=Path, help="also write the rows to a new file")
    train.add_argument("--fps", type=float, help="frames a second, for a detector (default: each file's clock, or 30)")
    detect.add_argument("--fps", type=float, help="frames a second (default: each file's clock, or as in training)")
    for name, command in {"train": train, "predict": predict, "detect": detect}.items():
        command.add_argument("--dims", type=int, choices=(2, 3), help="the coordinates of a joint")
        command.add_argument("--aspect", metavar="W:H", help="the picture's shape, if x and y are shares of its sides")
        command.add_argument(
            "-o", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="any loading option"
        )
        command.set_defaults(action=f"skelnb.toolkit.commands:{name}")
