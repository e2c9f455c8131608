"""A network from the user's own function: seeded, checked, and kept as data where its layers allow."""

import json
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..stored import Stored
from .backend import channels_last, load_keras
from .crops import CROP_SIZE

Builder = Callable[[int], Any]
_CROPS = np.random.default_rng(0).standard_normal((2, CROP_SIZE, CROP_SIZE, 3), np.float32)
_LINKS = ("name", "keras_history", "input_layers", "output_layers")  # Where a config names a layer.
_INCIDENTAL = ("shared_object_id", "compile_config")


@dataclass(repr=False)
class Architecture(Stored):
    """Keras's JSON config of a network. In a stored model it takes the place of the function that built it."""

    config: str

    def __call__(self, n_classes: int) -> Any:
        return load_keras().models.model_from_json(self.config)

    def __repr__(self) -> str:
        return "<stored layers>"


@channels_last()
def seeded(build: Builder, n_classes: int, seed: int) -> Any:
    """`build(n_classes)`. Keras draws every unset seed from Python's generator, which is lent to it and put back."""
    keras = load_keras()
    if isinstance(build, keras.Model) or not callable(build):
        raise ValueError(f"network must be a function, build(n_classes), that returns a Keras model, not {build!r}.")
    state = random.getstate()
    random.seed(seed)
    try:
        network = build(n_classes)
        if not isinstance(network, keras.Model):
            raise ValueError(f"network must return a Keras model, but it returned {network!r}.")
        try:
            network(_CROPS)  # Some layers make their weights only now.
        except ValueError as error:
            raise ValueError(f"The network must take crops: begin it with keras.Input({_CROPS.shape[1:]}).") from error
        return network
    finally:
        random.setstate(state)


def _answers(network: Any) -> np.ndarray:
    return load_keras().ops.convert_to_numpy(network(_CROPS))


def checked(build: Builder, n_classes: int, seed: int) -> Any:
    """The seeded network, unless it gives no class probabilities or would carry weights from one fit to the next."""
    network = seeded(build, n_classes, seed)
    ending = f'End it with one output, Dense(n_classes, activation="softmax"), where n_classes is {n_classes} here.'
    if getattr(network(_CROPS), "shape", None) != (len(_CROPS), n_classes):
        raise ValueError(f"The network must give one number for each class. {ending}")
    output = _answers(network)
    if not (np.min(output) >= 0 and np.allclose(np.sum(output, axis=1), 1, atol=1e-3)):
        raise ValueError(f"The network must give probabilities that add up to 1. {ending}")
    if set(map(id, network.trainable_weights)) & set(map(id, seeded(build, n_classes, seed).weights)):
        raise ValueError("network returned the same layers twice. Make them inside the function, so each fit is new.")
    return network


def architecture_of(network: Any) -> Architecture | None:
    """A network as data, or None if it holds code: a Lambda, or a layer or function of the user's."""
    names: dict[str, str] = {}

    def plain(node: Any, is_link: bool = False) -> Any:
        """Keras numbers unnamed layers through a whole session. Here they are numbered within the network."""
        if isinstance(node, list):
            return [plain(item, is_link) for item in node]
        if not isinstance(node, dict):
            return names.get(node, node) if is_link and isinstance(node, str) else node
        if (kind := node.get("class_name")) and "module" in node:
            if kind == "Lambda" or str(node["module"]).partition(".")[0] != "keras":
                raise TypeError(kind)
            name = node["config"].get("name", "")
            if name.replace("_", "").startswith(kind.lower()):
                names.setdefault(name, f"{kind.lower()}_{len(names)}")
        # A model's layers come first, so that they are numbered before anything links to them.
        keys = sorted(node.keys() - _INCIDENTAL, key=lambda key: (key not in ("config", "layers"), key))
        return {key: plain(node[key], key in _LINKS) for key in keys}

    with suppress(TypeError, ValueError, NotImplementedError):
        architecture = Architecture(json.dumps(plain(json.loads(network.to_json()))))
        twin = seeded(architecture, 0, 0)
        twin.set_weights(network.get_weights())
        if np.allclose(_answers(twin), _answers(network), rtol=1e-6):  # The user's own "swish" is stored as Keras's.
            return architecture
    return None
