"""The stage's JavaScript and CSS, each as one text."""

import re
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
LOGO = (_HERE / "logo.svg").read_text("utf-8")


@cache
def script(entry: str) -> str:
    """A module, with the modules that it imports pasted in before it. Their top-level names are all distinct."""
    pasted: dict[str, str] = {}

    def paste(name: str) -> None:
        source = (_HERE / "js" / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            paste(imported)
        pasted.setdefault(name, _IMPORT.sub("", source))

    paste(entry)
    return "\n".join(pasted.values())


@cache
def styles() -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted((_HERE / "css").glob("*.css")))
