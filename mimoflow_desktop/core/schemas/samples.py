"""Numbers and texts that may fit a schema's bounds or pattern."""

import itertools
import math
import re
import string
from collections.abc import Iterator
from typing import Any

from mimoflow_desktop.core.values import Json

LONGEST_TEXT = 20_000
CLASS_SAMPLES = {"Lu": "A", "N": "1", "Nd": "1"}  # for Unicode classes; any other is taken for a letter


def numbers(schema: Json) -> Iterator[float]:
    """Candidates: 1, then steps inward from each bound."""
    step = schema.get("multipleOf", 1)
    names = "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"
    bounds = [schema[name] for name in names if type(schema.get(name)) in (int, float)]
    yield 1
    for distance in range(100):
        for bound in bounds or [1]:
            yield (math.ceil(bound / step) + distance) * step
            yield (math.floor(bound / step) - distance) * step
    if bounds:
        yield (min(bounds) + max(bounds)) / 2


def matching(pattern: str, serial: int, repeats: int) -> str:
    """Text for a regular expression: its first alternatives, each repeat taken `repeats` times if it may."""
    parser, compiler = re._parser, re._compiler  # type: ignore[attr-defined]

    def write(parts: Any) -> Iterator[str]:
        for operator, operand in parts:
            match operator.name:
                case "LITERAL":
                    yield chr(operand)
                case "IN" | "ANY" | "NOT_LITERAL":
                    one = compiler.compile(parser.SubPattern(parts.state, [(operator, operand)]))
                    allowed = [character for character in string.printable + "文" if one.match(character)]
                    yield allowed[serial % min(len(allowed), 10)] if allowed else ""
                case "BRANCH":
                    yield from write(operand[1][0])
                case "SUBPATTERN":
                    yield from write(operand[-1])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    for _ in range(min(max(operand[0], repeats), operand[1], LONGEST_TEXT)):
                        yield from write(operand[2])

    # The standard parser lacks JavaScript's named groups and Unicode classes.
    plain = re.sub(r"\(\?<\w+>", "(", pattern)
    plain = re.sub(r"\\p\{(\w+)\}", lambda found: CLASS_SAMPLES.get(found[1], "a"), plain)
    return "".join(itertools.islice(write(parser.parse(plain)), LONGEST_TEXT))
