"""Small made-up copies of the benchmarks, in their official layouts."""

import io
import tarfile
import zipfile

import numpy as np
from scipy.io import savemat

from skelnb import load_dataset
from skelnb.datasets.chalearn import GESTURES


def text(table, delimiter=" "):
    return "".join(delimiter.join(f"{value:.5f}" for value in row) + "\n" for row in table).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def msr_zip(seed=0):
    data = load_dataset("synthetic", n_classes=2, n_subjects=2, n_repeats=1, seed=seed)
    rows = (np.pad(clip, [(0, 0), (0, 0), (0, 1)]).reshape(-1, 4) for clip in data.clips)
    return zipped({f"mirror/data/{name}_skeleton3D.txt": text(table) for name, table in zip(data.names, rows)})


def recordings(n):
    """For each of n people, three gestures twice over in one take, with labels counted from 1."""
    data = load_dataset("synthetic", n_classes=3, n_subjects=n, n_repeats=2)
    for subject in range(1, n + 1):
        clips, _ = data.take(np.flatnonzero(data.subjects == subject))
        ends = np.cumsum([len(clip) for clip in clips])
        yield (
            np.concatenate(clips),
            [(k // 2 + 1, end - len(c) + 1, end) for k, (c, end) in enumerate(zip(clips, ends))],
        )


def chalearn2014_files(number, poses, labels):
    rows = np.pad(poses, [(0, 0), (0, 0), (0, 6)], constant_values=7).reshape(len(poses), 180)
    return {
        f"Sample{number:04}_skeleton.csv": text(rows, ","),
        f"Sample{number:04}_labels.csv": "".join("{},{},{}\r\n".format(*row) for row in labels).encode(),
        f"Sample{number:04}_color.mp4": b"not a video",
    }


def chalearn2014(folder):
    """Zips inside zips, with the test labels in a download of their own."""
    folder.mkdir()
    takes = dict(zip([1, 2, 470, 471, 700, 701, 940], recordings(7)))
    files = {number: chalearn2014_files(number, *take) for number, take in takes.items()}
    late = {f"Sample{n:04}_labels.csv": files[n].pop(f"Sample{n:04}_labels.csv") for n in (701, 940)}
    for name, numbers in {"Train1": [1, 2, 470], "Validation1": [471, 700], "Test1": [701, 940]}.items():
        (folder / f"{name}.zip").write_bytes(zipped({f"Sample{n:04}.zip": zipped(files[n]) for n in numbers}))
    (folder / "test_labels.zip").write_bytes(zipped(late))
    return takes


def chalearn2013(folder):
    folder.mkdir()
    for number, (name, (poses, labels)) in enumerate(zip(["training1", "training2", "validation1"], recordings(3))):
        frames = np.array([({"WorldPosition": pose},) for pose in poses], [("Skeleton", object)])
        rows = np.array(
            [(GESTURES[g - 1], a, b) for g, a, b in labels], [(f, object) for f in ("Name", "Begin", "End")]
        )
        savemat(mat := io.BytesIO(), {"Video": {"Frames": frames, "Labels": rows}})
        content = zipped({f"Sample{number:05}_data.mat": mat.getvalue()})
        with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as archive:
            entry = tarfile.TarInfo(f"{name}/Sample{number:05}.zip")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def bvh(angles, facing=0):
    """A hip with one limb of length 10, which turns about z."""
    head = """HIERARCHY
ROOT Hips
{
OFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT Arm
{
OFFSET 0 5 0
CHANNELS 3 Zrotation Xrotation Yrotation
End Site
{
OFFSET 10 0 0
}
}
}
MOTION
"""
    frames = "".join(f"1 2 3 0 0 {facing} {a} 0 0\n" for a in angles)
    return f"{head}Frames: {len(angles)}\nFrame Time: 0.01\n{frames}"


def berkeley(folder):
    (folder := folder / "Mocap" / "SkeletalData").mkdir(parents=True)
    (folder / "skl_s01_t-pose.bvh").write_text(bvh([0]))
    for subject in (1, 6, 7, 8, 12):
        for action in (1, 2):
            for take in (1, 2):
                angles = np.linspace(0, (80 + subject + take / 2) * (-1) ** action, 30)
                (folder / f"skl_s{subject:02}_a{action:02}_r{take:02}.bvh").write_text(bvh(angles, facing=30))
