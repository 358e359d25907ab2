"""JUnit XML: a test case for each gate and row, or a passing one for each row where there are no gates."""

from collections.abc import Iterator
from xml.etree import ElementTree

from roccli.gates import Gate
from roccli.output import Outcome
from roccli.output.spelling import distinct
from roccli.plain import plain
from roccli.table import row_name


def render(outcome: Outcome) -> Iterator[bytes]:
    rows = list(outcome.table.rows())
    gates: list[Gate | None] = [verdict.gate for verdict in outcome.verdicts]
    checks = [(gate, row) for gate in gates or [None] for row in rows if gate is None or gate.field in row]
    names = distinct(plain(f"{gate or 'evaluated'} [{row_name(row)}]") for gate, row in checks)
    root = ElementTree.Element("testsuites", name="roccli")
    suite = ElementTree.SubElement(root, "testsuite", name=f"roccli {outcome.command}")
    for name, (gate, row) in zip(names, checks, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname=f"roccli.{outcome.command}", name=name)
        if gate is not None and not gate.passes(row[gate.field]):
            message = gate.explain_failure(row[gate.field])
            ElementTree.SubElement(case, "failure", message=message, type="gate").text = "\n".join(
                [message, *map(plain, outcome.sentences)]
            )
        ElementTree.SubElement(case, "system-out").text = plain(
            " ".join(f"{field}={value}" for field, value in row.items())
        )
    for element in (root, suite):
        element.attrib |= {"tests": str(len(checks)), "failures": str(len(suite.findall("*/failure"))), "errors": "0"}
    ElementTree.indent(root)
    yield ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"
