"""From an index, such as `[-5:5, 0:]`, to the cells that it means."""

from collections.abc import Callable
from types import EllipsisType
from typing import NamedTuple, SupportsIndex

from ._arguments import kind_of, whole_number
from ._results import Rect

Part = SupportsIndex | slice | EllipsisType
Index = Part | tuple[Part, Part] | Rect

# No cell is further than this from the origin.
_LIMIT = 2**60


class Axis(NamedTuple):
    """The rows or the columns that a board has."""

    name: str
    cells: range
    is_endless: bool

    def select(self, part: object, live: Callable[[], range]) -> range:
        """An open end is the board's edge, or where there is none, the end of the live cells."""
        part = slice(None) if part is Ellipsis else part
        if not isinstance(part, slice):
            start = self._coordinate(part)
            return self._on_board(start, start + 1)
        if part.step is not None and whole_number("a slice's step", part.step, -_LIMIT, _LIMIT) != 1:
            raise ValueError("a slice of a board cannot have a step; take it from the array, as in board[:, :][::2]")
        whole = live() if self.is_endless and (part.start is None or part.stop is None) else self.cells
        start = whole.start if part.start is None else self._coordinate(part.start)
        stop = whole.stop if part.stop is None else self._coordinate(part.stop)
        return self._on_board(start, stop) if start < stop or not self.is_endless else range(0)

    def _coordinate(self, value: object) -> int:
        return whole_number(f"a {self.name}", value, -_LIMIT, _LIMIT)

    def _on_board(self, start: int, stop: int) -> range:
        if min(start, stop) < self.cells.start or max(start, stop) > self.cells.stop:
            given = f"{self.name} {start} is" if stop == start + 1 else f"{self.name}s {start}:{stop} go"
            raise ValueError(
                f"{given} off the board, whose {self.name}s are {self.cells.start}:{self.cells.stop}; "
                "a board's middle is (0, 0)"
            )
        return range(start, max(start, stop))


def as_rect(name: str, value: object) -> Rect:
    """Takes any four integers."""
    if not isinstance(value, tuple | list) or len(value) != 4:
        raise TypeError(f"{name} must be (x, y, width, height), not {kind_of(value)}")
    x, y = (whole_number(f"the corner of {name}", at, -_LIMIT, _LIMIT) for at in value[:2])
    width, height = (whole_number(f"a side of {name}", side, 1, 2 * _LIMIT) for side in value[2:])
    return Rect(x, y, width, height)


def select(index: object, axes: tuple[Axis, Axis], bounds: Callable[[], Rect | None]) -> tuple[Rect, tuple[int, ...]]:
    """The area, and the shape of its array. As in NumPy, a single row or column has one axis fewer."""
    if index is None:
        raise TypeError("the index is None, which is the bounds of an empty board; to_numpy() works on any board")
    if isinstance(index, Rect):
        index = _slices(index)
    parts = index if isinstance(index, tuple) else (index, ...)
    if len(parts) != 2:
        raise ValueError(f"a board takes two indices, for rows and for columns, and not {len(parts)}")

    def live(axis: int) -> range:
        part = _slices(bounds() or Rect(0, 0, 0, 0))[axis]
        return range(part.start, part.stop)

    rows, columns = axes[0].select(parts[0], lambda: live(0)), axes[1].select(parts[1], lambda: live(1))
    area = Rect(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
    sides = zip(parts, (area.height, area.width), strict=True)
    return area, tuple(side for part, side in sides if isinstance(part, slice | EllipsisType))


def _slices(rect: Rect) -> tuple[slice, slice]:
    return slice(rect.y, rect.y + rect.height), slice(rect.x, rect.x + rect.width)
