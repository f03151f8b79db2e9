"""What the functions give: the command's JSON, which also prints, draws and saves itself."""
from __future__ import annotations

import base64
import html
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _engine
from .errors import bad_setting

if TYPE_CHECKING:
    from ._engine import Ending

Row = dict[str, Any]
Path = str | os.PathLike[str]


def _columns_of(entry: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    # A -1 would pass for the least of a column.
    is_infeasible = -1 in (entry.get("cycles"), entry.get("geometric_mean"))
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _columns_of(value, f"{prefix}{key}.")
        else:
            yield prefix + key, None if is_infeasible and value == -1 else value


def _row_of(entry: Row, is_cell: bool) -> Row:
    axes = {name: value for name, value in entry["settings"].items() if name not in entry
            } if is_cell and "settings" in entry else {}
    return axes | {key: value for key, value in _columns_of(entry)
                   if not (key.startswith("settings.") and key.removeprefix("settings.") in axes)}


class Result(dict[str, Any]):
    """A dictionary of what `--json` prints. `print` shows the command's text."""

    _usual_rows = ""

    def __init__(self, ending: Ending, name: str) -> None:
        super().__init__(json.loads(ending["json"]))
        self.name = name
        self._text = ending["text"]
        self._maps = ending["maps"]
        self._file = ending["file"]
        self._spared = ending["spared"]

    def rows(self, key: str | None = None) -> list[Row]:
        """One of its lists as flat rows, for `pandas.DataFrame`.

        A cell's axes are columns, a nested key becomes "module.macs", and an infeasible figure is None and not -1.
        """
        key = key or self._usual_rows
        if not key:
            return [_row_of(self, False)]
        return [_row_of(entry, key == "cells") if isinstance(entry, dict) else {key: entry} for entry in self[key]]

    def _save(self, path: Path, content: bytes, is_record: bool = False) -> None:
        _engine.save(os.fsencode(path), content, [os.fsencode(each) for each in self._spared], is_record)

    def __str__(self) -> str:
        return self._text.rstrip("\n")

    def __repr__(self) -> str:
        gist = self.get("headline") or (f"{self['cycles']} cycles" if "cycles" in self else ", ".join(self))
        return f"<pga.{type(self).__name__} of {self.name}: {gist}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


class _WithMaps(Result):
    _usual_rows = "cells"

    @property
    def svg(self) -> str:
        """Its heatmaps, as a picture."""
        return self._maps

    def _repr_svg_(self) -> str | None:
        return self._maps or None

    def _repr_html_(self) -> str:
        # A notebook that is not trusted drops inline SVG, but shows an image.
        picture = base64.b64encode(self._maps.encode()).decode()
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in (*self["notes"], *self["warnings"]))
        return (f"<p><b>{html.escape(self['headline'])}</b></p>"
                + (f'<img alt="Heatmaps" src="data:image/svg+xml;base64,{picture}">' if picture else "")
                + f"<ul>{notes}</ul>")


class Sweep(_WithMaps):
    """Its usual rows are "cells"."""

    @property
    def record(self) -> bytes:
        """What `--record` writes."""
        if not self._file:
            raise bad_setting("record", f"the sweep of {self.name} has none; give it record=True")
        return self._file

    def save(self, path: Path) -> None:
        """Writes its record, whole or not at all, and never over its input."""
        self._save(path, self.record, is_record=True)


class Suite(_WithMaps):
    """Its usual rows are "cells", and it also has "modules"."""


class Profile(Result):
    """It is one row."""


class Inspection(Result):
    """Its usual rows are "operators", and it also has "findings", "remedies" and "tensors"."""

    _usual_rows = "operators"


class Report(Result):
    """One page to send."""

    @property
    def html(self) -> str:
        return self._file.decode()

    def save(self, path: Path) -> None:
        """Writes the page, whole or not at all, and never over its input or a record."""
        self._save(path, self._file)

    def _repr_html_(self) -> str:
        # A frame keeps the page's style sheet from the notebook.
        return f'<iframe sandbox style="width:100%;height:48em;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
