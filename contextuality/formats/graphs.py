"""Adjacency matrices and graphs: text tables, JSON, .npy, GraphML and edge lists."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sympy

from contextuality.algebra.graphs import adjacency_matrix, node_order
from contextuality.errors import InputError, excerpt, located, note
from contextuality.files import StrPath, parse_json, read_text
from contextuality.formats import tables
from contextuality.formats.rounding import snapped
from contextuality.formats.tables import Row, counts, is_label, is_number
from contextuality.scalars import Scalar, exact

EDGE_LISTS = (".edges", ".edgelist", ".el")
MAX_NODES = 256
_MAX_ENTRIES = 4 * MAX_NODES**2  # a full edge list has three for each pair
_MAX_CHARACTERS = 100 * MAX_NODES**2
_SOURCE_TARGET = ("source", "target")
_ENDS = (_SOURCE_TARGET, ("from", "to"), ("u", "v"), ("i", "j"), ("src", "dst"), ("node1", "node2"))


@dataclass(frozen=True)
class Graph:
    """Weights by pairs of nodes. A matrix without names is not `labelled`, and may say what it counts from."""

    nodes: list[str]
    weights: dict[tuple[str, str], Scalar]
    labelled: bool
    counts_from: int | None = None


def read_graphs(*paths: StrPath, snap: float | None = None) -> tuple[list[sympy.ImmutableMatrix], list[str] | None]:
    """Adjacency matrices on one list of nodes, which is returned too if the files name their nodes."""
    graphs = [read_graph(path, snap) for path in paths]
    nodes = node_order({node for graph in graphs if graph.labelled for node in graph.nodes})
    bare = [(path, graph) for path, graph in zip(paths, graphs, strict=True) if not graph.labelled]
    if len({graph.counts_from for _, graph in bare} - {None}) > 1:
        raise InputError(
            "one matrix numbers its rows from 0 and the other from 1, which is ambiguous; use one numbering"
        )
    for path, graph in zip(paths, graphs, strict=True):
        if graph.labelled and (absent := [node for node in nodes if node not in graph.nodes]):
            note(f"{path} lacks the nodes {excerpt(absent)}, which are taken as isolated there")
    if nodes and bare:
        nodes = _numbering(nodes, *bare[0], [graph for graph in graphs if graph.labelled])
    matrices = []
    for path, graph in zip(paths, graphs, strict=True):
        order = nodes if graph.labelled else graph.nodes
        with located(path):
            matrices.append(adjacency_matrix([[graph.weights.get((a, b), 0) for b in order] for a in order]))
    return matrices, nodes or None


def _numbering(nodes: list[str], path: StrPath, matrix: Graph, others: list[Graph]) -> list[str]:
    """Which named node each row of a bare matrix is."""
    size = len(matrix.nodes)
    firsts = (0, 1) if matrix.counts_from is None else (matrix.counts_from,)
    fits = [rows for first in firsts if set(nodes) <= set(rows := [str(first + k) for k in range(size)])]
    if len(fits) == 1:
        return fits[0]
    if not fits and len(nodes) == size and all(graph.nodes == nodes for graph in others):
        return nodes
    raise InputError(
        f"{path} has {size} unnamed rows, and it is ambiguous which of the other file's nodes ({', '.join(nodes[:8])}) "
        "each one is; give it a header row with their names"
    )


def read_graph(path: StrPath, snap: float | None = None) -> Graph:
    text = _npy_as_json(path) if tables.suffix(path) == ".npy" else read_text(path)
    if len(text) > _MAX_CHARACTERS or max(map(text.count, ",;\t&")) > _MAX_ENTRIES:
        raise InputError(f"{path} is too large for a graph; the limit is {MAX_NODES} nodes")
    text = snapped(tables.shortened(text), path, snap)
    with located(path):
        if tables.suffix(path) in (".json", ".npy"):
            return _from_json(parse_json(text, parse_float=str))
        if tables.suffix(path) in (".graphml", ".xml"):
            return _from_graphml(text)
        rows = tables.split_rows(text)
        for k, row in enumerate(rows):
            if columns := _edge_columns(row):
                return _from_edges(_edge(_picked(edge, columns)) for edge in rows[k + 1 :])
        if tables.suffix(path) in EDGE_LISTS:
            return _from_edges(map(_edge, rows))
        if not rows:
            raise InputError("the file has no numbers in it")
        return _from_table(rows)


def _npy_as_json(path: StrPath) -> str:
    with located(path):
        array = tables.read_npy(path)
        _check_size(max(array.shape, default=0))
        if array.ndim != 2:
            raise InputError(f"expected a matrix, not an array of shape {array.shape}")
        return json.dumps(array.astype(str).tolist())


def _check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise InputError(f"the graph has more than the limit of {MAX_NODES} nodes")


def _from_matrix(rows: Any, labels: list[str] | None = None) -> Graph:
    _check_size(len(rows) if isinstance(rows, list) else 0)
    if labels and len(set(labels)) != len(rows):
        raise InputError(f"the {len(rows)} rows need as many distinct labels, not {excerpt(labels)}")
    matrix = adjacency_matrix(rows)
    nodes = labels or [str(k) for k in range(matrix.rows)]
    weights = {(nodes[i], nodes[j]): exact(x) for (i, j), x in matrix.todok().items()}
    return Graph(nodes, weights, not counts(nodes), int(nodes[0]) if labels and counts(nodes) else None)


def _from_table(rows: list[Row]) -> Graph:
    """The last row gives the width. Above the matrix may be titles and a header; to its left, labels."""
    width = len(rows[-1].cells)
    _check_size(width - 1)
    while (
        len(rows) > 1 and len(rows[0].cells) < width - 1 + (width == 2) and not any(map(is_number, rows[0].cells[:1]))
    ):
        rows = rows[1:]
    while len(rows) > width + 1 and is_label(rows[0].cells[0]):
        rows = rows[1:]
    head, body = rows[0].cells, [row.cells for row in rows[1:]]
    side = [row[0] for row in body]
    names = head[-len(body) :] if body else []
    if len(body) == width - 1 > 0 and (len(head) < width or not is_number(head[0])) and _are_labels(head, names, side):
        order = [side.index(name) for name in names] if set(side) == set(names) else range(len(body))
        return _from_matrix([body[k][1:] for k in order], names)
    if len(body) == width and (counts(head) or all(map(is_label, head))):
        return _from_matrix(body, head if len(head) == width else None)
    if len(rows) == width - 1 and (counts(side := [head[0], *side]) or all(map(is_label, side))) and len(rows) > 1:
        return _from_matrix([row.cells[1:] for row in rows], side)
    for row in rows:
        if len(row.cells) != len(rows):
            raise InputError(
                f"line {row.line} has {len(row.cells)} entries, but a matrix with {len(rows)} rows needs {len(rows)}. "
                "If this is an edge list, end its name in .edges, or head it with source,target,weight"
            )
    return _from_matrix([row.cells for row in rows])


def _are_labels(head: list[str], names: list[str], side: list[str]) -> bool:
    """Whether the top row and left column are labels, as opposed to a symbolic matrix's own first row and column."""
    if len(names) != len(side) or not (set(names) == set(side) or (counts(side) and all(map(is_label, names)))):
        return False
    if not all(name.isdigit() or not is_number(name) for name in names):
        return False
    if len(head) == len(names) or not head[0] or names != side:
        return True
    if head[0].lower() in ("node", "nodes", "mode", "index", "label", "name", "id", "unnamed: 0"):
        return True
    if all(map(is_label, names)) and len(set(head)) == len(head) and len(head[0]) > 1:
        raise InputError(f"is the first row labels or symbols? Leave the corner {excerpt(head[0])} empty if labels")
    return False


