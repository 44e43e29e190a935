import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.learners.ranks import ranked

NEIGHBOURS = st.builds(
    lambda base, bits: base * (1 + bits * 2.0**-52), st.sampled_from([-3, 1]), st.integers(0, 9)
)


@given(st.lists(st.floats() | NEIGHBOURS | st.sampled_from([0.0, -0.0, 5e-324, np.inf, -np.inf, np.nan])))
def test_ranks_equal_numpys(values):
    values = np.array(values, dtype=float)
    known = ~np.isnan(values)
    distinct, places = ranked(values, known)
    expected, inverse = np.unique(values[known], return_inverse=True)
    assert distinct.tolist() == expected.tolist()
    assert places[known].tolist() == inverse.tolist()
    assert (places[~known] == -1).all()
