"""JUnit XML: a failed case for each finding."""

from xml.etree import ElementTree as xml

from eksnglint.model.finding import CheckResult
from eksnglint.report.wording import one_line, printable, summary


def render(result: CheckResult) -> str:
    suites = xml.Element("testsuites")
    suite = xml.SubElement(suites, "testsuite", name="eksnglint")

    def case(name: str, path: str, line: int, outcome: str, message: str) -> xml.Element:
        where = {"classname": printable(path), "file": printable(path), "line": str(line)}
        element = xml.SubElement(
            suite, "testcase", where, name=printable(f"{name} at {path}:{line}")
        )
        return xml.SubElement(element, outcome, message=printable(message))

    for finding in result.findings:
        failure = case(finding.rule, finding.path, finding.line, "failure", one_line(finding))
        failure.set("type", finding.severity)
        failure.text = "\n".join(printable(text) for text in (finding.why, finding.help) if text)
    for path, line, message in result.errors:
        case("unreadable", path, line, "error", message)
    for path, line, message in result.unchecked:
        case("unchecked", path, line, "skipped", message)
    if not len(suite):  # Some CI systems take an empty suite for a broken run.
        xml.SubElement(suite, "testcase", classname="eksnglint", name=summary(result))
    totals = {"tests": len(suite), "failures": len(result.findings), "errors": len(result.errors)}
    for element in (suites, suite):
        element.attrib |= {name: str(counted) for name, counted in totals.items()}
    suite.set("skipped", str(len(result.unchecked)))
    xml.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml.tostring(suites, encoding="unicode")}\n'
