from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Literal, TypeAlias

_Squares: TypeAlias = Iterable[Sequence[int]]

__version__: str

def count(
    n: int,
    *,
    queens: _Squares = ...,
    blocked: _Squares = ...,
    unique: bool = False,
    engine: Literal["auto", "backtrack", "checkerboard", "stars"] = "auto",
    threads: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> int: ...
def solutions(
    n: int, *, queens: _Squares = ..., blocked: _Squares = ..., unique: bool = False
) -> Iterator[tuple[int, ...]]: ...
def boards(n: int, *, queens: _Squares = ..., blocked: _Squares = ..., unique: bool = False) -> Iterator[list[str]]: ...
def command(args: Sequence[str]) -> int: ...
