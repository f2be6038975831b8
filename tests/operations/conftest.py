import pytest

from tests.operations.scenes import play_history, settle


@pytest.fixture
def played(pipeline):
    play_history(pipeline.chain)
    settle(pipeline)
    return pipeline
