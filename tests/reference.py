"""Slow and obvious oracles, which share no code with the engines."""

from fractions import Fraction

import numpy as np
import sympy


def omega(v, w):
    n = len(v) // 2
    return sum(v[i] * w[n + i] - v[n + i] * w[i] for i in range(n))


class DenseQudits:
    """A state vector of qudits, starting in |+…+⟩, measured with the projectors of W(z/d | x)."""

    def __init__(self, modes, d):
        self.d = d
        self.state = np.full(d**modes, d ** (-modes / 2), dtype=complex)

    def matrix(self, z, x):
        d, result = self.d, np.eye(1)
        for a, b in zip(z, x, strict=True):
            # W(a/d | b) = exp(iπab/d) exp(2πi aq/d) exp(2πi bp), and exp(2πi bp) sends |q⟩ to |q − b⟩.
            clock = np.diag(np.exp(2j * np.pi * a * np.arange(d) / d))
            result = np.kron(result, np.exp(1j * np.pi * a * b / d) * clock @ np.roll(np.eye(d), -b, axis=0))
        return result

    def branches(self, z, x):
        """Each outcome that has non-zero probability, with the unnormalised state that it leaves."""
        matrix, powers = self.matrix(z, x), [self.state]
        for _ in range(2 * self.d - 1):
            powers.append(matrix @ powers[-1])
        projected = np.fft.fft(powers, axis=0) / (2 * self.d)
        return {Fraction(k, 2 * self.d): row for k, row in enumerate(projected) if np.linalg.norm(row) > 1e-9}

    def postselect(self, z, x, outcome):
        branch = self.branches(z, x)[outcome]
        self.state = branch / np.linalg.norm(branch)


def start_tokens(sequence):
    n, s = sequence.modes, sequence.spacing
    unit = [[Fraction(int(i == j)) for j in range(2 * n)] for i in range(2 * n)]
    if sequence.initial == "squeezed":
        return [("homodyne", row) for row in unit[:n]]
    return [("weyl", [x * (1 / s if i < n else s) for x in row]) for i, row in enumerate(unit)]


def _integer_kernel(columns):
    """Euclid's algorithm on rows of rationals."""
    rows = [(list(row), [int(i == j) for j in range(len(columns))]) for i, row in enumerate(columns)]
    for k in range(len(columns[0]) if columns else 0):
        live, rows = [row for row in rows if row[0][k]], [row for row in rows if not row[0][k]]
        while len(live) > 1:
            live.sort(key=lambda row: abs(row[0][k]))
            times = live[-1][0][k] // live[0][0][k]
            row = tuple(
                [a - times * b for a, b in zip(*pair, strict=True)] for pair in zip(live.pop(), live[0], strict=True)
            )
            (live if row[0][k] else rows).append(row)
    return [combination for _, combination in rows]


def possible(sequence, outcomes):
    """The relation rule, read literally: solves for every relation of a rational sequence, and tests each."""
    tokens = start_tokens(sequence) + [(token.kind, token.vector) for token in sequence.tokens]
    values = [0] * (len(tokens) - len(outcomes)) + list(outcomes)
    count, weyl = len(tokens), [t for t, (kind, _) in enumerate(tokens) if kind == "weyl"]
    real = [t for t in range(count) if t not in weyl]
    # The unknowns are the c_t and, for each Weyl token, the integer that ω(g_t, v_t) equals.
    equations = [[v[k] for _, v in tokens] + [0] * len(weyl) for k in range(2 * sequence.modes)]
    for t, (_, v) in enumerate(tokens):
        equations.append([omega(w, v) * (j < t) for j, (_, w) in enumerate(tokens)] + [-int(t == s) for s in weyl])
    matrix = sympy.Matrix(equations)
    whole = weyl + list(range(count, count + len(weyl)))
    continuous, discrete = matrix[:, real], matrix[:, whole]

    if any(sum(c * values[t] for c, t in zip(line, real, strict=True)) != 0 for line in continuous.nullspace()):
        return False
    blind = (
        sympy.Matrix.hstack(sympy.zeros(matrix.rows, 1), *continuous.T.nullspace()) if real else sympy.eye(matrix.rows)
    )
    for integers in _integer_kernel([[Fraction(x.p, x.q) for x in row] for row in (discrete.T * blind).tolist()]):
        coefficients = dict(zip(weyl, integers, strict=False))
        if real:
            solution, free = continuous.gauss_jordan_solve(-discrete * sympy.Matrix(integers))
            coefficients |= dict(zip(real, solution.subs(dict.fromkeys(free, 0)), strict=True))
        phases = [coefficients[t] * w for t, w in zip(weyl, integers[len(weyl) :], strict=True)]
        if (sum(c * values[t] for t, c in coefficients.items()) + Fraction(sum(phases), 2)) % 1 != 0:
            return False
    return True
