import io
import re
import zipfile
from ast import literal_eval

import made_up
import numpy as np
import pytest
from scipy.io import savemat

from skelnb import load_dataset
from skelnb.datasets import CATALOGUE, DatasetUnavailable, load_first, load_present, load_recordings
from skelnb.datasets.bvh import read_bvh


def test_a_flipped_byte_in_the_cache_is_noticed(home):
    (home / "msr-action3d.zip").write_bytes(made_up.msr_zip())
    good = load_dataset("msr-action3d")
    (entry,) = (home.parent / "cache" / "parsed").iterdir()
    content = bytearray(whole := entry.read_bytes())
    content[content.index(good.clips[0][0, 0].tobytes()) + 6] ^= 1
    entry.write_bytes(content)
    assert load_dataset("msr-action3d").fingerprint() == good.fingerprint() and entry.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_bypassed(home):
    (home / "msr-action3d.zip").write_bytes(made_up.msr_zip())
    (home.parent / "cache").write_text("a file, so that not even root can write below it")
    assert len(load_dataset("msr-action3d")) == 4


def test_sets_that_are_not_listed_count_as_absent(real, monkeypatch):
    real("utd-mhad")
    monkeypatch.setenv("SKELNB_SETS", "msrc12x,utd-mhad")
    assert [data.name for data in load_present(["msr-action3d", "utd-mhad"])] == ["utd-mhad"]
    monkeypatch.setenv("SKELNB_SETS", "")
    assert load_first(["utd-mhad"]).name == "synthetic"


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_copy_without_its_files_is_told_which_it_needs(home, name):
    entry = CATALOGUE[name]
    (home / (entry.file or name)).mkdir()
    (home / (entry.file or name) / "skeletons.rar").write_bytes(b"Rar!")
    with pytest.raises(ValueError, match=f"named like {entry.needs[0]}.*Unpack a .rar"):
        load_dataset(name)


def test_a_benchmark_given_by_its_path_gets_advice_that_works(home, tmp_path):
    zipfile.ZipFile(io.BytesIO(made_up.msr_zip())).extractall(tmp_path / "unpacked")
    advice = re.escape(f'Put them in the folder {home / "msr-action3d"}, and load them by name, as "msr-action3d"')
    with pytest.raises(ValueError, match=advice):
        load_dataset(tmp_path / "unpacked")
    (tmp_path / "unpacked").rename(home / "msr-action3d")
    assert len(load_dataset("msr-action3d")) == 4


def test_florences_text_file_gets_advice_that_works(home, toy):
    rows = [
        [n + 1, toy.subjects[n], n % 4 + 1, *frame[:15].ravel()] for n, clip in enumerate(toy.clips) for frame in clip
    ]
    (home / "florence3d").mkdir()
    np.savetxt(path := home / "florence3d/Florence_dataset_WorldCoordinates.txt", rows, "%g")
    with pytest.raises(ValueError, match="loads by its path, with columns=") as refusal:
        load_dataset("florence3d")
    data = load_dataset(path, columns=literal_eval(re.search("columns=({.*})", str(refusal.value))[1]))
    assert (len(data), len(data.classes), len(set(data.subjects))) == (len(toy), 4, 4)


def test_options_without_a_path_are_refused():
    with pytest.raises(ValueError, match="dims.*path"):
        load_present(["utd-mhad"], dims=2)


def test_chalearn2013_warns_before_and_after_the_download(home):
    with pytest.raises(DatasetUnavailable, match="empty labels"):
        load_dataset("chalearn2013")
    made_up.chalearn2013(home / "chalearn2013")
    assert "empty labels" in repr(load_dataset("chalearn2013"))


def test_mhad16_reads_only_the_front_facing_mocap(home):
    files = {}
    for value, folder in enumerate(["Front-Facing/Mocap", "Front-Facing/D-Mocap", "Rear-Facing/Mocap"], 1):
        savemat(mat := io.BytesIO(), {"clip": np.full((5, 16, 3), value)})
        files[f"mirror/{folder}/K1_mocap_S03_A02_R01.mat"] = mat.getvalue()
    (home / "mhad16.zip").write_bytes(made_up.zipped(files))
    data = load_dataset("mhad16")
    assert (data.clips[0] == 1).all() and (data.labels.tolist(), data.subjects.tolist()) == (["jumping jacks"], [3])


def test_mhad35_skips_other_sets_files_of_the_same_name(home):
    files = {
        f"mirror/{folder}/a02_s03_e01_skeleton.txt": f"2 {n}\r\n".encode() + f"{n} 2 3 1\r\n".encode() * 2 * n
        for folder, n in [("MHAD", 35), ("other", 20)]
    }
    (home / "mhad35.zip").write_bytes(made_up.zipped(files))
    data = load_dataset("mhad35")
    assert data.clips[0].shape == (2, 35, 3) and (data.clips[0] == [35, 2, 3]).all()
    assert (data.labels.tolist(), data.subjects.tolist()) == (["jumping jacks"], [3])


def test_the_real_mhad35_is_the_bvh_files_body_with_an_offset(real, samples):
    data = real("mhad35")
    assert data.complete and [len(part) for part in data.splits["first seven subjects"][0]] == [384, 275]
    clip, skeleton = read_bvh(next(samples.glob("berkeley-mhad/*.bvh")).read_text())
    assert data.skeleton == skeleton and np.ptp(data.clips[0][0] - clip[0], axis=0).max() < 1e-3


def test_the_real_mhad16(real):
    data = real("mhad16")
    assert data.complete and [len(part) for part in data.splits["first seven subjects"][0]] == [384, 275]


def test_uncut_msrc12_recordings_keep_lost_frames(home):
    rows = np.c_[np.arange(50) * 33333, np.random.default_rng(0).normal(size=(50, 80)).round(4)]
    rows[[0, 1, 2, 30], 1:] = 0
    tags = "XQPCTick;Tag\n" + "".join(f"{round(frame * 33333 * 49.875)};duck\n" for frame in (1, 40))
    (home / "msrc12.zip").write_bytes(
        made_up.zipped({"P1_1_2_p06.csv": made_up.text(rows), "P1_1_2_p06.tagstream": tags})
    )
    (recording,) = load_recordings("msrc12")
    assert (recording.points.tolist(), recording.label, recording.subject) == ([40], "duck", 6)
    assert np.flatnonzero(np.isnan(recording.frames).all(axis=(1, 2))).tolist() == [0, 1, 2, 30]
    assert np.array_equal(load_dataset("msrc12").clips[0], np.delete(recording.frames[6:41], 24, axis=0))
