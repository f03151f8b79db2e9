"""Finds private functions that a unity build would make overloads of another file's.

The compiler reports most clashes between joined files. This one it does not: a call may just go to the wrong function.
"""
import re
from collections.abc import Iterator
from pathlib import Path


def functions_in(code: str) -> set[str]:
    """Goes by clang-format's layout, in which only the head and the braces of a free function start a line."""
    return set(re.findall(r"^[\w\[][^(=\n]* (\w+)\([^;]*?^\{", code, re.MULTILINE))


def private_functions_in(code: str) -> set[str]:
    return functions_in("".join(re.findall(r"^namespace \{$(.*?)^\} // namespace$", code, re.MULTILINE | re.DOTALL)))


def overloads_among(joined: list[Path]) -> Iterator[str]:
    functions = {source: functions_in(source.read_text()) for source in joined}
    for source in joined:
        for name in sorted(private_functions_in(source.read_text())):
            for other in joined:
                if other != source and name in functions[other]:
                    yield f"{source}: rename {name}, since {other.name} has one too and is compiled with it"
