"""The HTML report. Every number is spelled and placed here; the page's script only chooses which to show."""

import base64
import hashlib
from typing import Any

import jinja2

from roccli import __version__
from roccli.languages import words_for
from roccli.output.findings import findings
from roccli.output.footnote import about_rows, footnote
from roccli.output.report import charts, shells
from roccli.output.report.options import PageOptions
from roccli.output.report.panels import panel_views
from roccli.output.report.tables import table_view
from roccli.output.verdicts import gates_in_words, headline
from roccli.output.words import Words, clipped
from roccli.plain import visible
from roccli.report import Provenance, Report

DIGITS = 4
LONGEST_TEXT = 2000
MOST_WARNINGS = 30


def render(report: Report, provenance: Provenance, options: PageOptions) -> bytes:
    lang, digits = options.lang, options.digits_or(DIGITS)
    words, phrases = Words(report.areas, lang), words_for(lang, "figures") | words_for(lang, "report")
    rows = words.say("space").join(about_rows(report.areas, words))
    results = [result for result in (report.areas, report.comparison, report.explanation) if result is not None]
    # What the footnotes say of the rows stands once, at the top.
    sections = [
        {"table": table_view(result, lang, digits), "footnote": footnote(result, lang).replace(rows, "", 1).strip()}
        for result in results
        if len(result)
    ]
    loader = jinja2.PackageLoader(__name__, "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    environment.finalize = _bounded
    environment.globals |= {"words": words, "phrases": phrases, "side": charts.SIDE}
    script, style = (loader.get_source(environment, name)[0] for name in ("slider.js", "page.css"))
    page = environment.get_template("page.html").render(
        lang=lang,
        title=options.title or phrases["report"],
        about_rows=rows,
        passed=report.result.passed,
        headline=headline(report.result, lang),
        gates=[gate for result in results for gate in gates_in_words(result, lang)],
        warnings=words.few(report.result.listener.warnings, MOST_WARNINGS),
        findings=[sentence for result in results for sentence in findings(result, lang)],
        sections=sections,
        panels=panel_views(report, provenance.commands, lang, digits),
        checksums=provenance.checksums,
        options=next(iter(shells.spellings(provenance.options).values())),
        version=__version__,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="backslashreplace")


def _bounded(value: Any) -> Any:
    """Any text on the page is visible, and of a length that keeps the page small. Markup is left as it is."""
    return visible(clipped(value, LONGEST_TEXT)) if type(value) is str else value
