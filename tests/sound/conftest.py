import pytest


@pytest.fixture(scope="module")
def short_lessons():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fishway.trainer.classifiers.fitting.HEAD_STEPS", 40)
        patch.setattr("fishway.trainer.classifiers.sound.PRACTICE_SAMPLES", 200)
        patch.setattr("fishway.trainer.classifiers.kernels.TRIALS", 32)
        yield
