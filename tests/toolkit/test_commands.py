"""train, predict and detect, on files as a user has them."""

import argparse
import io
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.detection import make_detector
from skelnb.toolkit import commands as models
from skelnb.toolkit import events as marks
from skelnb.toolkit.cli import add_commands
from skelnb.toolkit.loader.options import Options
from skelnb.toolkit.model_file import load_model


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKELNB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(models, "make_detector", partial(make_detector, effort=0.2))
    parser = argparse.ArgumentParser()
    add_commands(parser.add_subparsers())

    def run(line):
        args = parser.parse_args(line.split())
        return resolve_name(args.action)(args), *capsys.readouterr()

    return run


@pytest.fixture
def write(toy, tmp_path):
    def write(clip, name, backwards=False, **columns):
        names = [f"{joint}_{axis}" for joint in toy.skeleton.joints for axis in "xyz"]
        table = pd.DataFrame(clip.reshape(len(clip), -1), columns=names).iloc[:, :: -1 if backwards else 1]
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        table.assign(**columns).to_csv(tmp_path / name, index=False)

    return write


def stream(toy, subject):
    """One person's waves and circles, in one place, with a second of rest around each; and each frame's label."""
    own = np.flatnonzero((toy.subjects == subject) & np.isin(toy.labels, ["wave", "draw circle"]))
    frames, labels = [], []
    for n in own[[0, 3, 1, 4, 2, 5]]:
        frames.append(np.pad(toy.clips[n] - toy.clips[n][0, 0] + 2, [(15, 15), (0, 0), (0, 0)], "edge"))
        labels += ["none"] * 15 + [toy.labels[n]] * len(toy.clips[n]) + [""] * 15
    return np.concatenate(frames), labels


def test_train_then_predict(toy, command, write):
    for n in np.flatnonzero(toy.subjects <= 2):
        write(toy.clips[n], f"data/{toy.labels[n]}/subject{toy.subjects[n]}_{n}.csv", battery=0.5)
    code, out, _ = command('train data m.skelnb -o columns {"ignore":["battery"]}')
    assert code == 0 and "of 24 test clips (held-out subjects)." in out and "new person" not in out

    write(1000 * toy.clips[9], "wave.csv", backwards=True, battery=0.1)
    write(np.repeat(toy.clips[9][:1], 30, axis=0), "still.csv")
    write(0 * toy.clips[9], "blank.csv")
    code, out, err = command("predict m.skelnb wave.csv blank.csv still.csv --output rows.csv")
    rows = pd.read_csv("rows.csv")
    assert code == 1 and "blank.csv: no frame is left" in err
    assert out.split()[:4] == list(rows) == ["clip", "label", "confidence", "known"]
    assert rows["clip"].tolist() == ["wave.csv", "still.csv"] and (rows.label[0], rows.known[1]) == ("wave", "no")
    with pytest.raises(ValueError, match="m.skelnb is a classifier"):
        command("detect m.skelnb wave.csv")
    with pytest.raises(ValueError, match="wave.csv exists"):
        command("predict m.skelnb still.csv --output wave.csv")


def test_one_persons_score_comes_with_a_caution(toy, command, write):
    for n in (0, 1, 12, 13):
        write(toy.clips[n], f"data/{toy.labels[n]}/subject1_{n}.csv")
    out = command("train data m.skelnb")[1]
    assert "on people that it trained on" in out and "Validated" not in out


def test_a_given_split_that_shares_people_is_not_called_validated(toy, command, write):
    for n in np.flatnonzero(toy.subjects <= 2):
        write(
            toy.clips[n], f"data/{'test' if n % 3 == 0 else 'train'}/{toy.labels[n]}/subject{toy.subjects[n]}_{n}.csv"
        )
    shared, fair = (line for line in command("train data m.skelnb")[1].splitlines() if "test clips" in line)
    assert "trained on" in shared and "(train-test)" in shared and "Validated" not in shared
    assert fair.startswith("Validated") and "(held-out subjects)" in fair


def test_an_earlier_model_is_kept_even_if_it_is_damaged(toy, command, write, tmp_path):
    for n in (0, 1, 12, 13):
        write(toy.clips[n], f"data/{toy.labels[n]}/{n}.csv")
    command("train data m.skelnb")
    half = (tmp_path / "m.skelnb").read_bytes()[:5000]
    (tmp_path / "m.skelnb").write_bytes(half)
    with pytest.raises(ValueError, match="train it again"):
        command("predict m.skelnb data")
    assert "kept as m.previous.skelnb" in command("train data m.skelnb")[1]
    assert (tmp_path / "m.previous.skelnb").read_bytes() == half and command("predict m.skelnb data")[0] == 0


