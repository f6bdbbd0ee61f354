"""Errors and warnings."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. Lines and columns count from 1."""

    severity: str
    code: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    notes: list[str]


def diagnostics_of(answer: dict[str, Any]) -> list[Diagnostic]:
    return [Diagnostic(**each) for each in answer["diagnostics"]]


class ForeknowError(Exception):
    """An input cannot be used, or a game failed. Its text is what the command would print."""

    def __init__(self, text: str, diagnostics: str = "[]") -> None:
        super().__init__(text, diagnostics)
        self.diagnostics: list[Diagnostic] = diagnostics_of({"diagnostics": json.loads(diagnostics)})

    def __str__(self) -> str:
        return str(self.args[0])
