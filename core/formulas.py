"""Arithmetic on named arrays, for spectral indices and for targets made of lab values.

A formula is parsed, checked against a short list of allowed syntax, and turned into numpy calls.
Python never runs it.
"""

import ast
import re
from collections.abc import Callable, Container, Mapping
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import LeafcubeError

MAX_LENGTH = 2000
MAX_DEPTH = 100

_Part = Callable[[list[Floats]], Any]

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_OF_ONE: dict[str, np.ufunc] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "log": np.log,
    "log10": np.log10,
}
_OF_SEVERAL: dict[str, Callable[[list[Any]], Any]] = {
    "min": lambda values: reduce(np.minimum, values),
    "max": lambda values: reduce(np.maximum, values),
    "mean": lambda values: reduce(np.add, values) / len(values),
}
_SYMBOLS = {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/"}
_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]+)` | \[(?P<bracketed>[^\[\]]+)\]
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<function>[^\W\d]\w*)(?=\s*\() | (?P<name>[^\W\d][\w.]*)
    | (?P<symbol>\*\*|\S)""",
    re.VERBOSE,
)


class Formula:
    """Numbers, names, + - * / ^, parentheses, and abs, sqrt, exp, ln, log10, min, max and mean.

    A name with spaces or symbols goes in `backquotes` or [brackets]. `names` lists the names in
    the order in which they first appear, `numbers` the constants, and `offsets` the places in
    `numbers` of those that are added or subtracted.

    >>> Formula("(W2 - W1) / [leaf area]").names
    ('W2', 'W1', 'leaf area')
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: tuple[str, ...] = ()
        self.numbers: tuple[float, ...] = ()
        if len(text) > MAX_LENGTH:
            raise self._error(f"is longer than {MAX_LENGTH} characters. Shorten it.")
        tokens = [self._as_python(match) for match in _TOKEN.finditer(text)]
        try:
            tree = ast.parse(" ".join(tokens), mode="eval")
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise self._error(
                "cannot be read. Check its parentheses, write * between factors, and put a name "
                "that has spaces or symbols in [brackets]."
            ) from error
        self._root = self._part(tree.body, 0)
        self.offsets = _offsets(tree)

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        """The result, element by element; NaN or infinite where the arithmetic has no answer."""
        missing = [name for name in self.names if name not in values]
        if missing:
            raise self._error(f"uses {missing[0]!r}, which has no values. Check its spelling.")
        arrays = [np.asarray(values[name]) for name in self.names]
        floats = [each if each.dtype.kind == "f" else each.astype(float) for each in arrays]
        with np.errstate(all="ignore"):
            return np.asarray(self._root(floats))

    def with_numbers(self, places: Container[int], number: float) -> "Formula":
        """The formula with this number for the constants at these places in `numbers`."""
        counter = count()

        def written(match: re.Match[str]) -> str:
            return repr(number) if match["number"] and next(counter) in places else match[0]

        return Formula(_TOKEN.sub(written, self.text))

    def _as_python(self, match: re.Match[str]) -> str:
        """A token in Python's syntax. Names become `_0`, `_1`, so `yield` can be a column."""
        token = match[match.lastgroup or 0]
        if match.lastgroup == "number":
            # Floats only: a tower of powers then overflows at once, where integers would grind on.
            self.numbers += (min(float(token), np.finfo(float).max.item()),)
            return repr(self.numbers[-1])
        if match.lastgroup == "function":
            if token.lower() not in _OF_ONE | _OF_SEVERAL:
                known = ", ".join(_OF_ONE | _OF_SEVERAL)
                raise self._error(
                    f"has no function {token!r}. Use {known}, or put a name in [brackets]."
                )
            return token.lower()
        if match.lastgroup == "symbol":
            symbol = _SYMBOLS.get(token, token)
            if symbol not in ("+", "-", "*", "/", "**", "(", ")", ","):
                raise self._error(f"cannot hold {token!r}. Put a name with symbols in [brackets].")
            return symbol
        name = token.strip()
        if name not in self.names:
            self.names += (name,)
        return f"_{self.names.index(name)}"

    def _part(self, node: ast.expr, depth: int) -> _Part:
        """A function from the names' arrays to the value of `node`."""
        if depth > MAX_DEPTH:
            raise self._error(f"is nested more than {MAX_DEPTH} deep. Simplify it.")
        match node:
            case ast.Constant(value=number):
                return lambda _: number
            case ast.Name(id=name) if name.startswith("_"):
                place = int(name[1:])
                return lambda arrays: arrays[place]
            case ast.BinOp(left=left, op=operator, right=right):
                binary = _OPERATORS[type(operator)]
                first, second = self._part(left, depth + 1), self._part(right, depth + 1)
                return lambda arrays: binary(first(arrays), second(arrays))
            case ast.UnaryOp(op=sign, operand=operand):
                return _applied(_OPERATORS[type(sign)], self._part(operand, depth + 1))
            case ast.Call(func=ast.Name(id=name), args=[operand], keywords=[]) if name in _OF_ONE:
                return _applied(_OF_ONE[name], self._part(operand, depth + 1))
            case ast.Call(func=ast.Name(id=name), args=[_, *_] as operands, keywords=[]) if (
                name in _OF_SEVERAL
            ):
                parts = [self._part(each, depth + 1) for each in operands]
                return lambda arrays: _OF_SEVERAL[name]([part(arrays) for part in parts])
        raise self._error(
            "is not plain arithmetic. Write decimals with a point and * between factors; only "
            "min, max and mean take several values."
        )

    def _error(self, problem: str) -> LeafcubeError:
        shown = self.text if len(self.text) <= 80 else self.text[:77] + "..."
        return LeafcubeError(f"The formula {shown!r} {problem}")


def _offsets(tree: ast.AST) -> tuple[int, ...]:
    nodes = list(ast.walk(tree))
    terms = {
        each.operand if isinstance(each, ast.UnaryOp) else each
        for node in nodes
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
        for each in (node.left, node.right)
    }
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    constants.sort(key=lambda node: node.col_offset)
    return tuple(place for place, node in enumerate(constants) if node in terms)


def _applied(function: np.ufunc, part: _Part) -> _Part:
    return lambda arrays: function(part(arrays))
