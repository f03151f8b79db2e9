"""The manual's pages, as the tests see them: prose, and fenced blocks with their marks."""
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

BLOCK = re.compile(r"^(?P<marks>(?: *<!--.*-->\n)*) *```(?P<language>.*)\n(?P<text>(?:.*\n)*?) *```$", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    text: str
    marks: dict[str, str]  # From the comments right above it, such as <!-- exit status: 1 -->.


def blocks_in(text):
    return [Block(text.count("\n", 0, block.start("text")), block["language"], block["text"],
                  dict(re.findall(r"<!-- ([^:\n]*):? *(.*?) -->", block["marks"])))
            for block in BLOCK.finditer(text)]


def prose_of(text):
    return BLOCK.sub("", text)
