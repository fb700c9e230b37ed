"""The finite-energy model again, in a Fock basis with QuTiP's operators. Lattice units; no project code."""

import itertools

import numpy as np
import qutip


def quadratures(cutoff):
    return qutip.position(cutoff) / np.sqrt(2 * np.pi), qutip.momentum(cutoff) / np.sqrt(2 * np.pi)


def damped(peaks, epsilon, cutoff):
    """exp(−ε n̂) Σ|q = peak⟩, from the recurrence for the Hermite functions."""
    x = np.sqrt(2 * np.pi) * np.asarray(peaks, dtype=float)
    previous, current, amplitudes = np.zeros_like(x), np.exp(-(x**2) / 2), []
    for n in range(cutoff):
        amplitudes.append(np.exp(-epsilon * n) * current.sum())
        previous, current = current, np.sqrt(2 / (n + 1)) * x * current - np.sqrt(n / (n + 1)) * previous
    return qutip.Qobj(np.array(amplitudes)).unit()


def gkp(epsilon, cutoff, spacing=1):
    return damped(spacing * np.arange(-30, 31), epsilon, cutoff)


def weyl(a, b, cutoff):
    return qutip.displace(cutoff, np.sqrt(np.pi) * (1j * a - b))


def apply(factors, state):
    """A product of one-mode operators, a mode at a time: far cheaper than their tensor product."""
    size = factors[0].shape[0]
    for factor in factors:
        state = (factor @ qutip.Qobj(state.reshape(size, -1), copy=False)).data_as("ndarray", copy=False).T
    return state.ravel()


def window(name, bits):
    weights = np.ones(2**bits) if name == "flat" else np.sin(np.pi * np.arange(1, 2**bits + 1) / (2**bits + 1))
    return weights / np.linalg.norm(weights)


def branches(state, vector, weights, cutoff):
    """K_m|state⟩ for each outcome m."""
    factors = [weyl(a, b, cutoff) for a, b in zip(*np.split(np.asarray(vector, dtype=float), 2), strict=True)]
    powers = list(itertools.accumulate(weights[1:], lambda ket, _: apply(factors, ket), initial=state))
    return np.fft.fft(weights[:, None] * np.array(powers), axis=0, norm="ortho")


def table(state, vectors, weights, cutoff):
    kets = branches(state, vectors[0], weights, cutoff)
    if len(vectors) == 1:
        return np.linalg.norm(kets, axis=1) ** 2
    return np.array([table(ket, vectors[1:], weights, cutoff) for ket in kets])


def ket(*modes):
    return qutip.tensor(*modes).full().ravel()
