"""The Python interface."""

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from pcakit.arrays import Array
from pcakit_denoise.app import DenoiseSettings, Method, Quality
from pcakit_denoise.layout import Layout, groups_of
from pcakit_denoise.treatment import plan, treat


def denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    quality: Quality = "balanced",
    channel_axis: int | None = None,
    rgb: bool | None = None,
    strength: float = 1.0,
    method: Method = "nonlocal",
    components: int | str = 10,
) -> Array:
    """A denoised copy of ``image``, with its type, shape, range and mean. NaN pixels stay NaN.

    ``sigma`` is the deviation of white noise in the image's units. By default the noise is measured,
    and may be white, correlated or signal-dependent. ``strength`` multiplies either.

    Apart from ``channel_axis``, the last two axes are rows and columns, and any before them count
    frames. A last axis of length 4 or less is taken for channels unasked. Three channels are RGB
    and four are RGBA, whose alpha is left alone; ``rgb=False`` treats each channel by itself instead.
    """
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "uif":
        raise ValueError(f"Pixels must be integers or floats, not {pixels.dtype}.")
    options = {"sigma": sigma, "quality": quality, "strength": strength, "method": method}
    settings = DenoiseSettings.parse(options | {"components": components}, str)
    layout = _layout(pixels.shape, channel_axis, rgb)
    return treat(pixels, layout, plan(pixels, layout, settings))


def _layout(shape: tuple[int, ...], channel_axis: int | None, rgb: bool | None) -> Layout:
    if channel_axis is None and len(shape) > 2 and shape[-1] <= 4:
        channel_axis = -1
    if channel_axis is not None:
        channel_axis = normalize_axis_index(channel_axis, len(shape))
    spatial = [axis for axis in range(len(shape)) if axis != channel_axis]
    if len(spatial) < 2 or 0 in shape:
        raise ValueError(f"An image needs rows and columns, and this has shape {shape}.")
    channels = 1 if channel_axis is None else shape[channel_axis]
    colour = channels in (3, 4) and rgb is not False
    groups = groups_of(channels, rgb=colour, alpha=colour and channels == 4)
    return Layout(spatial[-2], spatial[-1], channel_axis, groups)
