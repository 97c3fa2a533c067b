"""What the arguments of a new `Simulation` mean."""

import numbers
import os
from typing import Any

import numpy as np

from . import _arguments, _arrays, _native

# Cells, a file's content, or a name with whether it can only be that of a file.
Source = _arrays.States | bytes | tuple[str, bool]


def pattern_names() -> list[str]:
    """The names of the built-in patterns, any of which a `Simulation` opens."""
    return _native.pattern_names()


def source_of(pattern: object, rule: str | None, memory: int | None) -> Source | None:
    if pattern is None:
        return None
    if isinstance(pattern, os.PathLike):
        return _arguments.file_path(pattern), True
    if isinstance(pattern, str):
        return _text_or_name(pattern)
    if isinstance(pattern, bytes | bytearray):
        return bytes(pattern)
    array = _arrays.as_array(pattern)
    if array.ndim != 2 or array.size == 0:
        hint = "; teralife.step takes a batch" if array.ndim == 3 else "; for an empty board, give size="
        raise ValueError(f"the cells have shape {array.shape}, and must be (H, W) with at least one cell{hint}")
    return _arrays.to_states_within(array, 2 if rule is None else _native.Rule(rule).states, memory)


def _text_or_name(pattern: str) -> Source:
    """A file wins over anything else, as on the command line."""
    path = os.path.expanduser(pattern)
    if os.path.isfile(path):
        return path, True
    if "\n" in pattern or pattern.rstrip().endswith("!"):
        return pattern.encode()
    if not pattern.strip() or pattern == "-":
        raise ValueError(f"{pattern!r} is not a pattern's name, file or text")
    # No name or apgcode has these, so the error will be that of a missing file.
    is_file = not pattern.startswith("soup:") and any(mark in pattern for mark in "./\\")
    return pattern.encode() if "$" in pattern and not is_file else (path, is_file)


def size_text(size: object) -> str | None:
    """As the command line spells it."""
    if size is None or isinstance(size, str):
        return size
    size = size.tolist() if isinstance(size, np.ndarray) else size
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be one side or (width, height), not {len(sides)} numbers")
    return "x".join(str(_arguments.whole_number("size", side, 0, 2**63)) for side in sides)


def soup_and_seed(soup: Any, seed: object, has_pattern: bool) -> tuple[float | None, int | None]:
    """As on the command line, a seed alone means a soup of one half."""
    if soup is not None and (isinstance(soup, bool) or not isinstance(soup, numbers.Real)):
        raise TypeError(f"soup must be a density from 0 to 1, not {_arguments.kind_of(soup)}")
    if soup is not None and (soup < 0 or not soup <= 1):
        raise ValueError(f"soup must be a density from 0 to 1, not {soup}")
    if seed is None:
        return None if soup is None else float(soup), None
    if soup is None and has_pattern:
        raise ValueError("a seed is of no use without soup=, which would put a soup under the pattern")
    return 0.5 if soup is None else float(soup), _arguments.whole_number("seed", seed, 0, 2**64 - 1)