def _edge_columns(header: Row) -> list[int]:
    """Where an edge list has its two nodes and its weight, if this row is the header of one."""
    names = [cell.lower() for cell in header.cells]
    for ends in _ENDS:
        short = len(ends[0]) == 1  # u, v, i and j could be a matrix's labels or symbols
        if set(ends) <= set(names) and (not short or (names[0] == ends[0] and set(names[2:]) <= {"weight"})):
            others = [name for name in names if name not in ends]
            if len(others) > 1 and "weight" not in others:
                raise InputError(f"line {header.line}: the edges have {', '.join(others)} but no `weight`; rename one")
            return [*map(names.index, [*ends, *(["weight"] if "weight" in others else others)])]
    return []


def _picked(row: Row, columns: list[int]) -> Row:
    if len(columns) == 2 < len(row.cells):
        raise InputError(f"line {row.line} has more entries than the header; name the weight there")
    return Row(row.line, [row.cells[k] if k < len(row.cells) else "" for k in columns])


def _edge(row: Row) -> tuple[str, str, object]:
    cells = row.cells
    if len(cells) > 2 and cells[2].startswith("{"):  # networkx.write_edgelist's {} or {'weight': 2}
        data = " ".join(cells[2:]).strip("{}").replace('"', "'")
        if data and not data.startswith("'weight':"):
            raise InputError(f"line {row.line}: an edge's only attribute may be its weight")
        cells = cells[:2] + [data.removeprefix("'weight':").strip(" '")] * bool(data)
    if len(cells) not in (2, 3) or not all(cells[:2]):
        raise InputError(f"line {row.line}: expected two nodes and an optional weight; start a title with #")
    with located(f"line {row.line}"):
        return cells[0], cells[1], exact(cells[2] if cells[2:] else 1)


