import pytest

from sparsesr.cli import main

MODELS = ["fast", "best", "nlm-tv", "edge", "zeyde", "yang", "bicubic", "bilinear", "nearest"]


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


@pytest.fixture(params=MODELS[:6])
def trained_model(request):
    return request.param


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    """Runs the command in a scratch folder; gives its exit status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run
