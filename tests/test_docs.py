"""What the docs show is what the program does."""

import re
import runpy
import shutil

from support import FIXTURES, REPOSITORY

from eksnglint.cli import main
from eksnglint.model import limits


def test_the_rule_reference_is_up_to_date():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "rule_docs.py"))
    written = {path: path.read_text() for path in script["written"]()}
    assert written == script["pages"](), "run python scripts/rule_docs.py"


def test_the_field_reference_is_up_to_date():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "field_docs.py"))
    assert script["FILE"].read_text() == script["render"](), "run python scripts/field_docs.py"


def test_the_readme_shows_a_picture_of_a_real_report():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "readme_picture.py"))
    picture = script["render"]()
    assert "error[disk-size-ignored]" in picture
    assert script["FILE"].read_text("utf-8") == picture, "run python scripts/readme_picture.py"
    assert "(docs/report.svg)" in (REPOSITORY / "README.md").read_text()


def test_the_readme_shows_a_real_diff(project):
    shutil.copytree(FIXTURES / "demo", project.folder, dirs_exist_ok=True)
    for command in (["init"], ["add", "."], ["commit", "-m", "demo"]):
        project.git(*command)
    added = '128\n    tags = { team = "data" }\n    desired_size = 2'
    project.write({"terraform.tfvars": project.read("terraform.tfvars").replace("128", added)})
    report = project.run("diff").stdout
    assert "roll" in report
    assert report in (REPOSITORY / "README.md").read_text()


def test_each_option_is_described():
    manual = "".join(page.read_text() for page in REPOSITORY.glob("docs/*.md"))
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    options = {name for one in commands for parameter in one.params for name in parameter.opts}
    assert [name for name in options if name.startswith("--") and name not in manual] == []


def test_each_limit_is_stated():
    page = (REPOSITORY / "docs" / "limits.md").read_text()
    for name in filter(str.isupper, dir(limits)):
        assert re.search(rf"[|,] (or )?{int(getattr(limits, name)):,} ", page), name


def anchors_of(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_between_pages_lead_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"
