"""The exact simulator beside Stim: `python benchmarks/simulator.py [SECTION...]`."""

import functools
import itertools
import random
import subprocess
import sys
import tempfile
from fractions import Fraction

from timing import peak_megabytes, seconds

# isort: split
import numpy as np
import stim

from contextuality import Sequence, Simulator, Token, check, compile_sequence, decide, operator, score


def products(count, modes, d):
    """Random Pauli products, as exponents of Z and X, and as tokens."""
    exponents = np.random.default_rng(0).integers(d, size=(count, 2, modes))
    steps = [Fraction(k, d) for k in range(d)]
    return exponents, [Token("weyl", map(steps.__getitem__, z), x) for z, x in exponents.tolist()]


def pauli_strings(exponents):
    return [stim.PauliString.from_numpy(xs=x, zs=z) for z, x in exponents.astype(bool)]


def measure_all(measure, observables):
    for observable in observables:
        measure(observable)


def stim_measure(modes):
    simulator = stim.TableauSimulator()
    simulator.h(*range(modes))
    return simulator.measure_observable


def paulis(count=3_000):
    """Each side gets its observables ready-made, measures them once to scramble its state, and is then timed."""
    print("measurements a second:\nmodes      Stim     d = 2     d = 6   ours/Stim   d = 6 / d = 2")
    for modes in (8, 32, 128):
        exponents, qubits = products(count, modes, 2)
        jobs = [(stim_measure(modes), pauli_strings(exponents))]
        jobs += [(Simulator(modes, seed=0).measure, tokens) for tokens in (qubits, products(count, modes, 6)[1])]
        theirs, two, six = (seconds(lambda job=job: measure_all(*job), repeats=4) for job in jobs)
        rates = "".join(f"{count / time:10,.0f}" for time in (theirs, two, six))
        print(f"{modes:5}{rates}{two / theirs:11.1f}×{six / two:15.1f}×")


