"""Figures as pictures, sliders and animations that need no kernel, so that a saved notebook and the book show them."""

import base64
import html
import io
import json
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
from IPython import get_ipython
from IPython.display import display
from PIL import Image

_SHOWN_DPI = 96  # Pictures are shown smaller than they are drawn, which keeps them sharp.
_SLIDE = (
    "const [value, picture] = JSON.parse(this.dataset.frames)[this.value];"
    "this.nextElementSibling.textContent = value; this.setAttribute('aria-valuetext', value);"
    "this.closest('div').querySelector('img').src = picture"
)
_PLAY = (
    "const range = this.parentElement.querySelector('input');"
    "const step = () => { range.value = (+range.value + 1) % (+range.max + 1); range.oninput() };"
    "this.timer = this.timer ? clearInterval(this.timer) : setInterval(step, 1000 / this.dataset.fps);"
    "this.textContent = this.timer ? 'Pause' : 'Play'"
)


def png(figure: Any, dpi: float | None = None) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def pdf(figure: Any) -> bytes:
    """With TrueType fonts, since many publishers refuse Type 3, and with no date, so that reruns are identical."""
    buffer = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):
        figure.savefig(buffer, format="pdf", bbox_inches="tight", metadata={"CreationDate": None})
    return buffer.getvalue()


def _width(picture: bytes) -> int:
    image = Image.open(io.BytesIO(picture))
    return round(image.width * _SHOWN_DPI / image.info["dpi"][0])


def show(picture: bytes, alt: str) -> None:
    """Display a PNG in a notebook with its alt text, which `IPython.display.Image` does not take in Colab."""
    if get_ipython():
        content = {"image/png": base64.b64encode(picture).decode(), "text/plain": "<Figure>"}
        display(content, metadata={"image/png": {"width": _width(picture), "alt": alt}}, raw=True)


def _address(picture: bytes) -> str:
    """A PNG in 256 colours, which takes a third of the bytes, as a data URL. The background stays white."""
    small = Image.open(io.BytesIO(picture)).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    colors = np.reshape(small.getpalette() or [], (-1, 3))
    colors[colors.min(axis=1) >= 245] = 255
    small.putpalette(colors.ravel().tolist())
    buffer = io.BytesIO()
    small.save(buffer, "PNG")
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def slider(pictures: Mapping[str, bytes], start: int, label: str, alt: str, fps: float = 0) -> str:
    """HTML for a slider that swaps among PNG pictures, each named by its value. With `fps`, a button plays them."""
    frames = [(value, _address(picture)) for value, picture in pictures.items()]
    value, address = frames[start]
    button = f'<button type="button" data-fps="{fps}" style="width: 5em" onclick="{_PLAY}">Play</button> '
    return (
        f'<div class="skelnb-slider tex2jax_ignore mathjax_ignore">{button if fps else ""}<label>{html.escape(label)} '
        f'<input type="range" min="0" max="{len(frames) - 1}" value="{start}" style="vertical-align: middle" '
        f'autocomplete="off" data-frames="{html.escape(json.dumps(frames))}" oninput="{_SLIDE}" '
        'data-lm-suppress-shortcuts="true" onkeydown="event.stopPropagation()"> '  # Or JupyterLab takes the arrows.
        f'<b>{html.escape(value)}</b></label><br><img alt="{html.escape(alt)}" width="{_width(pictures[value])}" '
        f'style="max-width: 100%; height: auto" src="{address}"></div>'
    )
