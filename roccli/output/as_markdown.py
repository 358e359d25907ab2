"""A review comment: the verdict, what was found, the worst rows first, and the rest folded away."""

import html
import re
from collections.abc import Iterable, Iterator

from roccli.output import paper
from roccli.output.findings import findings
from roccli.output.footnote import footnote
from roccli.output.options import OutputOptions
from roccli.output.people import ReadableTable, failing, worst_first
from roccli.output.verdicts import gates_in_words, headline
from roccli.output.words import clipped
from roccli.plain import plain
from roccli.result import Result

DIGITS = 4
MOST_BYTES = 60_000  # GitHub takes 65,536 characters, and a workflow may add a few lines of its own
MOST_UNFOLDED = 20
ROWS_ABOVE_FOLD = 10
MOST_WARNINGS = 10
LONGEST_TEXT, LONGEST_SUMMARY = 1500, 12_000


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    lang = options.lang
    table = ReadableTable(result, lang, options.digits_or(paper.DIGITS if result.command == "table" else DIGITS))
    words = table.words
    summary = "\n\n".join([*_verdict(result, lang), *map(_escaped, findings(result, lang))])
    above = [summary if len(summary) <= LONGEST_SUMMARY else summary[:LONGEST_SUMMARY].rpartition("\n")[0] + "\n\n…"]
    if result.context.next_command and not result.passed:
        command = plain(result.context.next_command)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
        above += [words.say("next_command"), f"{fence}sh\n{command}\n{fence}"]
    warnings = words.few(result.listener.warnings, MOST_WARNINGS)
    above += [f"⚠️ {_escaped(words.say('warning', text=text))}" for text in warnings]
    above += [f"**{_escaped(table.title)}**"] * bool(table.pair or words.is_paper)
    below = [f"<sub>{_escaped(note)}</sub>"] if (note := footnote(result, lang)) else []
    room = MOST_BYTES - sum(len(block.encode()) + 2 for block in above + below)
    yield ("\n\n".join(filter(None, [*above, *_tables(result, table, room), *below])) + "\n").encode()


def _verdict(result: Result, lang: str) -> list[str]:
    verdict = headline(result, lang)
    if verdict is None:
        return []
    lines = []
    for gate in gates_in_words(result, lang):
        lines += [f"- {_mark(gate.passed)} {_escaped(gate.text)}", *(f"  - {_escaped(row)}" for row in gate.failures)]
    return [f"**{_mark(result.passed)} {verdict.word}** {_escaped(verdict.rest)}", "\n".join(lines)]


def _tables(result: Result, table: ReadableTable, room: int) -> list[str]:
    """As many rows as fit in `room` bytes, in one table or in a short one and a folded one."""
    head = _line(_escaped(str(column.heading)) for column in table.columns)
    head += "\n" + _line("---:" if column.is_numeric else ":---" for column in table.columns)
    room -= 2 * len(head.encode()) + 300
    order = worst_first(result)[: max(room, 0) // (4 * len(table.columns) or 1)]
    lines = []
    for cells, failed in zip(table.rows(order), failing(result)[order], strict=True):
        first, *others = (_escaped(str(cell)) for cell in cells)
        line = _line([f"{_mark(False)} {first}" if failed and len(result) > 1 else first, *others])
        room -= len(line.encode()) + 1
        if room < 0:
            break
        lines.append(line)
    fold = len(lines) if len(lines) <= MOST_UNFOLDED else ROWS_ABOVE_FOLD
    blocks = ["\n".join([head, *lines[:fold]])] if lines else []
    if lines[fold:]:
        summary = table.words.say("folded_rows", count=len(lines) - fold)
        blocks += [f"<details><summary>{summary}</summary>", "\n".join([head, *lines[fold:]]), "</details>"]
    if len(lines) < len(result):
        blocks.append(table.words.say("rows_not_shown", count=len(result) - len(lines)))
    return blocks


def _mark(passed: bool) -> str:
    return "✅" if passed else "❌"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escaped(text: str) -> str:
    text = clipped(text, LONGEST_TEXT)
    # An underscore inside a word is not emphasis. A word joiner after @ keeps a name from notifying someone.
    text = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)
    return html.escape(text, quote=False).replace("@", "@&#8288;")
