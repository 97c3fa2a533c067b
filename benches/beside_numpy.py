"""The Python package beside a NumPy stepper, as ratios within this run. `scripts/bench-python` builds it and runs this.

Our times are of the whole call, from an array to an array. It fails if a target is missed.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teralife

Array = NDArray[Any]


def totals(live: Array, edges: str) -> Array:
    """The live cells among all nine: rows are added first, and then columns.

    Filling a border and slicing is quicker than `np.roll`, on large boards and on small ones.
    """
    *boards, height, width = live.shape
    make = np.empty if edges == "wrap" else np.zeros
    padded = make((*boards, height + 2, width + 2), np.uint8)
    padded[..., 1:-1, 1:-1] = live
    if edges == "wrap":
        padded[..., 0, 1:-1], padded[..., -1, 1:-1] = live[..., -1, :], live[..., 0, :]
        padded[..., 0], padded[..., -1] = padded[..., -2], padded[..., 1]
    rows = padded[..., :-2, :] + padded[..., 1:-1, :]
    rows += padded[..., 2:, :]
    nine: Array = rows[..., :-2] + rows[..., 1:-1]
    nine += rows[..., 2:]
    return nine


def life(cells: Array, edges: str) -> Array:
    # With the cell itself taken off the total, only a count of 3, or of 2 with a live cell, gives 3.
    counts = totals(cells, edges)
    counts -= cells
    counts |= cells
    return np.equal(counts, 3).view(np.uint8)


def high_life(cells: Array, edges: str) -> Array:
    counts = totals(cells, edges) - cells
    lives: Array = ((counts | cells) == 3) | ((counts == 6) & (cells == 0))
    return lives.view(np.uint8)


def brians_brain(cells: Array, edges: str) -> Array:
    live = (cells == 1).view(np.uint8)
    after: Array = live + live + ((cells == 0) & (totals(live, edges) == 2))
    return after


def wireworld(cells: Array, edges: str) -> Array:
    heads = totals((cells == 1).view(np.uint8), edges)
    fires = ((cells == 3) & (heads - 1 < 2)).view(np.uint8)
    after: Array = cells + (cells - 1 < 2) - fires - fires
    return after


RULES = {"Life": (life, 2), "HighLife": (high_life, 2), "Brian's Brain": (brians_brain, 3), "WireWorld": (wireworld, 4)}


class Work(NamedTuple):
    shape: tuple[int, ...]
    generations: int
    target: float | None = None
    rule: str = "Life"
    edges: str = "wrap"
    dtype: str = "uint8"
    is_transposed: bool = False

    def __str__(self) -> str:
        own = [f"{'×'.join(map(str, self.shape))}, {self.generations}", self.rule, self.edges, self.dtype]
        return ", ".join(own + ["transposed"] * self.is_transposed)

    def with_numpy(self, cells: Array) -> Array:
        board = np.ascontiguousarray(cells, np.uint8)
        for _ in range(self.generations):
            board = RULES[self.rule][0](board, self.edges)
        return board.astype(cells.dtype, copy=False)

    def with_teralife(self, cells: Array) -> Array:
        return teralife.step(cells, self.generations, self.rule, self.edges)


WORK = [
    Work((50_000, 25, 25), 5, target=15),
    Work((4096, 4096), 100, target=50),
    Work((64, 64), 1, target=1),
    Work((50_000, 25, 25), 5, dtype="bool"),
    Work((50_000, 25, 25), 5, dtype="int64"),
    Work((50_000, 25, 25), 5, dtype="float32"),
    Work((50_000, 25, 25), 5, edges="dead"),
    Work((50_000, 25, 25), 5, rule="HighLife"),
    Work((50_000, 25, 25), 5, rule="Brian's Brain"),
    Work((50_000, 25, 25), 5, rule="WireWorld"),
    Work((200_000, 8, 8), 5),
    Work((64, 32, 32), 1),
    Work((2000, 64, 64), 50),
    Work((100, 256, 256), 50),
    Work((4096, 4096), 100, dtype="int64"),
    Work((4096, 4096), 100, is_transposed=True),
    Work((4096, 4096), 1),
    Work((512, 512), 1),
    Work((16, 16), 1),
    Work((64, 64), 1, dtype="int64"),
    Work((64, 64), 1, rule="Brian's Brain"),
    Work((64, 64), 1, rule="WireWorld"),
]


def seconds_each(call: Callable[[], object]) -> float:
    """Repeats a short call for a tenth of a second."""
    began, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < 0.1:
        call()
        calls += 1
    return elapsed / calls


def compare(work: Work) -> bool:
    cells = np.random.default_rng(1).integers(0, RULES[work.rule][1], work.shape, np.uint8).astype(work.dtype)
    cells = cells.T if work.is_transposed else cells
    if not np.array_equal(work.with_teralife(cells), work.with_numpy(cells)):
        sys.exit(f"the results differ for {work}")
    # The two take turns, so that other load on the machine slows both alike.
    contenders = partial(work.with_teralife, cells), partial(work.with_numpy, cells)
    ours, numpys = np.min([[seconds_each(call) for call in contenders] for _ in range(3)], axis=0)
    is_met = work.target is None or numpys / ours >= work.target
    verdict, target = ("", "") if work.target is None else ("ok" if is_met else "MISS", f"≥ {work.target}")
    print(f"{verdict:4} {work!s:48} {numpys / ours:7.1f} {target:5} {ours * 1e3:.4g} against {numpys * 1e3:.4g} ms")
    return bool(is_met)


def time_import() -> bool:
    script = "import time, numpy; began = time.perf_counter(); import teralife; print(time.perf_counter() - began)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))
    print(f"{'ok' if seconds < 0.1 else 'MISS':4} {'import teralife, after NumPy':48} {seconds:7.3f} < 0.1 seconds")
    return seconds < 0.1


def main() -> int:
    """Any arguments are texts, and only the work whose name has one of them is timed."""
    print(f"Python {sys.version.split()[0]}, NumPy {np.__version__}")
    chosen = [work for work in WORK if any(text in str(work) for text in sys.argv[1:] or [""])]
    misses = [time_import(), *map(compare, chosen)].count(False)
    print(f"\n{misses} targets missed")
    return min(misses, 1)


if __name__ == "__main__":
    sys.exit(main())
