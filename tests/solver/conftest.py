import pytest


@pytest.fixture
def measured():
    """Passes a value through and prints it, so that `pytest -rP` gives the figures of docs/validation.md."""

    def show(value):
        print(f"measured {value:.6g}")
        return value

    return show
