"""Counts and lists the ways to put n queens on an n×n board so that none attacks another.

>>> import nqueens
>>> nqueens.count(8)
92
>>> next(nqueens.solutions(4))
(1, 3, 0, 2)
>>> next(nqueens.boards(4))
['.Q..', '...Q', 'Q...', '..Q.']
"""

from ._native import __version__, boards, count, solutions

__all__ = ["__version__", "boards", "count", "solutions"]
