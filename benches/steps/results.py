"""Holds a peer's result to ours."""

import polars as pl
from polars.testing import assert_frame_equal

# The peers' sums of floats are not compensated.
TOLERANCE = 1e-9


def frame_of(result):
    return result if isinstance(result, pl.DataFrame) else pl.from_arrow(result, rechunk=False)


def check_equal(ours, theirs, order):
    """Raises unless both have the same columns and rows, and the columns `order` are in the same order."""
    if sorted(ours.columns) != sorted(theirs.columns) or ours.height != theirs.height:
        raise AssertionError(f"{theirs.height} rows of {theirs.columns}, not {ours.height} of {ours.columns}")
    # A cast must not round a difference away.
    inexact = [name for name, kind in theirs.schema.items() if kind.is_float() and not ours.schema[name].is_float()]
    ours = ours.cast({name: pl.Float64 for name in inexact})
    theirs = theirs.select(ours.columns).cast(dict(ours.schema))
    if order:
        assert_frame_equal(ours.select(order), theirs.select(order), rel_tol=TOLERANCE, abs_tol=0)
    if ours.equals(theirs) or ours.hash_rows().sum() == theirs.hash_rows().sum():
        return
    exact_first = sorted(ours.columns, key=lambda name: ours.schema[name].is_float())
    assert_frame_equal(ours.sort(exact_first), theirs.sort(exact_first), rel_tol=TOLERANCE, abs_tol=0)
