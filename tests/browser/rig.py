"""Real servers and a real Chromium, for the browser tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from urllib.parse import unquote

KNNVIZ = [sys.executable, "-m", "knnviz", "--no-browser", "--port", "{port}"]
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(command=KNNVIZ, port=None, base="", health="_stcore/health", **popen):
    """Yields the address and the process, once the server answers."""
    port = port or free_port()
    popen = {"stdout": subprocess.DEVNULL} | popen
    process = subprocess.Popen([str(word).replace("{port}", str(port)) for word in command], **popen)
    address, direct = f"http://127.0.0.1:{port}{base}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(6000):
            with contextlib.suppress(OSError):
                direct.open(f"{address}/{health}", timeout=5)
                break
            if process.poll() is not None:
                raise RuntimeError(f"{command} exited with status {process.returncode}")
            time.sleep(0.01)
        else:
            raise TimeoutError(f"{command} does not answer")
        yield address, process
    finally:
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def serve_files(folder, base):
    """A plain file server for a site that lies in `folder`, under the path `base`."""
    command = [sys.executable, "-m", "http.server", "{port}", "--bind", "127.0.0.1", "--directory", folder]
    return serve(command, base=base, health="", stderr=subprocess.DEVNULL)


@contextlib.contextmanager
def serve_site(folder, *words, base="/course/knn", **popen):
    """Builds a site, with these further words of the command, and yields its address."""
    subprocess.run(
        [sys.executable, "-m", "knnviz", "site", f"{folder}{unquote(base)}", *words],
        check=True,
        stdout=subprocess.DEVNULL,
        **popen,
    )
    with serve_files(folder, base) as (address, _):
        yield address


def launch(playwright, *flags):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])
