"""Checks of the arguments that are not arrays."""

import operator
import os
from typing import Any

FilePath = str | os.PathLike[str]

_MOST_GENERATIONS = 2**128 - 1


def kind_of(value: object) -> str:
    """What to call a value of the wrong type."""
    return "None" if value is None else type(value).__name__


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    """Takes Python's and NumPy's integers. As in `range`, a float is refused even if it is whole."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {kind_of(value)}")
    if not least <= number <= most:
        limit = f"at least {least:,}" if number < least else f"at most {most:,}"
        shown = f"{number:,}" if number.bit_length() < 200 else f"a number of {number.bit_length():,} bits"
        raise ValueError(f"{name} must be {limit}, not {shown}")
    return number


def generation_count(generations: object) -> int:
    return whole_number("generations", generations, 0, _MOST_GENERATIONS)


def threads_and_memory(threads: object, memory: object) -> tuple[int | None, int | None]:
    return (
        None if threads is None else whole_number("threads", threads, 1, 4096),
        None if memory is None else whole_number("memory", memory, 1, 2**63 - 1),
    )


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {kind_of(value)}")
    return value


def rule_text(rule: object) -> str:
    """A rule is text, or the path of its file."""
    if isinstance(rule, str):
        return rule
    return text("rule", os.fspath(rule) if isinstance(rule, os.PathLike) else rule)


def file_path(path: FilePath) -> str:
    return os.path.expanduser(os.fsdecode(path))
