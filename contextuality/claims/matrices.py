"""Identities between matrices of every size: SymPy's matrix symbols, multiplied out as noncommuting letters."""

from collections.abc import Iterable
from typing import TypeAlias

import sympy
from sympy import BlockMatrix, MatrixSymbol

Matrix: TypeAlias = sympy.MatrixExpr


def symbols(names: str, rows: sympy.Expr | int, columns: sympy.Expr | int) -> list[Matrix]:
    return [MatrixSymbol(name, rows, columns) for name in names.split()]


def blocks(*rows: Iterable[Matrix]) -> Matrix:
    return BlockMatrix([list(row) for row in rows])


def entries(matrix: Matrix) -> list[Matrix]:
    """The blocks of a product or sum of block matrices, row by row."""
    collapsed = sympy.block_collapse(matrix)
    return list(collapsed.blocks) if isinstance(collapsed, BlockMatrix) else [collapsed]


def equal(left: Matrix, right: Matrix, *, symmetric: Iterable[Matrix] = ()) -> bool:
    """Whether all terms of the difference cancel, using only XX⁻¹ = 1, and Xᵀ = X for the `symmetric` symbols.

    >>> a, b = symbols("A B", *[sympy.Symbol("n")] * 2)
    >>> equal((a * b.I).T * a.I, b.I, symmetric=[a, b]), equal(a * b, b * a, symmetric=[a, b])
    (True, False)
    """
    own_transposes = frozenset(symmetric)
    pairs = zip(entries(left), entries(right), strict=True)
    return all(x.shape == y.shape and sympy.expand(_word(x - y, False, own_transposes)) == 0 for x, y in pairs)


def _word(matrix: Matrix, transposed: bool, symmetric: frozenset[Matrix]) -> sympy.Expr:
    """The matrix, or its transpose, as an expression in noncommuting symbols."""
    if isinstance(matrix, MatrixSymbol):
        return sympy.Symbol(matrix.name + "ᵀ" * (transposed and matrix not in symmetric), commutative=False)
    if isinstance(matrix, sympy.Transpose):
        return _word(matrix.arg, not transposed, symmetric)
    if isinstance(matrix, sympy.MatPow):
        return _word(matrix.base, transposed, symmetric) ** matrix.exp
    if isinstance(matrix, sympy.MatAdd):
        return sympy.Add(*(_word(term, transposed, symmetric) for term in matrix.args))
    if isinstance(matrix, sympy.MatMul):
        return sympy.Mul(*(_word(factor, transposed, symmetric) for factor in matrix.args[:: -1 if transposed else 1]))
    if isinstance(matrix, sympy.Identity | sympy.ZeroMatrix):
        return sympy.Integer(int(isinstance(matrix, sympy.Identity)))
    if isinstance(matrix, sympy.MatrixExpr | sympy.MatrixBase):
        raise TypeError(f"cannot multiply out {matrix}")
    return matrix
