"""`skelnb train`, `predict` and `detect`: from files to a kept model, and from a model to answers."""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import Dataset, load_dataset
from ..datasets.sources import naming
from ..evaluation import evaluate
from ..files import write_whole
from ..options import parse_value
from ..results import write_csv
from . import events as marks
from .classifier.classifier import make_classifier
from .cli import IDLE
from .detection import Detector, f_score, make_detector, match_events
from .loader import load_new
from .loader.options import Options
from .model_file import Refused, is_model_file, load_model, save_model

_SLACK = 1 / 3  # The seconds after a gesture's end within which a detection is right.
_USUAL_FPS = 30


def _read_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: parse_value(value) for name, value in args.o}
    return options | {name: value for name in ("skeleton", "dims", "aspect") if (value := vars(args).get(name))}


@contextmanager
def _named_clips(data: Dataset) -> Iterator[None]:
    """Estimators number the clips in their errors, where a user knows them by their files."""
    try:
        yield
    except ValueError as error:
        raise ValueError(re.sub(r"^clip (\d+)", lambda match: data.names[int(match[1])], str(error))) from None


def _check_target(path: Path) -> None:
    if not path.parent.is_dir():
        raise ValueError(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.exists() and not is_model_file(path):
        raise ValueError(f"{path} exists and is not a skelnb model, so it is left alone. Give MODEL another name.")


def _previous(path: Path) -> Path:
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def _keep_earlier(path: Path) -> None:
    """Copy a model before it is trained over. A damaged one must not take a good copy's place."""
    try:
        load_model(path)
    except ValueError as error:
        if not isinstance(error, Refused) and _previous(path).exists():
            print(f"{path} was damaged, so {_previous(path)} is left as it was.")
            return
    write_whole(_previous(path), path.read_bytes())
    print(f"The earlier model is kept as {_previous(path)}.")


def train(args: argparse.Namespace) -> int:
    _check_target(args.model)
    _check_target(_previous(args.model))
    detecting = args.detector or args.events
    if not detecting and (args.fps is not None or args.idle):
        raise ValueError("--fps and --idle describe a detector's recordings. Add --detector or --events.")
    uncut = {"uncut": True} if detecting and Path(args.data).exists() else {}
    options = _read_options(args) | uncut
    if args.events:  # The labels to rename are the table's.
        options.pop("labels", None)
    data = load_dataset(args.data, **options)
    print(data, flush=True)
    model = _train_detector(data, args) if detecting else _train_classifier(data)
    if args.model.exists():
        _keep_earlier(args.model)
    save_model(model, args.model, data.options)
    print(f"Trained on all of it, and saved {args.model}. It knows: {', '.join(map(str, model.classes_))}.")
    return 0


def _caution(data: Dataset) -> str:
    return " No performers are named, so a new person may well score lower." * (data.subjects is None)


def _train_classifier(data: Dataset) -> Any:
    if len(data.classes) < 2:
        raise ValueError(f"{data.title} has one class or none. Give a folder for each class, or a label column.")
    with _named_clips(data):
        model = make_classifier(data.skeleton).fit(data.clips, data.labels, groups=data.subjects)
    for protocol, splits in data.splits.items():
        right = evaluate(make_classifier(data.skeleton), data, splits).correct
        score = f"{right.mean():.1%} of {len(right)} test clips ({protocol})."
        train, test = splits[0]
        if data.subjects is not None and np.isin(data.subjects[test], data.subjects[train]).any():
            print(f"Accuracy on people that it trained on: {score} A new person may well score lower.")
        else:
            print(f"Validated accuracy: {score}{_caution(data)}")
            break
    if not data.splits:
        print("Not validated: that needs two people, or two clips of each class, that are no copies of each other.")
    return model


def _train_detector(data: Dataset, args: argparse.Namespace) -> Detector:
    if not args.events and not data.frame_labels and data.classes == ["unlabelled"]:
        raise ValueError(f"{data.title} has no labels. Give --events, a label column, or a folder for each class.")
    options = Options.of({name: v for name, v in _read_options(args).items() if name in ("labels", "encoding")})
    events = marks.read_events(args.events, data, options) if args.events else marks.labelled_events(data)
    for remark in [*options.notes, *(f"Left out: {part}." for part in options.left_out)]:
        print(f"{args.events}: {remark}")
    if absent := set(args.idle or ()) - set(events.label):
        raise ValueError(f"--idle names {min(absent)!r}, but the labels are: {', '.join(events.label.unique())}.")
    idle = events.label.isin(args.idle) if args.idle else events.label.str.lower().isin(IDLE)
    if idle.all():
        raise ValueError(f"{data.title} has no gesture marked in it.")
    if idle.any():
        print(f"Taken as no gesture: {', '.join(events.label[idle].unique())}.")
    events = events[~idle].sort_values(["recording", "start"], ignore_index=True)
    rates = np.array(_rates(data, args.fps, _USUAL_FPS))
    fps = round(float(np.median(rates)), 2)
    unmarked = np.setdiff1d(range(len(data)), events.recording)
    print(f"{len(events)} gestures at {fps:g} frames a second; {len(unmarked)} recordings have none.", flush=True)
    already_cut = (events.end - events.start == [len(data.clips[n]) for n in events.recording]).all()

    def fit(recordings: list[np.ndarray], events: pd.DataFrame, sources: np.ndarray) -> Detector:
        detector = make_detector(data.skeleton, fps)
        background = data.clips_at(unmarked)
        used = np.r_[sources, unmarked]
        groups = None if data.subjects is None else data.subjects[used]
        if already_cut:
            groups = None if groups is None else groups[: len(events)]
            return detector.fit(recordings, events.label, groups, background, rates[used])
        return detector.fit_recordings(recordings + background, events, groups, rates[used])

    detector = fit(*marks.parts(data.clips, events, np.ones(len(events), bool)))
    if not (held := marks.held_out_events(events, data.subjects)).any():
        print("Not validated: that needs two people, or two gestures of a class.")
        return detector
    trial = fit(*marks.parts(data.clips, events, ~held))
    recordings, truth, sources = marks.parts(data.clips, events, held)
    matches = pd.concat(
        _matches(trial, frames, truth[truth.recording == n], rate)
        for n, (frames, rate) in enumerate(zip(recordings, rates[sources], strict=True))
    )
    counts = matches.outcome.value_counts()
    is_fair = data.subjects is None or len(set(data.subjects[events.recording])) > 1
    print(
        f"{'Validated F-score' if is_fair else 'F-score on the same person'}: {f_score(matches):.2f}. "
        f"Of {len(truth)} test gestures it found {counts.get('hit', 0)}, "
        f"with {counts.get('false alarm', 0)} false alarms.{_caution(data)}"
        + " The clips hold no other movement, so expect more false alarms in use."
        * bool(already_cut)
    )
    return detector


def _rates(data: Dataset, given: float | None, otherwise: float) -> list[float]:
    """Each recording's frames a second: as given, or else by its own clock."""
    return [own or otherwise if given is None else given for own in data.frame_rates or [None] * len(data)]


def _matches(detector: Detector, frames: np.ndarray, truth: pd.DataFrame, fps: float) -> pd.DataFrame:
    # A recording may stop on a gesture's last frame, so the pose is held while it may still be detected.
    found = detector.detect(np.pad(frames, [(0, round(_SLACK * fps)), (0, 0), (0, 0)], "edge"), fps)
    return match_events(found.assign(recording=0), truth.assign(recording=0), _SLACK * fps, early=True)


def _answer(args: argparse.Namespace, model: Any, rows: Callable[[Dataset], pd.DataFrame], **fixed: Any) -> int:
    """Print the rows of every file. One that fails is reported, and does not stop the others."""
    if args.output and args.output.exists():
        raise ValueError(f"{args.output} exists, and is left alone. Give --output a new name.")
    options = model.read_options_ | _read_options(args) | fixed
    tables = []
    if args.aspect and getattr(model, "aspect", None):  # This model corrects the aspect itself.
        model.aspect = Options(aspect=options.pop("aspect")).aspect
    for path in args.files:
        try:
            data = load_new(path, **options)
            if data.note:
                print(f"{path}: {data.note}", file=sys.stderr)
            with _named_clips(data):
                table = rows(data)
            table[table.columns[0]] = [
                ((path if path.is_dir() else path.parent) / n).as_posix() for n in table.iloc[:, 0]
            ]
            tables.append(table)
        except (OSError, ValueError) as error:
            print(f"skelnb: {error}", file=sys.stderr)
    if tables:
        table = pd.concat(tables, ignore_index=True)
        if args.output:
            write_csv(table, args.output)
        print(table.to_string(index=False, float_format="{:.2f}".format) if len(table) else "No gesture was found.")
        if isinstance(model, Detector):
            counts = table.label.value_counts().reindex(model.classes_, fill_value=0)
            print(f"\n{counts.rename_axis('label').reset_index().to_string(index=False)}")
    return int(len(tables) < len(args.files))


def predict(args: argparse.Namespace) -> int:
    model = load_model(args.model)
    if isinstance(model, Detector):
        raise ValueError(f"{args.model} is a detector. Use `skelnb detect`.")

    def rows(data: Dataset) -> pd.DataFrame:
        table = pd.DataFrame({"clip": data.names})
        if hasattr(model, "assess"):
            answers = model.assess(data.clips)
            known = np.where(answers.known, "yes", "no")
            return table.assign(label=answers.label, confidence=answers.probability, known=known)
        if not hasattr(model, "predict_proba"):  # The papers' DTW pipelines have none.
            return table.assign(label=model.predict(data.clips))
        probabilities = model.predict_proba(data.clips)
        return table.assign(label=model.classes_[probabilities.argmax(axis=1)], confidence=probabilities.max(axis=1))

    return _answer(args, model, rows)


def detect(args: argparse.Namespace) -> int:
    model = load_model(args.model)
    if not isinstance(model, Detector):
        raise ValueError(f"{args.model} is a classifier. Use `skelnb predict`, or train one with --detector.")

    def rows(data: Dataset) -> pd.DataFrame:
        found = []
        for name, frames, fps in zip(data.names, data.clips, _rates(data, args.fps, model.fps), strict=True):
            with naming(name):
                found.append(model.detect(frames, fps))
        return pd.concat(found, keys=data.names, names=["recording"]).reset_index("recording")

    return _answer(args, model, rows, uncut=True)
