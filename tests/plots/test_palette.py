"""Colours stay apart for colour-blind readers, in the light theme and in the dark one."""

import itertools

import numpy as np
import pytest
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from latentbounds.plots import COLOURS, draw_codes

# From Machado, Oliveira and Fernandes (2009), at full severity. They act on linear RGB.
VISION = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def least_distance(colours, vision, theme="light"):
    """Between any two of the colours, in CIELAB, where about 2 is just noticeable."""
    rgb = to_rgba_array(colours)[:, :3]
    if theme == "dark":  # the style sheet's invert(0.932) hue-rotate(180deg) brightness(1.15)
        rgb = 0.932 - 0.864 * rgb
        rgb = np.clip(1.15 * (2 * rgb @ [[0.213], [0.715], [0.072]] - rgb), 0, 1)
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(linear @ np.transpose(VISION[vision]), 0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2))


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("vision", VISION)
def test_the_roles_and_the_digits_can_be_told_apart(vision, theme):
    ax = Figure().subplots()
    draw_codes(ax, np.zeros((10, 2)), range(10))
    for colours in [list(COLOURS.values()), ax.collections[0].get_facecolor()]:
        assert least_distance(colours, vision, theme) > 10


def test_a_red_and_a_green_would_not_pass():
    pair = ["tab:red", "tab:green"]
    assert least_distance(pair, "deutan") < 10 < 100 < least_distance(pair, "usual")