def _from_edges(edges: Iterable[tuple[object, object, object]], nodes: Iterable[object] = ()) -> Graph:
    names = dict.fromkeys(map(str, nodes))
    weights: dict[tuple[str, str], Scalar] = {}
    for source, target, value in edges:
        a, b, weight = str(source), str(target), exact(value)
        if weights.setdefault((a, b), weight) != weight:
            raise InputError(f"the edge {a}, {b} has two weights, {weights[a, b]} and {weight}; keep one")
        weights[b, a] = weight
        names |= {a: None, b: None}
        _check_size(len(names))
    _check_size(len(names))
    return Graph(node_order(names), weights, True)


def _from_json(value: Any) -> Graph:
    if not isinstance(value, dict):
        return _from_matrix(value)
    if matrices := [value[key] for key in ("adjacency", "matrix") if key in value]:
        return _from_matrix(matrices[0])
    try:  # NetworkX's node-link form
        records = value["edges" if "edges" in value else "links"]
        edges = [(e["source"], e["target"], {k: x for k, x in e.items() if k not in _SOURCE_TARGET}) for e in records]
        return _from_attributes(edges, [node["id"] for node in value.get("nodes", ())])
    except (KeyError, TypeError):
        raise InputError("expected a list of rows, an object with `adjacency`, or NetworkX's node-link form") from None


def _from_graphml(text: str) -> Graph:
    import networkx

    if "<!ENTITY" in text:
        raise InputError("GraphML with entity definitions is not read")
    try:
        graph = networkx.parse_graphml(text.strip())
    except Exception as error:  # NetworkX lets the XML parser's and its own conversions' errors through
        raise InputError(f"not valid GraphML: {error}") from None
    defaults = graph.graph.get("edge_default", {})
    return _from_attributes([(a, b, defaults | data) for a, b, data in graph.edges(data=True)], graph)


def _from_attributes(edges: list[tuple[Any, Any, dict[str, Any]]], nodes: Iterable[object]) -> Graph:
    if len({(str(a), str(b)) for a, b, _ in edges}) < len(edges):
        raise InputError("the graph has parallel edges; merge each group into one weighted edge")
    attributes = {str(name) for _, _, data in edges for name in data} - {"id", "key", "label"}
    key = next((name for name in attributes if name.lower() == "weight"), None)
    if attributes and key is None:
        raise InputError(f"the edges have {', '.join(sorted(attributes))} but no `weight`; rename the one that is")
    return _from_edges(((a, b, data.get(key or "weight", 1)) for a, b, data in edges), nodes)
