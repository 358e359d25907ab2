"""JUnit XML: a test case for each gate and row, or a passing one for each row where there are no gates."""

from collections.abc import Iterator, Sequence
from html import escape

from roccli.gates import Verdict
from roccli.output.batches import batches
from roccli.output.findings import findings
from roccli.output.options import OutputOptions
from roccli.output.spelling import distinct, identities
from roccli.output.verdicts import failure, gate_name, headline
from roccli.plain import plain
from roccli.result import Result
from roccli.result_table import Row, Table


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    verdicts = result.verdicts
    tests = sum(len(part.get(verdict.gate.field, ())) for verdict in verdicts for part in verdict.table.parts)
    failed = sum(verdict.rows_failed for verdict in verdicts)
    totals = f'tests="{tests if verdicts else len(result)}" failures="{failed}" errors="0"'
    yield (
        "<?xml version='1.0' encoding='utf-8'?>\n"
        f'<testsuites name="roccli" {totals}>\n  <testsuite name="roccli {result.command}" {totals}>\n'
    ).encode()
    sentences = findings(result, options.lang)
    for name, verdict in zip(distinct(gate_name(each.gate) for each in verdicts), verdicts, strict=True):
        yield from _cases(result, name, verdict, sentences)
    if not verdicts:
        yield from _cases(result, "evaluated", None, sentences)
    verdict_line = [str(headline(result, options.lang))] if verdicts else []
    for tag, lines in (("system-out", verdict_line + sentences), ("system-err", result.listener.warnings)):
        if lines:
            yield f"    <{tag}>{_text(*lines)}</{tag}>\n".encode()
    yield b"  </testsuite>\n</testsuites>\n"


def _cases(result: Result, title: str, verdict: Verdict | None, sentences: Sequence[str]) -> Iterator[bytes]:
    # Two runs in one job differ in their input, or in the rows that they select.
    inputs = [] if "file" in result.fields else result.context.inputs[:1]
    source = "".join(f"{word} " for word in (*inputs, *result.context.where))
    start = 0
    for batch in batches((result.shown_rows if verdict is None else verdict.table).as_written()):
        rows: list[Row] = list(Table([batch]).rows())
        if verdict is None or verdict.gate.field in batch:
            names = distinct(_text(f"{title} [{source}{_name(row)}]") for row in rows)
            lines = []
            for index, (name, row) in enumerate(zip(names, rows, strict=True), start):
                lines.append(f'    <testcase classname="roccli.{result.command}" name="{name}">\n')
                if verdict is not None and verdict.failed[index]:
                    message = failure(verdict.gate, row)
                    details = _text(message, *sentences)
                    lines.append(f'      <failure message="{_text(message)}" type="gate">{details}</failure>\n')
                values = _text(" ".join(f"{field}={value}" for field, value in row.items() if value is not None))
                lines.append(f"      <system-out>{values}</system-out>\n    </testcase>\n")
            yield "".join(lines).encode()
        start += len(rows)


def _name(row: Row) -> str:
    return " ".join(f"{field}={row[field]}" for field in (*identities(row), "threshold") if row.get(field) is not None)


def _text(*lines: str) -> str:
    return escape("\n".join(map(plain, lines)), quote=False).replace('"', "&quot;")
