"""The search box's language: words, quotes, brackets, AND, OR and NOT."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from desktop_app.catalog.text import tidy
from desktop_app.errors import SlidekinError

MAX_LENGTH = 1000
MAX_TERMS = 50
MAX_DEPTH = 10
_OPERATORS = ("AND", "OR", "NOT")
FIELDS = ("tag", "case", "name", "note")


@dataclass(frozen=True)
class Term:
    text: str
    # One of FIELDS, or None to look in them all.
    field: str | None = None


@dataclass(frozen=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True)
class Joined:
    operator: str
    operands: tuple["Expression", ...]


Expression = Term | Not | Joined


def parse(text: str, tag_names: Iterable[str] = ()) -> Expression | None:
    """None for a search that asks nothing. Half-typed searches mean what they say so far.

    A tag's own name is one term, whatever spaces, brackets or operators are in it.
    """
    if len(text) > MAX_LENGTH:
        raise SlidekinError(f"A search has at most {MAX_LENGTH:,} characters.")
    tokens = _tokens(tidy(text), tag_names)
    if sum(isinstance(token, Term) for token in tokens) > MAX_TERMS:
        raise SlidekinError(f"A search has at most {MAX_TERMS} terms.")
    tokens.reverse()
    return _group(tokens, depth=0)


def _tokens(text: str, tag_names: Iterable[str]) -> list[Term | str]:
    lowered = text.casefold()
    names = sorted((name for name in tag_names if name.casefold() in lowered), key=len)
    known = "|".join(re.escape(n) for n in reversed(names) if n.upper() not in _OPERATORS) or "(?!)"
    end = r"(?=[\s()]|$)"
    pattern = rf"""
        (?P<operator> (?!(?i:{known}){end}) (?:{"|".join(_OPERATORS)}){end} )
        | (?: (?P<field> (?i:{"|".join(FIELDS)}) ) : (?!:) [ ]? )?
          (?: ["“](?P<quoted> [^"”]* )["”]? | (?P<word> (?i:{known}){end} | [^\s()]+ ) )
        | (?P<bracket> [()] )
    """
    tokens: list[Term | str] = []
    for match in re.finditer(pattern, text, re.VERBOSE):
        if symbol := match["operator"] or match["bracket"]:
            tokens.append(symbol)
        elif word := (match["word"] or match["quoted"]).strip():
            tokens.append(Term(word, match["field"] and match["field"].lower()))
    return tokens


def _group(tokens: list[Term | str], depth: int) -> Expression | None:
    """Takes tokens from the end of the list, up to the bracket that closes this group."""
    if depth > MAX_DEPTH:
        raise SlidekinError(f"Brackets in a search nest at most {MAX_DEPTH} deep.")
    alternatives: list[list[Expression]] = [[]]
    negated = False
    while tokens:
        token = tokens.pop()
        if token == ")" and depth:
            break
        if token == "OR":
            alternatives.append([])
        elif token == "NOT":
            negated = not negated
        elif isinstance(token, Term) or token == "(":
            operand = token if isinstance(token, Term) else _group(tokens, depth + 1)
            if operand:
                alternatives[-1].append(Not(operand) if negated else operand)
            negated = False
    return _join("OR", [_join("AND", operands) for operands in alternatives])


def _join(operator: str, operands: Iterable[Expression | None]) -> Expression | None:
    present = tuple(operand for operand in operands if operand)
    return Joined(operator, present) if len(present) > 1 else next(iter(present), None)
