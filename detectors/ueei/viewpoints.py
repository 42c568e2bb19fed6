"""Single-pass clustering of comments into viewpoints (section 3.2)."""

from typing import NamedTuple

import numpy as np

from detectors.arrays import Floats


class Viewpoint(NamedTuple):
    members: list[int]
    typical: int
    """The member nearest its centre."""
    centre: Floats


def viewpoints_of(vectors: Floats, similarity: float, most: int) -> list[Viewpoint]:
    """Each comment joins the nearest cluster if that is similar enough, or else begins one. The largest come first."""
    directions, sums, clusters = _unit(vectors), np.zeros_like(vectors), list[list[int]]()
    for place, direction in enumerate(directions):
        cosines = _unit(sums[: len(clusters)]) @ direction
        home = int(cosines.argmax()) if clusters and cosines.max() >= similarity else len(clusters)
        if home == len(clusters):
            clusters.append([])
        clusters[home].append(place)
        sums[home] += direction
    return [
        Viewpoint(own, own[int((directions[own] @ directions[own].sum(0)).argmax())], vectors[own].mean(0))
        for own in sorted(clusters, key=len, reverse=True)[:most]
    ]


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return unit
