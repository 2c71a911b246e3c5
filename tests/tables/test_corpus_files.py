"""Real files from outside the project, in the folder that KNNVIZ_CORPUS names."""

import json
import os
from pathlib import Path
from typing import Any

import pytest

from knnviz.tables import load, summary

CORPUS = os.environ.get("KNNVIZ_CORPUS")
ENTRIES = json.loads(Path(CORPUS, "manifest.json").read_bytes()) if CORPUS else [{"file": "corpus"}]


@pytest.mark.skipif(not CORPUS, reason="KNNVIZ_CORPUS is unset")
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_opens_as_the_manifest_says(entry: dict[str, Any]) -> None:
    data = load(Path(str(CORPUS), entry["file"]))
    assert (len(data.y), data.y.name) == (entry["rows"], entry["target"])
    assert data.task in entry["task"]
    assert len(summary(data)["classes"]) == (entry["classes"] or 0)
    assert not set(entry["identifiers"]) & set(data.X)
    assert data.X.shape[1] <= entry.get("most_features", data.X.shape[1])
