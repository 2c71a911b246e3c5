"""A table of queries, returned with its predictions and vote shares."""

import numpy as np
import pandas as pd

from knnviz.core.arrays import Floats
from knnviz.core.engine import Engine
from knnviz.core.neighbours import Neighbours
from knnviz.core.voting import ClassVoter
from knnviz.tables import Queries


def with_predictions(queries: Queries, engine: Engine, k: int) -> pd.DataFrame:
    """The file's own columns come first. One that is named like a new column gains "(given)"."""
    examples, voter, ks = engine.examples, engine.voter, np.array([k])
    rows = examples.schema.encode(queries.X)
    if isinstance(voter, ClassVoter):

        def winner_and_shares(found: Neighbours) -> Floats:
            votes = voter.tally(found, ks)
            return np.column_stack([voter.winners(found, votes), (votes / votes.sum(axis=0))[:, :, 0].T])

        winners, *shares = engine.map(rows, k, winner_and_shares).T
        labels = examples.decode(np.arange(len(shares)))
        added = {"prediction": labels[winners.astype(int)]}
        added |= {f"share {label}": share.round(6) for label, share in zip(labels, shares, strict=True)}
    else:
        added = {"prediction": engine.predict(rows, ks)[:, 0]}
    given = queries.table.rename(columns={name: f"{name} (given)" for name in added})
    return pd.concat([given, pd.DataFrame(added)], axis=1)
