import pickle

import pytest

import finetti


@pytest.fixture(scope="session")
def paper():
    """A checked paper, after the trip from a worker. Each claim has a source and does what is expected of it."""

    def checked(name):
        found = pickle.loads(pickle.dumps(finetti.papers(name)[name]))
        assert [step.result for step in found.checked if not step.as_expected or not step.result.claim.source] == []
        return found

    return checked
