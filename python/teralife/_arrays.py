"""From any array to the contiguous bytes that the engines take, without changing a value."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import kind_of

States = NDArray[np.uint8]

# Cells that fit in a processor's cache.
_SLAB = 1 << 18


def as_array(cells: object) -> NDArray[Any]:
    """An array of real numbers, which is not a copy if it can be helped."""
    array: NDArray[Any]
    if type(cells) is np.ndarray:
        array = cells
    elif isinstance(cells, np.ma.MaskedArray) and np.ma.getmaskarray(cells).any():
        raise ValueError("some cells are masked, and so have no state; use the array's filled() method")
    else:
        array = np.asarray(cells)
    if array.dtype.kind not in "biuf":
        given = f"an array of {array.dtype}" if array.ndim else kind_of(cells)
        raise TypeError(f"the cells must be an array of bools, integers or floats, not {given}")
    return array


def check_room(array: NDArray[Any], bytes_each: int, memory: int | None) -> None:
    """Refuses work that needs so many bytes for each cell. A broadcast or mapped array may be far past the memory."""
    if memory is not None or array.size > 1 << 20:
        _native.check_room(array.size * bytes_each, f"an array of shape {array.shape}", memory)


def to_states(array: NDArray[Any], states: int) -> States:
    """The cells at a byte each, in reading order. They may be a view of the array."""
    kind = array.dtype.kind
    if kind == "b":
        # NumPy takes any byte but 0 for True.
        cells = _to_bytes(array.view(np.uint8))
        return cells if cells.max(initial=0) <= 1 else np.minimum(cells, 1)
    # A NaN fails every comparison.
    is_in_range = array.max(initial=0) < states and (kind == "u" or array.min(initial=0) >= 0)
    if is_in_range:
        cells = _to_bytes(array)
        if kind != "f" or np.array_equal(cells, array):
            return cells
    raise first_fault(array, states) or ValueError("the array changed while it was being read")


def to_states_within(array: NDArray[Any], states: int, memory: int | None) -> States:
    """As `to_states`, but first refuses a copy that would pass the budget."""
    if array.itemsize > 1 or not array.flags.c_contiguous:
        check_room(array, 2, memory)
    return to_states(array, states)


def _to_bytes(array: NDArray[Any]) -> States:
    if array.itemsize == 1 and array.flags.c_contiguous:
        return array.view(np.uint8)
    if array.size <= _SLAB or abs(array.strides[-1]) == min(map(abs, array.strides)):
        return array.astype(np.uint8, order="C")
    # Transposing is several times as fast from a copy of a slab, which is in the cache.
    cells = np.empty(array.shape, np.uint8)
    is_interleaved = array.ndim == 3 and abs(array.strides[0]) < abs(array.strides[1])
    source, target = (array.swapaxes(0, 1), cells.swapaxes(0, 1)) if is_interleaved else (array, cells)
    count = _SLAB * len(source) // source.size
    for start in range(0, len(source), count or 1):
        if count:
            target[start : start + count] = source[start : start + count].astype(np.uint8, order="K")
        else:
            target[start] = _to_bytes(source[start])
    return cells


def first_fault(array: NDArray[Any], states: int) -> ValueError | None:
    """An error that names the first cell that is not a state, if there is one."""
    is_state = (array >= 0) & (array <= states - 1)
    if array.dtype.kind == "f":
        is_state &= array == np.floor(array)
    if np.all(is_state):
        return None
    index = np.unravel_index(np.argmin(is_state), array.shape)
    value = array[index]
    place = f"the cell at [{', '.join(map(str, index))}]" if index else "the value"
    allowed = "0 and 1" if states == 2 else f"0 to {states - 1}"
    hint = "; for every cell that is not 0 to be live, pass cells != 0" if states == 2 and index and value > 1 else ""
    return ValueError(f"{place} is {'NaN' if value != value else value}, but the rule's states are {allowed}{hint}")


def check_holds(dtype: np.dtype[Any], states: int) -> None:
    """Refuses a type that could not hold the result."""
    if states > (2 if dtype.kind == "b" else 128 if dtype == np.int8 else 256):
        raise TypeError(f"an array of {dtype} cannot hold the rule's {states} states; use cells.astype(numpy.uint8)")
