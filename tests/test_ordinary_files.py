"""A file as people really save it gives the same result as a clean one."""

import shutil

import pytest
from support import FIXTURES, module

CASES = sorted(
    p.parent
    for folder in ("core", "reports", "sources")
    for p in (FIXTURES / folder).rglob("expect.json")
)
SAVED_AS = {
    "crlf": lambda content: content.replace(b"\n", b"\r\n"),
    "cr": lambda content: content.replace(b"\n", b"\r"),
    "byte order mark": lambda content: b"\xef\xbb\xbf" + content,
    "no final newline": lambda content: content.rstrip(b"\n"),
}


def results(project):
    report = project.check()
    found = [
        (f["rule"], f["path"], f["line"], f["column"], f["message"]) for f in report["findings"]
    ]
    return found, report["errors"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_line_ends_and_marks(project, case):
    shutil.copytree(case, project.folder, dirs_exist_ok=True)
    clean = results(project)
    files = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    for save in SAVED_AS.values():
        project.write({path: save(content) for path, content in files.items()})
        assert results(project) == clean


@pytest.mark.parametrize(
    "entry",
    [
        "disk_size = /* c */ 100",
        "disk_size /* c */ = 100 // größe",
        'disk_size = "${\n100\n}"',
        'disk_size = "${~ 100 ~}"',
        "disk_size = (\n{ a = 100 }\n.a\n)",
        "disk_size = (50\n+ 50)",
        "disk_size\t=\t100",
        '"disk_size" : 100,',
        '("disk_size") = { größe = 100 }.größe',
        "disk_size = max(\n# why\n100,\n)",
    ],
)
def test_spellings_that_terraform_takes(project, entry):
    report = project.write({"größe/主.tf": module(entry)}).check("--select", "disk-size-ignored")
    assert report["errors"] == []
    assert [(f["path"], f["message"][:15]) for f in report["findings"]] == [
        ("größe/主.tf", "disk_size = 100")
    ]


def test_a_form_that_the_grammar_lacks_is_called_our_limit(project):
    (error,) = project.write({"main.tf": module("create = !!true")}).check()["errors"]
    assert error["line"] == 7
    assert "eksnglint's parser cannot read" in error["message"]


def test_a_fix_keeps_the_bytes_of_a_comment_that_is_not_utf_8(project):
    project.write({"main.tf": module("# größe\ndisk_size = 50").encode("latin-1")})
    assert project.check("--fix")["fixed"]
    assert "# größe".encode("latin-1") in (project.folder / "main.tf").read_bytes()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_named(project, encoding):
    (error,) = project.write({"main.tf": module('name = "größe"').encode(encoding)}).check()[
        "errors"
    ]
    assert "not UTF-8" in error["message"]