def test_a_damaged_model_does_not_replace_a_good_backup(toy, command, write, tmp_path):
    for n in (0, 1, 12, 13):
        write(toy.clips[n], f"data/{toy.labels[n]}/{n}.csv")
    command("train data m.skelnb")
    good = (tmp_path / "m.skelnb").read_bytes()
    write(toy.clips[24], f"data/{toy.labels[24]}/24.csv")
    command("train data m.skelnb")
    (tmp_path / "m.skelnb").write_bytes(good[: len(good) // 2])
    assert "m.previous.skelnb is left as it was" in command("train data m.skelnb")[1]
    assert (tmp_path / "m.previous.skelnb").read_bytes() == good
    command("train data m.skelnb")
    assert len(load_model("m.previous.skelnb").classes_) == 3


def test_the_rows_are_written_even_if_they_cannot_be_printed(toy, command, write, monkeypatch):
    for n, label in {0: "мах", 1: "мах", 12: "круг", 13: "круг"}.items():
        write(toy.clips[n], f"data/{label}/{n}.csv")
    command("train data m.skelnb")
    with monkeypatch.context() as patch, suppress(UnicodeEncodeError):
        patch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
        command("predict m.skelnb data/мах --output rows.csv")
    assert pd.read_csv("rows.csv").label.tolist() == ["мах"] * 2


@pytest.mark.parametrize(
    "line, cause",
    [
        ("train m.skelnb a.csv", "a.csv exists and is not a skelnb model"),
        ("train a.csv nowhere/m.skelnb", "no folder nowhere"),
        ("train a.csv m.skelnb", "one class or none"),
        ("train a.csv m.skelnb --fps 10", "Add --detector"),
        ("train a.csv m.skelnb --detector", "has no labels"),
    ],
)
def test_train_refuses_before_it_works(toy, command, write, line, cause):
    write(toy.clips[0], "a.csv")
    with pytest.raises(ValueError, match=cause):
        command(line)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("label,from,to\nwave,0,5", "needs the columns"),
        ("file,label,start,end\nb.csv,wave,0,5", "line 2: 'b.csv' names 0 recordings"),
        ("label,start,end\nwave,0,5\nwave,9,999", "line 3: .*999"),
        ("label,start,end\nwave,0.5,1.5", "whole frame numbers"),
        ("label,start,end\nwave,,5", "whole frame numbers"),
        ("label,start,end\nwave,0,5\nwave,7,9\nwave,9", "line 4"),
        ("label,start,end\nwave,0,5\nWave,7,9", "'Wave' and 'wave' may be one"),
        ("", "no "),
    ],
)
def test_a_bad_events_table_is_explained(toy, command, write, tmp_path, text, cause):
    write(toy.clips[0], "a.csv")
    (tmp_path / "events.csv").write_text(text)
    with pytest.raises(ValueError, match=f"events.csv.*{cause}"):
        command("train a.csv m.skelnb --events events.csv")


@pytest.mark.parametrize(
    "top, bottom, encoding",
    [("", "", "utf-8"), ("# Exported\n", "checked by Ann\n,,,\n", "cp1252"), ("sep=,\n", "", "utf-16")],
)
def test_an_events_table_is_read_like_any_other(toy, write, tmp_path, top, bottom, encoding):
    write(toy.clips[0], "007.csv")
    text = f"{top}recording,label,start,end\n007,grüßen,0,5\n007,1.10,7,12\n{bottom}"
    (tmp_path / "events.csv").write_text(text, encoding)
    events = marks.read_events(tmp_path / "events.csv", load_dataset(tmp_path / "007.csv"), Options())
    assert events.to_numpy().tolist() == [[0, "grüßen", 0, 5], [0, "1.10", 7, 12]]


def test_frame_labels_and_an_events_table_make_the_same_detector(toy, command, write, tmp_path):
    rows = []
    for subject in (1, 2):
        frames, labels = stream(toy, subject)
        write(frames, f"labelled/subject{subject}.csv", label=labels)
        write(frames, f"plain/subject{subject}.csv")
        edges = np.flatnonzero(np.diff(np.isin(labels, toy.classes))).reshape(-1, 2) + 1
        rows += [f"subject{subject};{labels[start]};{start};{end}" for start, end in edges]
    (tmp_path / "events.csv").write_text("\n".join(["File;Label;Start;End", *rows[::-1]]), "utf-8-sig")
    code, out, _ = command("train labelled a.skelnb --detector")
    assert code == 0 and "Taken as no gesture: none." in out and "Of 6 test gestures" in out
    command("train plain b.skelnb --events events.csv")
    frames = np.concatenate([np.full((40, 20, 3), np.nan), stream(toy, 1)[0]])
    wanted = load_model("a.skelnb").detect(frames)
    assert wanted.label.tolist() == ["wave", "draw circle"] * 3

    write(frames, "new.csv", frame=range(len(frames)))
    code, out, _ = command("detect b.skelnb new.csv --output found.csv")
    assert code == 0 and pd.read_csv("found.csv").fired.tolist() == wanted.fired.tolist()
    assert out.split()[-7:] == "label count draw circle 3 wave 3".split()

    write(np.repeat(frames, 4, axis=0), "fast.csv", time=np.arange(4 * len(frames)) / 120)
    command("detect b.skelnb fast.csv --output fast_found.csv")
    assert pd.read_csv("fast_found.csv").label.tolist() == wanted.label.tolist()
    assert np.allclose(pd.read_csv("fast_found.csv").fired / 4, wanted.fired, atol=2)


def test_held_out_stretches_share_no_frame_with_training_ones():
    events = pd.DataFrame({"recording": 0, "label": list("aaabbb"), "start": range(0, 60, 10), "end": range(6, 66, 10)})
    held, frames = marks.held_out_events(events, None), [np.arange(60)]
    assert np.flatnonzero(held).tolist() == [2, 5]
    (train, _, _), (test, truth, _) = marks.parts(frames, events, ~held), marks.parts(frames, events, held)
    assert sorted(np.concatenate(train + test)) == list(range(60))
    assert [test[row.recording][row.start] for row in truth.itertuples()] == [20, 50]
