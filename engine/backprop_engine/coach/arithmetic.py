"""A pocket calculator: the value of typed arithmetic. The text is parsed, and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable

from backprop_engine.errors import InputError

MOST_CHARACTERS = 500
_SIGNS = str.maketrans(
    dict(zip("−–—×·÷[];", "---**/(),", strict=True))
    | {"^": "**", "²": "**2", "³": "**3", "½": "(1/2)"}
)
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
    "sqrt": math.sqrt,
    "tanh": math.tanh,
    "sigmoid": lambda z: math.exp(min(z, 0)) / (1 + math.exp(-abs(z))),
    "relu": lambda z: max(z, 0.0),
    "sign": lambda z: float((z > 0) - (z < 0)),
    "abs": abs,
    "max": max,
}


def calculate(typed: str) -> float:
    if len(typed) > MOST_CHARACTERS:
        raise InputError(f"That is over {MOST_CHARACTERS} characters. Work part of it out first.")
    try:
        value = _value(ast.parse(_as_python(typed), mode="eval").body)
    except ZeroDivisionError:
        raise InputError(f"{typed!r:.60} divides by zero. Check the brackets.") from None
    except OverflowError:
        value = math.inf
    except (SyntaxError, KeyError, TypeError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"Cannot work out {typed!r:.60}. Write a number such as -0.0125, or arithmetic such "
            "as 0.5 * (1 - 0.2)^2, with exp, ln, sqrt, tanh or sigmoid."
        ) from None
    if not math.isfinite(value):
        raise InputError(f"{typed!r:.60} is too large to be a number. Check the exponent.")
    return value


def _as_python(typed: str) -> str:
    text = typed.strip().lower().replace("max(0,", "max(0;")
    if "." not in text:
        text = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
    text = text.translate(_SIGNS)
    text = re.sub(r"√\s*([0-9.]+(?:e-?[0-9]+)?)", r"sqrt(\1)", text).replace("√", "sqrt")
    text = re.sub(r"(?<=[0-9)])\s*x(?![a-z])", "*", text)
    # As on paper, 2(a − y) is a product.
    text = re.sub(r"(?<=[0-9)])\s*(?=\()|(?<=\))\s*(?=[0-9a-z])", "*", text)
    # Anything else would make Python's parser warn, or mean something that is not arithmetic.
    if not re.fullmatch(rf"(?:[0-9.,e+*/() -]|(?:{'|'.join(_FUNCTIONS)})\b)*", text):
        raise SyntaxError
    return re.sub(r"(?<=[0-9.])(?=[a-df-z]|e[^0-9+-])", "*", text)


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.Name(id="e"):
            return math.e
        case ast.UnaryOp(op=sign, operand=operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _FUNCTIONS[name](*map(_value, arguments))
    raise SyntaxError
