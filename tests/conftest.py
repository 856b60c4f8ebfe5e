import os
import re

import pytest
from support import Project, commit, report

import eksnglint
from eksnglint.render import programs


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite fixtures/snapshots")
    parser.addoption(
        "--require-programs", action="store_true", help="fail, not skip, without Helm or Kustomize"
    )


def pytest_xdist_auto_num_workers(config):
    """Workers pay off only for the whole suite. `-n 2` still asks for them."""
    # `--help` stops the parsing before every option has a value.
    is_selection = any(config.getoption(name, None) for name in ("file_or_dir", "keyword", "lf"))
    return 0 if is_selection else None


@pytest.fixture(autouse=True)
def _private_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EKSNGLINT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def missing(request):
    """Ends a test that needs a program which is not installed."""
    end = pytest.fail if request.config.getoption("--require-programs") else pytest.skip
    return lambda name: end(f"{name} is not on PATH")


@pytest.fixture(autouse=True)
def _needs_what_it_starts(missing, monkeypatch):
    """Any test may come to render. One that sets its own PATH means to go without."""
    path, find = os.environ["PATH"], programs._on_path

    def found(name, files):
        return find(name, files) or (missing(name) if os.environ["PATH"] == path else None)

    monkeypatch.setattr(programs, "_on_path", found)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, outside any repository, as the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder)


@pytest.fixture
def change(project):
    """Commits the old side and writes the new one. «old¦new» stands for the edit."""

    def side(files, which):
        def pick(text):
            return re.sub(r"«(.*?)¦(.*?)»", lambda found: found[which], text, flags=re.DOTALL)

        return {pick(name): pick(text) for name, text in files.items() if pick(name)}

    def make(files, **options):
        files = {"main.tf": files} if isinstance(files, str) else files
        project.write(side(files, 1))
        for command in (["init"], ["add", "."], ["commit", "-m", "applied"], ["rm", "-r", "."]):
            project.git(*command)
        project.write(side(files, 2))
        result = eksnglint.diff(**options)
        assert result.errors == ()
        return result

    return make


@pytest.fixture
def edit(project):
    """Commits the files, replaces some text in them, and gives the JSON report."""

    def run(files, *replacements, arguments=()):
        files = {"main.tf": files} if isinstance(files, str) else files
        commit(project, files)
        for old, new in replacements:
            assert any(old in text for text in files.values())
            files = {name: text.replace(old, new) for name, text in files.items()}
        project.write(files)
        return report(project, *arguments)

    return run
