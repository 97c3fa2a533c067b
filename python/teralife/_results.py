"""What a `Simulation` answers with."""

import base64
from typing import NamedTuple

from . import _native
from ._arguments import FilePath, file_path


class Rect(NamedTuple):
    """A rectangle of cells: its left column, its top row, and its size. `board[rect]` is its cells."""

    x: int
    y: int
    width: int
    height: int


class Census(dict[str, int]):
    """How many of each object there are, by apgcode, the commonest first.

    Attributes:
        names: The usual name for each apgcode that has one, such as "block" for "xs4_33".
        examples: For each apgcode, the boxes round the first few such objects.
        unsettled_cells: The number of live cells that are not known to belong to an object.
    """

    names: dict[str, str]
    examples: dict[str, list[Rect]]
    unsettled_cells: int

    def __repr__(self) -> str:
        return f"Census({super().__repr__()}, unsettled_cells={self.unsettled_cells})"

    def _repr_html_(self) -> str:
        rows = [(count, self.names.get(apgcode, ""), apgcode) for apgcode, count in self.items()]
        rows += [(self.unsettled_cells, "cells that have not settled", "")] if self.unsettled_cells else []
        body = "".join(f"<tr><td>{count:,}</td><td>{name}</td><td>{code}</td></tr>" for count, name, code in rows)
        return f"<table><tr><th>count</th><th>name</th><th>apgcode</th></tr>{body}</table>"


class Picture:
    """A still or an animation, which a notebook shows.

    Attributes:
        data: The content of its file.
        format: "png" or "gif".
    """

    def __init__(self, data: bytes, format: str) -> None:
        self.data, self.format = data, format

    def save(self, path: FilePath) -> None:
        """Writes the file, whose name must end in the format. An older one is replaced only once this is whole."""
        name = file_path(path)
        if not name.lower().endswith(f".{self.format}"):
            raise ValueError(f"this is a {self.format.upper()}, so the name {name} should end in .{self.format}")
        _native.write_file(name, self.data)

    def __repr__(self) -> str:
        return f"<teralife.Picture: a {self.format.upper()} of {len(self.data):,} bytes>"

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str | None:
        """Not every notebook shows a GIF by itself, but all show one in HTML."""
        if self.format != "gif":
            return None
        return f'<img alt="The board as it runs" src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'
