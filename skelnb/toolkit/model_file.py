"""Keeping a fitted model in a file that holds no code: a zip of JSON and .npy arrays. See docs/models.md."""

import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ..files import write_whole
from ..skeleton import Skeleton
from ..stored import FORMAT
from . import format_1
from .migrations import HOMES, stored_class

LARGEST_MODEL = 2**31  # In bytes, unpacked.
_LARGEST_INDEX = 2**24
_INDEX = "model.json"
_DIGEST = "sha256"
_SKELETON_FIELDS = ("joints", "parents", "parts", "center", "up", "lengths")
# All that the stored config of a user's network may ask Keras to make, by module. None reads a file or runs code.
_KERAS_CLASSES = {
    "keras": "Sequential|DTypePolicy",
    "keras.src.models.functional": "Functional",
    "keras.initializers": r"[A-Z]\w+",
    "keras.regularizers": "L1|L2|L1L2",
    "keras.constraints": "MaxNorm|MinMaxNorm|NonNeg|UnitNorm",
    "keras.layers": "InputLayer|Dense|EinsumDense|Identity|Activation|Softmax|(Leaky|P)?ReLU|ELU|Rescaling|"
    "(Separable|Depthwise)?Conv[123]D(Transpose)?|(Global)?(Max|Average)Pooling[123]D|"
    "(Batch|Layer|Group|Unit)Normalization|(Gaussian|Alpha)?Dropout|SpatialDropout[123]D|GaussianNoise|"
    "Flatten|Reshape|Permute|(ZeroPadding|Cropping|UpSampling)[123]D|"
    "Add|Subtract|Multiply|Average|Maximum|Minimum|Concatenate|Dot|"
    "SimpleRNN|GRU|LSTM|Bidirectional|TimeDistributed|(MultiHead|Additive)?Attention",
}
_OWN_NETWORK = "A model file holds networks of standard Keras layers only, and this one has {}. Use joblib.dump."
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError, AttributeError)


class Refused(ValueError):
    """A whole file that this release will not open."""


def save_model(model: Any, path: str | os.PathLike[str], read_options: Mapping[str, Any] | None = None) -> None:
    """Write a fitted classifier, detector or pipeline of skelnb's steps. A failed write leaves an old file whole.

    `read_options` are the options of `load_dataset` that read new files: give the training data's `options`.
    A model from `load_model` keeps those that it came with.

    >>> import tempfile, skelnb
    >>> data = skelnb.load_dataset("synthetic", n_classes=2, n_subjects=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(skelnb.make_classifier(data.skeleton).fit(data.clips, data.labels), f"{folder}/wave.skelnb")
    ...     load_model(f"{folder}/wave.skelnb").predict(data.clips[:1]).tolist()
    ['wave']
    """
    check_is_fitted(model)
    options = dict(getattr(model, "read_options_", {}) if read_options is None else read_options)
    options.pop("skeleton", None)  # The model has its own.
    members: dict[str, bytes] = {}
    index = {"format": FORMAT, "read_options": _encode(options, members), "model": _encode(model, members)}
    members[_INDEX] = json.dumps(index).encode()
    members[_DIGEST] = _digest(members, members.__getitem__)
    path = Path(path).expanduser().resolve()
    _check_size({name: len(content) for name, content in members.items()}, path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path.name} cannot be saved: there is no folder {path.parent}.")
    with ZipFile(zipped := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)  # Undated: one model, one file.
    write_whole(path, zipped.getvalue())


