"""`teralife.step`."""

from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _arrays, _native
from ._arguments import FilePath
from ._simulation import Simulation

Cell = TypeVar("Cell", bound=np.generic)

# The compiled module reads and writes these itself. Others go by way of bytes.
_DIRECT_TYPES = frozenset(map(np.dtype, "?bBhHiIlLqQfd"))
_BYTE = np.dtype(np.uint8)


class _Default(str):
    """Tells an argument that was left out from the same text, given."""


_WRAP = _Default("wrap")

# Looking a rule up takes longer than stepping a small board.
_recent_rules: dict[str, _native.Rule] = {}


def _look_up(text: str) -> _native.Rule:
    rule = _recent_rules.get(text)
    if rule is None:
        rule = _native.Rule(text)
        if len(_recent_rules) >= 256:
            _recent_rules.clear()
        if not rule.is_from_file:
            _recent_rules[text] = rule
    return rule


@overload
def step(
    cells: NDArray[Cell],
    generations: SupportsIndex = 1,
    rule: FilePath = "B3/S23",
    edges: str = _WRAP,
    engine: str = "auto",
    *,
    threads: SupportsIndex | None = None,
    memory: SupportsIndex | None = None,
) -> NDArray[Cell]: ...


@overload
def step(
    cells: ArrayLike,
    generations: SupportsIndex = 1,
    rule: FilePath = "B3/S23",
    edges: str = _WRAP,
    engine: str = "auto",
    *,
    threads: SupportsIndex | None = None,
    memory: SupportsIndex | None = None,
) -> NDArray[Any]: ...


def step(
    cells: ArrayLike,
    generations: SupportsIndex = 1,
    rule: FilePath = "B3/S23",
    edges: str = _WRAP,
    engine: str = "auto",
    *,
    threads: SupportsIndex | None = None,
    memory: SupportsIndex | None = None,
) -> NDArray[Any]:
    """Returns what a board, or each of a batch of boards, becomes: a new array of the same shape and type.

    Args:
        cells: H×W, or N×H×W for a batch, with any strides. Bools, integers, or floats that are whole numbers.
        generations: How far to advance.
        rule: Any of Golly's, such as "B36/S23", "Brian's Brain" or "WireWorld", or the path of a .rule file.
            B0 means what it says: no generation is complemented.
        edges: "wrap", "dead", "klein", "klein-sides", "cross-surface" or "sphere".
        engine: "auto", "cpu", "gpu" or "reference". One that is named is never swapped for another.
        threads: The most CPU threads to use. The default is one for each core.
        memory: The budget in bytes, the result included. The default is three quarters of what is free.

    Raises:
        ValueError: The shape is wrong, a value is not a state of the rule, or a name is not known.
        TypeError: An argument is of the wrong type, or the array's type cannot hold the rule's states.
        MemoryError: The work needs more than the budget.
        OSError: A rule's file cannot be read, or the GPU that was asked for is missing or has failed.

    >>> boards = np.zeros((1000, 5, 5), dtype=bool)
    >>> boards[:, 2, 1:4] = True
    >>> np.array_equal(step(boards, 2), boards)
    True
    """
    if isinstance(cells, Simulation):
        raise TypeError("step takes an array; a Simulation has advance(), and to_numpy() for its cells")
    array = _arrays.as_array(cells)
    if array.ndim not in (2, 3) or 0 in array.shape[-2:]:
        wanted = "(H, W), or (N, H, W) for a batch" if array.ndim not in (2, 3) else "at least one row and one column"
        raise ValueError(f"the cells have shape {array.shape}, and must have {wanted}")
    count, found = _arguments.generation_count(generations), _look_up(_arguments.rule_text(rule))
    limits = _arguments.threads_and_memory(threads, memory)
    edges, engine = _arguments.text("edges", edges), _arguments.text("engine", engine)
    dtype, states, flags = array.dtype, found.states, array.flags
    if states > 2:
        _arrays.check_holds(dtype, states)
    is_direct = flags.c_contiguous and flags.aligned and dtype in _DIRECT_TYPES and array.size > 0
    _arrays.check_room(array, dtype.itemsize + (not is_direct) + (dtype.itemsize > 1), limits[1])

    old = array if is_direct else _arrays.to_states(array, states)
    new = np.empty(array.shape, old.dtype)
    try:
        arrays = old.view(_BYTE), new.view(_BYTE), old.dtype.kind, old.itemsize
        _native.step(arrays, count, found, None if edges is _WRAP else edges, engine, limits)
    except ValueError as error:
        # If a cell is at fault, say which.
        raise _arrays.first_fault(array, states) or error from None
    return new if is_direct else new.view(dtype) if dtype.itemsize == 1 else new.astype(dtype)
