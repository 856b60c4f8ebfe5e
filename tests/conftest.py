import pytest
from support import Project


@pytest.fixture(autouse=True)
def _private_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EKSNGLINT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, outside any repository, as the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder)