def is_model_file(path: Path) -> bool:
    """Whether `save_model` wrote this file, even if it has since been cut short. Its first entry tells."""
    if not path.is_file():
        return False
    with open(path, "rb") as file:
        return bool(re.match(rb"PK.{28}(0\.npy|model\.json)", file.read(64), re.DOTALL))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` wrote. Nothing in the file is run.

    The model gains `read_options_`, with its skeleton: read new files with `load_dataset(file, **model.read_options_)`.
    """
    path = Path(path).expanduser()
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(
                f"{path} is not a skelnb model file. If you wrote it with joblib.dump, "
                "open it with joblib.load and pass the model to skelnb.save_model."
            )
        try:
            with ZipFile(file) as archive:
                return _read(archive, path)
        except Refused:
            raise
        except (*_DAMAGE, MemoryError) as error:
            raise ValueError(
                f"{path} is damaged, or is not a skelnb model file ({error}). Copy it again, or train it again."
            ) from None


def _read(archive: ZipFile, path: Path) -> Any:
    _check_size({member.filename: member.file_size for member in archive.infolist()}, path)
    index = json.loads(archive.read(_INDEX))
    if index["format"] > FORMAT:
        raise Refused(
            f"{path} was saved by a newer skelnb: its format is {index['format']}, and this one reads up to {FORMAT}. "
            "Upgrade skelnb."
        )
    if index["format"] == 1 and _DIGEST not in archive.namelist():
        format_1.check(_decode(index["model"], archive, format_1.record), {})
    elif archive.read(_DIGEST) != _digest(set(archive.namelist()) - {_DIGEST}, archive.read):
        raise ValueError("its contents have changed since it was saved")
    model = _decode(index["model"], archive, _restored)
    check_is_fitted(model)
    first = model[0] if isinstance(model, Pipeline) else model
    skeleton = {"skeleton": first.skeleton} if hasattr(first, "skeleton") else {}
    model.read_options_ = _decode(index["read_options"], archive, _restored) | skeleton
    return model


def _digest(names: Iterable[str], read: Callable[[str], bytes]) -> bytes:
    """Ties a file's members together, where the zip's own checksums cover each alone."""
    listing = [(name, sha256(read(name)).hexdigest()) for name in sorted(names)]
    return sha256(json.dumps(listing).encode()).hexdigest().encode()


def _decode(root: Any, archive: ZipFile, make: Callable[[str, dict[str, Any]], Any]) -> Any:
    """The reverse of `_encode`. `make(kind, state)` makes each of skelnb's parts."""
    unread = set(archive.namelist())

    def decode(node: Any) -> Any:
        if isinstance(node, list):
            return [decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        [(kind, content)] = node.items()
        match kind:
            case "array" | "scalar":
                unread.remove(content)  # Once each, or a small file could fill the memory.
                array = np.lib.format.read_array(BytesIO(archive.read(content)), allow_pickle=False)
                return array if kind == "array" else array[()]
            case "objects":
                return np.array(decode(content), object)
            case "tuple":
                return tuple(decode(content))
            case "dict":
                return dict(decode(content))
            case "Skeleton":
                return Skeleton(**{name: decode(value) for name, value in content.items()})
            case "Pipeline":
                return Pipeline(decode(content))
        return make(kind, {name: decode(value) for name, value in content.items()})

    return decode(root)


def _encode(value: Any, members: dict[str, bytes]) -> Any:
    """A value as JSON, where all but numbers, text and lists are {kind: content}. Arrays are added to `members`."""
    kind = type(value).__name__
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": _encode(value.tolist(), members)}
    if isinstance(value, np.ndarray | np.generic):
        np.save(buffer := BytesIO(), value, allow_pickle=False)
        members[name := f"{len(members)}.npy"] = buffer.getvalue()
        return {"array" if isinstance(value, np.ndarray) else "scalar": name}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple | range):
        items = [_encode(item, members) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        return {"dict": _encode([list(pair) for pair in value.items()], members)}
    if type(value) is Skeleton:
        return {kind: {name: _encode(part, members) for name, part in vars(value).items() if name in _SKELETON_FIELDS}}
    if type(value) is Pipeline:
        return {kind: _encode(value.steps, members)}
    if kind == "Architecture":
        _check_layers(value.config)
    if kind not in HOMES or type(value) is not stored_class(kind):
        raise ValueError(f"A model file holds skelnb's own parts only, and this model has a {kind}. Use joblib.dump.")
    if callable(vars(value).get("distance")):
        raise ValueError("A model file holds no code, and this model's `distance` is a function. Use joblib.dump.")
    state = value.__getstate__()
    if kind == "CNNClassifier" and type(state["network"]).__name__ not in ("NoneType", "Architecture"):
        raise ValueError(_OWN_NETWORK.format("a Lambda, or a layer or function of your own"))
    return {kind: {name: _encode(part, members) for name, part in state.items() if name != "read_options_"}}


def _check_layers(config: str) -> None:
    """Keras imports whatever a config names, so every name must be on the list before Keras sees it."""

    def check(node: dict[str, Any]) -> None:
        name = node.get("class_name")
        if name in (None, "__keras_tensor__", "__tuple__") and "module" not in node:
            return
        is_listed = re.fullmatch(_KERAS_CLASSES.get(node.get("module", ""), "(?!)"), str(name))
        if not is_listed or node.get("registered_name") not in (None, name):
            raise ValueError(_OWN_NETWORK.format(f"{node.get('module')}.{name}"))

    json.loads(config, object_hook=check)


def _restored(kind: str, state: dict[str, Any]) -> Any:
    cls = stored_class(kind)
    if kind == "Architecture":
        _check_layers(state["config"])
    if hidden := [name for name in state if callable(getattr(cls, name, None))]:
        raise ValueError(f"it would replace {cls.__name__}.{hidden[0]}")
    instance = cls.__new__(cls)
    instance.__setstate__(state)
    return instance


def _check_size(sizes: Mapping[str, int], path: Path) -> None:
    if sum(sizes.values()) > LARGEST_MODEL or sizes.get(_INDEX, 0) > _LARGEST_INDEX:
        raise Refused(
            f"{path} is too large: a model may take {LARGEST_MODEL / 2**20:,.0f} MiB unpacked, and its index "
            f"{_LARGEST_INDEX / 2**20:.0f} MiB. Train it on fewer clips."
        )