def flat(modes=32):
    """Memory is how far the process's peak has risen, so run this section first or alone."""
    exponents, pool = products(10_000, modes, 2)
    strings, sequences = pauli_strings(exponents), [Sequence(modes, pool * repeats) for repeats in (1, 10)]
    jobs = {
        "Stim": lambda sequence: measure_all(stim_measure(modes), strings * (len(sequence.steps) // len(pool))),
        "measure": lambda sequence: measure_all(Simulator(modes, seed=0).measure, sequence.steps),
        "compile": compile_sequence,
    }
    Simulator(modes).measure(pool[0])
    before = peak_megabytes()
    for (name, job), sequence in itertools.product(jobs.items(), sequences):
        each = 1e6 * seconds(functools.partial(job, sequence), repeats=1) / len(sequence.steps)
        print(f"{name:8}{len(sequence.steps):8,} tokens{each:7.0f} µs each{peak_megabytes() - before:7.1f} MB more")


def graph_task(modes, bits, initial, *, common):
    """n nullifiers of a random graph, and two of its stabilisers. Denominators are 2^bits, or else random."""
    rng = random.Random(0)

    def entry():
        return Fraction(rng.getrandbits(bits) - 2 ** (bits - 1), 2**bits if common else rng.getrandbits(bits) + 1)

    upper = {(i, j): entry() for j in range(modes) for i in range(j + 1)}
    rows = np.array([[-upper[min(i, j), max(i, j)] for j in range(modes)] for i in range(modes)])
    tokens = [Token("homodyne", row, unit) for row, unit in zip(rows, np.eye(modes, dtype=int), strict=True)]
    for _ in range(2):
        u = np.array([entry() for _ in range(modes)])
        tokens.append(Token("weyl", rows @ u, u))
    return Sequence(modes, tokens, initial)


def dense(modes, bits, initial, kinds):
    """n + 2 tokens, with all their entries random multiples of 2^-bits."""
    rng = random.Random(0)
    sides = ([Fraction(rng.getrandbits(bits) - 2 ** (bits - 1), 2**bits) for _ in range(modes)] for _ in range(10**6))
    return Sequence(modes, [Token(kind, next(sides), next(sides)) for kind in kinds], initial)


def report_score(name, sequence):
    compiled = compile_sequence(sequence)
    outcomes = compiled.sample(seed=0).to_strings()
    time = seconds(lambda: score(sequence, outcomes), repeats=1)
    numbers = [x for relation in compiled.relations for x in relation.coefficients.values()]
    bits = max((max(abs(x.numerator), x.denominator).bit_length() for x in numbers), default=0)
    print(f"{name:42}{sequence.initial:9}{sequence.modes:3} modes {time:7.2f} s   {bits:7,} bits in a relation")


def rationals():
    """The time to compile n + 2 tokens with 48-bit entries and score one shot."""
    for initial, sizes in (("squeezed", [26]), ("gkp", [4, 8, 26])):
        for n in sizes:
            report_score("graph state, denominator 2^48", graph_task(n, 48, initial, common=True))
            if initial == "squeezed" or n <= 8:  # beyond that it takes minutes
                report_score("graph state, unrelated denominators", graph_task(n, 48, initial, common=False))
            report_score("dense homodyne tokens, 2 Weyl", dense(n, 48, initial, ["homodyne"] * n + ["weyl"] * 2))
            report_score("dense Weyl tokens", dense(n, 48, initial, ["weyl"] * (n + 2)))


def shots(modes=8, length=100, count=100_000):
    exponents, tokens = products(length, modes, 2)
    circuit = stim.Circuit(f"H {' '.join(map(str, range(modes)))}")
    for string in pauli_strings(exponents):
        circuit.append("MPP", stim.target_combined_paulis(string))
    sampler = circuit.compile_sampler(seed=0)
    print(f"Stim, {length} products on {modes} qubits: {length * count / seconds(lambda: sampler.sample(count)):.1e}/s")
    cases = {"the same": Sequence(modes, tokens), "a graph state": graph_task(modes, 12, "squeezed", common=True)}
    for name, sequence in cases.items():
        compiled, total = compile_sequence(sequence), count * len(sequence.tokens)
        outcomes = compiled.sample(count, seed=0)
        floats = outcomes.to_numpy()
        jobs = {
            "sampled": lambda compiled=compiled: compiled.sample(count, seed=0),
            "scored": lambda compiled=compiled, given=outcomes: compiled.score(given),
            "scored from floats": lambda compiled=compiled, given=floats: compiled.score(given, tolerance=1e-3),
        }
        print(f"{name}: " + ", ".join(f"{total / seconds(job):.1e}/s {verb}" for verb, job in jobs.items()))


GENERATE = """
import pathlib, sys, time
from contextuality import generate, write_dataset
family, count, path = sys.argv[1:]
next(generate(family, modes=8, count=1))
start = time.process_time()
write_dataset(generate(family, modes=8, count=int(count), seed=0), path)
rate = int(count) / (time.process_time() - start)
status = pathlib.Path("/proc/self/status").read_text()  # getrusage would report the parent's peak, if it is higher
print(rate, int(status.partition("VmHWM:")[2].split()[0]) / 1024)
"""


def data():
    """Making and writing sequences at n = 8, k = 2, each in a process of its own so that its peak memory shows."""
    jobs = [(family, 100_000, "npz") for family in ("graph", "k", "triples", "qubit", "qudit")]
    for family, count, suffix in (*jobs, ("graph", 1_000_000, "npz"), ("graph", 100_000, "jsonl")):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", GENERATE, family, str(count), f"{folder}/data.{suffix}"]
            rate, peak = map(float, subprocess.check_output(command).split())
        print(f"{family:8}{count:10,} to .{suffix:6}{rate:9,.0f} sequences a second {peak:5.0f} MB")


def lines():
    """`decide` on the 315 commuting triples of three-qubit Pauli operators whose product is ±1."""
    strings = [stim.PauliString(letters) for letters in map("".join, itertools.product("IXYZ", repeat=3))][1:]
    pairs = (pair for pair in itertools.combinations(strings, 2) if pair[0].commutes(pair[1]))
    triples = sorted({tuple(sorted(str(string)[1:] for string in (a, b, a * b))) for a, b in pairs})
    named = {name: operator(name) for name in set(itertools.chain(*triples))}
    for name, given in (("lines", [[named[x] for x in line] for line in triples]), ("operators", [*named.values()])):
        found = decide(given, dimension=2)
        assert check(found.certificate)
        time = seconds(lambda given=given: decide(given, dimension=2))
        print(f"{len(given)} {name}: {time:.2f} s, to a contradiction of {len(found.contexts)} contexts")


if __name__ == "__main__":
    for section in (flat, paulis, rationals, shots, data, lines):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
