"""Starting the app from the `knnviz` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from knnviz.errors import InputError
from knnviz.paths import HOME


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """Meanwhile, it cannot be imported for the first time."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[module] is None:
            del sys.modules[module]


def launch(port: int | None, host: str | None, browser: bool, has_file: bool) -> None:
    """Runs `streamlit_app.py` in this process, until it is stopped."""
    flags = [] if browser else ["--server.headless", "true"]
    if port is not None:
        if not 0 <= port <= 65535:
            raise InputError(f"--port must be from 0 to 65535, not {port}.")
        flags += ["--server.port", str(port)]
    if host:
        flags += ["--server.address", host]
    elif has_file:  # no web page may reach the file by pointing a name of its own at this machine
        flags += ["--server.allowedHosts", "127.0.0.1", "--server.allowedHosts", "localhost"]
    with _hidden("plotly.graph_objects"):  # a quarter of Streamlit's import goes on a Plotly theme that is never used
        from click import Abort
        from streamlit.web.cli import main as streamlit

    try:
        with suppress(Abort):  # Ctrl+C
            streamlit(["run", str(HOME / "streamlit_app.py"), *flags], "streamlit", standalone_mode=False)
    except OSError as error:
        raise InputError(f"Cannot listen on {host or '127.0.0.1'}: {error.strerror}.") from None
