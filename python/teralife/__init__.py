"""Conway's Game of Life and its relatives for NumPy arrays: exact, and fast on the CPU or the GPU.

`step` advances an array, or a batch of them. A `Simulation` keeps its cells on an engine from one call to the next,
and also has the unbounded plane, pattern files, censuses and pictures.

>>> import teralife
>>> teralife.step([[0, 0, 0], [1, 1, 1], [0, 0, 0]], edges="dead")
array([[0, 1, 0],
       [0, 1, 0],
       [0, 1, 0]])
>>> board = teralife.Simulation("acorn")
>>> board.advance(5206)
>>> board.population
633
"""

from ._native import __version__
from ._opening import pattern_names
from ._results import Census, Picture, Rect
from ._simulation import Simulation
from ._step import step

__all__ = ["Census", "Picture", "Rect", "Simulation", "__version__", "pattern_names", "step"]

# Pickles name a class by its module, and must go on working if the private modules are rearranged.
for _public in (Census, Picture, Rect, Simulation, pattern_names, step):
    _public.__module__ = __name__
