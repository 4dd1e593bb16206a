import subprocess

import pytest


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A cheap network whose result depends on its history."""
    folder = tmp_path_factory.mktemp("models") / "shallow"
    subprocess.run(["make-model", folder, "shallow"], check=True)
    return folder


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
