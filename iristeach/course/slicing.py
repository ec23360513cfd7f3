"""Cut one function out of a notebook, with the helpers, constants and imports that it uses."""

import ast
import re
import symtable
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = ast.FunctionDef, ast.ClassDef
WRAPPERS = re.compile(r"^[ \t]*%%(time|capture|prun|debug)\b.*|%(time|prun) +(?=\w+ *=)", re.M)
"""The magics that run Python as usual, and only measure it or catch its output."""


class Statement(NamedTuple):
    """A statement at the top of a cell, and the global names that it binds, alters and reads."""

    cell: int
    node: ast.stmt
    source: str
    binds: set[str]
    alters: set[str]
    reads: set[str]


def statements(cells: Sequence[str]) -> list[Statement]:
    """Return the statements of some cells."""
    return [each._replace(cell=n) for n, cell in enumerate(cells) for each in _parsed(cell)]


def needed(cells: Sequence[str], name: str) -> list[Statement]:
    """Return the statements that make up the last definition of ``name``, in their order."""
    found = statements(cells)
    makers = [place for place, each in enumerate(found) if name in each.binds]
    if not makers:
        return []
    # A function looks its helpers up when it is called, which is at the end of its own cell.
    called = max(p for p, each in enumerate(found) if each.cell == found[makers[-1]].cell) + 1
    chosen, waiting = set(), [makers[-1], *(p for p, s in enumerate(found) if "*" in s.binds)]
    while waiting:
        if (place := waiting.pop()) in chosen:
            continue
        chosen.add(place)
        moment = called if isinstance(found[place].node, DEFINITIONS) else place
        for read in found[place].reads:
            waiting += _sources(found, read, moment)
    return [found[place] for place in sorted(chosen)]


def program(cells: Sequence[str], name: str) -> str:
    """Return the code that defines ``name`` by itself, or "" if no cell defines it."""
    return "".join(f"{each.source}\n\n" for each in needed(cells, name))


def _sources(found: list[Statement], name: str, moment: int) -> list[int]:
    """Return the places of the statements that gave a name its value at some moment."""
    makers = [place for place, each in enumerate(found) if name in each.binds]
    if not makers:
        return []
    maker = max((place for place in makers if place < moment), default=makers[-1])
    if isinstance(found[maker].node, ast.Import | ast.ImportFrom):
        # `import scipy.signal` and `import scipy.ndimage` both bind scipy.
        dotted = [p for p in makers if isinstance(found[p].node, ast.Import) and p < maker]
        return [maker, *(p for p in dotted if f"{name}." in found[p].source)]
    return [maker, *(place for place in range(maker, moment) if name in found[place].alters)]


@cache
def _parsed(cell: str) -> list[Statement]:
    """A cell with a syntax error never ran, and has no statements."""
    try:
        code = TransformerManager().transform_cell(WRAPPERS.sub("", cell))
        return [_statement(node, code) for node in ast.parse(code).body]
    except (SyntaxError, ValueError):
        return []


def _statement(node: ast.stmt, code: str) -> Statement:
    source = ast.get_source_segment(code, node) or ""
    for decorator in reversed(getattr(node, "decorator_list", [])):
        source = f"@{ast.get_source_segment(code, decorator)}\n{source}"
    table = symtable.symtable(source, "cell", "exec")
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    reads, alters = set(_reads(table)), set()
    for part in () if isinstance(node, DEFINITIONS) else ast.walk(node):
        match part:
            case ast.AugAssign(ast.Name(name)):
                reads.add(name)
            case ast.Expr(ast.Call(ast.Attribute(owner))):  # such as table.append(3)
                alters.add(_root(owner))
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                alters.add(_root(part))
    return Statement(0, node, source, binds, alters, reads)


def _reads(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for inner in table.get_children():
        yield from _reads(inner)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
