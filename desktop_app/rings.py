"""A shape with holes as one outline.

After the outer ring, the outline goes out to each hole, round it, and back along the same line.
The even-odd rule then leaves the holes outside.
"""

from collections.abc import Sequence

from desktop_app.geometry import Outline, Point


def joined(rings: Sequence[Outline]) -> list[Point]:
    """The outer ring comes first. No ring repeats its first point."""
    outer, *holes = rings
    outline = list(outer)
    for hole in holes:
        outline += [outer[0], *hole, hole[0]]
    return outline


def rings_of(outline: Outline) -> list[list[Point]]:
    points, rings, start = list(outline), [], 0
    while start < len(points):
        try:
            end = points.index(points[start], start + 3)
        except ValueError:
            return [points]
        rings.append(points[start:end])
        start = end + (2 if start else 1)
    return rings if joined(rings) == points else [points]
