"""Figures as pictures, sliders and animations that need no kernel, so that a saved notebook and the book show them."""

import base64
import html
import io
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from IPython.display import display
from PIL import Image

_SHOWN_SHARE = 0.8  # Pictures are shown smaller than they are drawn, which keeps them sharp.
_SLIDE = (
    "const [value, picture] = JSON.parse(this.dataset.frames)[this.value];"
    "this.nextElementSibling.textContent = value; this.setAttribute('aria-valuetext', value);"
    "this.closest('div').querySelector('img').src = picture"
)


def png(figure: Any) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()


def _width(picture: bytes) -> int:
    return round(_SHOWN_SHARE * Image.open(io.BytesIO(picture)).width)


def show(picture: bytes, alt: str) -> None:
    """Display a PNG with its alt text, which `IPython.display.Image` does not take in Colab."""
    content = {"image/png": base64.b64encode(picture).decode(), "text/plain": "<Figure>"}
    display(content, metadata={"image/png": {"width": _width(picture), "alt": alt}}, raw=True)


def _address(picture: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _image(picture: bytes, kind: str, alt: str, size: str = "") -> str:
    return (
        f'<img alt="{html.escape(alt)}" {size} style="max-width: 100%; height: auto" src="{_address(picture, kind)}">'
    )


def _with_palette(picture: Image.Image) -> Image.Image:
    """In 256 colours, which takes a third of the bytes. The background stays white."""
    small = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    colors = np.reshape(small.getpalette() or [], (-1, 3))
    colors[colors.min(axis=1) >= 245] = 255
    small.putpalette(colors.ravel().tolist())
    return small


def _paletted(picture: bytes) -> bytes:
    buffer = io.BytesIO()
    _with_palette(Image.open(io.BytesIO(picture))).save(buffer, "PNG")
    return buffer.getvalue()


def slider(pictures: Mapping[str, bytes], start: int, label: str, alt: str) -> str:
    """HTML for a slider that swaps among PNG pictures, each named by the value that it shows."""
    small = [(value, _paletted(picture)) for value, picture in pictures.items()]
    frames = html.escape(json.dumps([(value, _address(picture, "png")) for value, picture in small]))
    value, picture = small[start]
    return (
        f'<div class="skelnb-slider tex2jax_ignore mathjax_ignore"><label>{html.escape(label)} '
        f'<input type="range" min="0" max="{len(small) - 1}" value="{start}" style="vertical-align: middle" '
        f'autocomplete="off" data-frames="{frames}" oninput="{_SLIDE}"> <b>{html.escape(value)}</b></label><br>'
        + _image(picture, "png", alt, f'width="{_width(picture)}"')
        + "</div>"
    )


def animation(figure: Any, update: Callable[[int], Any], n_frames: int, fps: float, alt: str) -> str:
    """HTML for a GIF of a figure, which `update(frame)` changes. It rests on the last frame, and then repeats."""
    pictures = []
    for frame in range(n_frames):
        update(frame)
        figure.canvas.draw()
        figure.set_layout_engine("none")  # The first frame's layout holds, so nothing shakes.
        pictures.append(Image.fromarray(np.array(figure.canvas.buffer_rgba())).convert("RGB"))
    sampled = Image.fromarray(
        np.vstack([np.asarray(picture) for picture in [*pictures[:: n_frames // 3 + 1], pictures[-1]]])
    )
    palette = _with_palette(sampled)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    gif, durations = io.BytesIO(), [1000 / fps] * (n_frames - 1) + [1000 / fps + 800]
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=durations if rest else 1000, loop=0)
    return _image(gif.getvalue(), "gif", alt)
