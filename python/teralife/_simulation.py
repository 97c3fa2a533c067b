"""`teralife.Simulation`."""

import copy
import os
import threading
import time
import warnings
import weakref
from collections.abc import Sequence
from typing import Any, SupportsFloat, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments, _arrays, _native, _opening, _regions
from ._arguments import FilePath, whole_number
from ._arrays import States
from ._results import Census, Picture, Rect

# The version of what `__getstate__` returns. Every later release must load every version.
_PICKLE_VERSION = 1

Area = tuple[int, int, int, int]


class Simulation:
    """A board of cells under a rule.

    Coordinates are Golly's, here as in files and in the window: x grows rightwards, y downwards, and the middle of a
    bounded board is (0, 0). Index a board as an array, rows first: `board[y, x]` or `board[top:bottom, left:right]`.
    A negative index is a coordinate like any other, and does not count from the end.

    Calls from several threads take turns. `pickle` and `copy` keep the cells, rule, edges and generation.

    Args:
        pattern: A built-in name such as "acorn", an apgcode, a file's path, a file's text or bytes, or an H×W array.
            An array makes a torus of its own size. Any other pattern lies on the unbounded plane, unless it names a
            grid. With none, the board is empty.
        size: One side, (width, height), or "unbounded". A side of 0 is endless.
        edges: "wrap", which is the default, "dead", "klein", "klein-sides", "cross-surface" or "sphere".
        rule: Any of Golly's, or the path of a .rule file. The default is the pattern's own, or else Life.
        soup: Fills the board, or 1024×1024 cells of the plane, at random with this density.
        seed: The same seed, density and size give the same cells everywhere. Alone, it means `soup=0.5`.
        format: How to read a file that could be read in two ways. The error names the choices.
        keep_states: Whether a file with a History or Super rule keeps its markings. It does if `rule` is given.
        engine: "auto", "cpu", "gpu", "hashlife" or "reference". One that is named is never swapped for another.
        threads: The most CPU threads to use. The default is one for each core.
        adapter: The GPU whose name contains this text.
        memory: The budget in bytes. The default is three quarters of what is free.

    Raises:
        ValueError: The pattern, rule or another argument is malformed, or they do not fit together.
        TypeError: An argument is of the wrong type.
        MemoryError: The board needs more than the budget.
        OSError: A file cannot be read, or the GPU that was asked for is missing or has failed.

    >>> board = Simulation("glider")
    >>> board.advance(400)
    >>> board.bounds
    Rect(x=100, y=100, width=3, height=3)
    >>> board[100:103, 100:103]
    array([[0, 1, 0],
           [0, 0, 1],
           [1, 1, 1]], dtype=uint8)
    """

    # Otherwise Python would iterate by asking for row 0, row 1 and so on, which on the plane never ends.
    __iter__ = None

    def __init__(
        self,
        pattern: FilePath | bytes | ArrayLike | None = None,
        *,
        size: SupportsIndex | Sequence[SupportsIndex] | str | None = None,
        edges: str | None = None,
        rule: FilePath | None = None,
        soup: SupportsFloat | None = None,
        seed: SupportsIndex | None = None,
        format: str | None = None,
        keep_states: bool = False,
        engine: str = "auto",
        threads: SupportsIndex | None = None,
        adapter: str | None = None,
        memory: SupportsIndex | None = None,
    ) -> None:
        if isinstance(pattern, Simulation):
            raise TypeError("to copy a board, call its copy(); for its cells alone, pass its to_numpy()")
        threads, memory = _arguments.threads_and_memory(threads, memory)
        soup, seed = _opening.soup_and_seed(soup, seed, has_pattern=pattern is not None)
        rule = None if rule is None else _arguments.rule_text(rule)
        for name, value in (("edges", edges), ("format", format), ("adapter", adapter)):
            if value is not None:
                _arguments.text(name, value)
        self._machine: dict[str, Any] = {
            "engine": _arguments.text("engine", engine),
            "threads": threads,
            "adapter": adapter,
            "memory": memory,
        }
        options = {"size": _opening.size_text(size), "edges": edges, "rule": rule, "soup": soup, "seed": seed}
        options |= {"format": format, "keep_states": bool(keep_states) or rule is not None, **self._machine}
        self._board = _native.Board(_opening.source_of(pattern, rule, memory), options)
        self._make_locks()
        _boards[id(self)] = self
        self._seed = self._board.seed
        self._rule, self._states, self._topology, self._edges, (width, height), limits = self._board.describe()
        self._limits = Rect(*limits)
        self._axes = (
            _regions.Axis("row", range(limits[1], limits[1] + limits[3]), is_endless=height == 0),
            _regions.Axis("column", range(limits[0], limits[0] + limits[2]), is_endless=width == 0),
        )

    def _make_locks(self) -> None:
        # A signal handler may use the board in the middle of a call, on the same thread.
        self._turn, self._advancing = threading.RLock(), threading.RLock()

    def advance(self, generations: SupportsIndex = 1) -> None:
        """Advances by exactly this many generations.

        After Ctrl-C or an error the board is at a whole generation, and `generation` says which. Meanwhile other
        threads can use the board, and find it at whole generations too.
        """
        left = _arguments.generation_count(generations)
        with self._advancing:
            while left:
                with self._turn:
                    left -= self._board.advance_briefly(left)
                if left and threading.active_count() > 1:
                    # Locks are not fair, so a thread that is waiting for a turn needs time to take it.
                    time.sleep(0.0005)

    @property
    def generation(self) -> int:
        """The present generation, counted from the pattern's own."""
        with self._turn:
            return self._board.generation()

    @property
    def population(self) -> int:
        """The number of live cells, which are those that are not in state 0."""
        with self._turn:
            return self._board.population_and_bounds()[0]

    @property
    def bounds(self) -> Rect | None:
        """The box round the live cells, if there are any."""
        with self._turn:
            bounds = self._board.population_and_bounds()[1]
        return None if bounds is None else Rect(*bounds)

    @property
    def digest(self) -> str:
        """Sixteen hexadecimal digits that depend only on which cells are live, and on their states."""
        with self._turn:
            return self._board.digest()

    @property
    def engine(self) -> str:
        """The engine that holds the cells now. It is never "auto"."""
        with self._turn:
            return self._board.engine()

    @property
    def rule(self) -> str:
        """The rule, in its canonical spelling."""
        return self._rule

    @property
    def states(self) -> int:
        """How many states a cell can be in. State 0 is the empty background."""
        return self._states

    @property
    def area(self) -> Rect | None:
        """The cells of a bounded board. It is None if a side is endless."""
        return None if any(axis.is_endless for axis in self._axes) else self._limits

    @property
    def edges(self) -> str | None:
        """What lies past the edges. It is None on the unbounded plane."""
        return self._edges

    @property
    def seed(self) -> int | None:
        """The seed that gives this board's first soup again, if it had one."""
        return self._seed

    def to_numpy(self) -> States:
        """A copy of the cells, rows first: all of a bounded board, or on the plane those within `bounds`."""
        return self[:, :]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a board's cells are on its engine, so an array of them is always a copy")
        return np.asarray(self.to_numpy(), dtype)

    @overload
    def __getitem__(self, index: tuple[SupportsIndex, SupportsIndex]) -> int: ...

    @overload
    def __getitem__(self, index: Rect | slice | tuple[slice, slice] | None) -> States: ...

    @overload
    def __getitem__(self, index: _regions.Index) -> Any: ...

    def __getitem__(self, index: _regions.Index | None) -> States | int:
        """A copy of a region, or one cell's state. An open end is the board's edge, or else the last live cell."""
        with self._turn:
            area, shape = _regions.select(index, self._axes, lambda: self.bounds)
            cells = self._board.read(area) if area.width and area.height else np.zeros(0, np.uint8)
        return cells.reshape(shape) if shape else int(cells[0])

    def __setitem__(self, index: _regions.Index, value: ArrayLike) -> None:
        """Replaces a region with an array, or fills it with one state. If that fails, no cell has changed."""
        array = _arrays.as_array(value)
        with self._turn:
            area, shape = _regions.select(index, self._axes, lambda: self.bounds)
            sides = zip(array.shape[::-1], shape[::-1], strict=False)
            if array.ndim > len(shape) or any(given not in (1, wanted) for given, wanted in sides):
                raise ValueError(f"an array of shape {array.shape} does not fit a region of shape {shape}")
            states = _arrays.to_states_within(array, self._states, self._machine["memory"])
            if not (area.width and area.height):
                return
            if states.size == 1:
                self._board.fill(area, int(states.flat[0]))
                return
            if states.shape != shape:
                _native.check_room(area.width * area.height, f"a region of shape {shape}", self._machine["memory"])
            self._board.write(area, np.ascontiguousarray(np.broadcast_to(states, shape)).ravel())

    def save(self, path: FilePath) -> None:
        """Saves as .rle, .cells, .mc, .pbm or .planes, with an optional .gz.

        A file that is already there is replaced only once the new one is whole.
        """
        name = _arguments.file_path(path)
        with self._turn:
            self._board.save(name)

    def census(self, area: Area | None = None) -> Census:
        """Counts the still lifes, oscillators and spaceships: all of them, or those with a cell in an area.

        Args:
            area: A `Rect`, or any (x, y, width, height).

        >>> board = Simulation("r-pentomino")
        >>> board.advance(1200)
        >>> census = board.census()
        >>> [(census.names[code], count) for code, count in census.items()][:2]
        [('block', 8), ('glider', 6)]
        """
        with self._turn:
            kinds, unsettled_cells = self._board.census(None if area is None else _regions.as_rect("area", area))
        census = Census((apgcode, count) for apgcode, _, count, _ in kinds)
        census.names = {apgcode: name for apgcode, name, _, _ in kinds if name}
        census.examples = {apgcode: [Rect(*box) for box in boxes] for apgcode, _, _, boxes in kinds}
        census.unsettled_cells = unsettled_cells
        return census

    def picture(self, *, view: Area | None = None, pixels: int = 480, theme: str = "classic") -> Picture:
        """A PNG of the board as it is.

        Args:
            view: The cells to show, as (x, y, width, height). The default is the board, or on the plane the pattern.
            pixels: The most pixels on a side, from 16 to 8192.
            theme: "classic", "light", "fates" or "activity".
        """
        with self._turn:
            return Picture(self._board.png(_look(view, False, theme, pixels)), "png")

    def animate(
        self,
        generations: SupportsIndex = 100,
        *,
        frames: int = 301,
        fps: int = 20,
        follow: bool = False,
        view: Area | None = None,
        pixels: int = 480,
        theme: str = "classic",
    ) -> Picture:
        """A GIF of the generations to come. It runs a copy, so the board stays as it is.

        Args:
            generations: How far to run.
            frames: The most frames. If there are more generations, some are skipped.
            fps: Frames a second, up to 50.
            follow: Whether to keep the pattern in view as it moves, or with `view` the spaceship that starts there.
            view: As in `picture`. On the plane, the default is all that the pattern will use.
            pixels: As in `picture`.
            theme: As in `picture`.
        """
        # It is slow to import, and only this needs it.
        import tempfile

        look, count = _look(view, follow, theme, pixels), _arguments.generation_count(generations)
        frames, fps = whole_number("frames", frames, 2, 1_000_000), whole_number("fps", fps, 1, 50)
        with self._turn, tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "animation.gif")
            self._board.gif(path, look, count, frames, fps)
            with open(path, "rb") as file:
                return Picture(file.read(), "gif")

    def copy(self) -> "Simulation":
        """Another board with the same cells, rule, edges and generation."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            file = self._board.to_bytes()
        others = {name: value for name, value in vars(self).items() if name not in _OWN_ATTRIBUTES}
        return {"version": _PICKLE_VERSION, "file": file, "machine": self._machine, "seed": self._seed, "dict": others}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise ValueError("this board was pickled by a later version of Teralife; upgrade to load it")
        try:
            Simulation.__init__(self, state["file"], keep_states=True, **state["machine"])
        except (OSError, MemoryError) as error:
            # The cells matter more than the settings, which may have been for another machine.
            Simulation.__init__(self, state["file"], keep_states=True)
            warnings.warn(f"the board has the default engine and budget, since with its own {error}", stacklevel=2)
        self._seed = state["seed"]
        vars(self).update(state["dict"])

    def __repr__(self) -> str:
        with self._turn:
            progress = f"generation {self.generation:,}, population {self.population:,}"
        return f"<teralife.Simulation: {self._rule}, {self._topology}, {progress}>"

    def _repr_png_(self) -> bytes:
        return self.picture().data


# What `__init__` sets. Anything else was added by the user or a subclass, and is pickled as it is.
_OWN_ATTRIBUTES = {
    "_machine",
    "_board",
    "_turn",
    "_advancing",
    "_seed",
    "_rule",
    "_states",
    "_topology",
    "_edges",
    "_limits",
    "_axes",
}


def _free_locks() -> None:
    """The threads that held them do not exist in a forked process."""
    for board in list(_boards.values()):
        board._make_locks()


_boards: weakref.WeakValueDictionary[int, Simulation] = weakref.WeakValueDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_locks)


def _look(view: Area | None, follow: bool, theme: str, pixels: int) -> tuple[Area | None, bool, str, int]:
    area = None if view is None else _regions.as_rect("view", view)
    return area, bool(follow), _arguments.text("theme", theme), whole_number("pixels", pixels, 16, 8192)
