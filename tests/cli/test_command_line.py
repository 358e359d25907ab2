"""Gates, exit codes, files and the terminal."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import COMMAND, FOUR_ROWS, SAMPLES, SHELL_ENVIRONMENT, process, write

import roccli
from roccli.cli.main import COMMANDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


@pytest.mark.parametrize(
    ("gate", "code"),
    [
        ("--min-auc 0.75", 0),
        ("--max auc=0.75", 0),
        ("--min-auc 0.7500000001", 1),
        ("--max auc=0.7 --min n_pos=2", 1),
        ("--min ap=0.8", 0),
        ("--min ci_low=0.7", 1),
        ("--min ap_ci_low=0.9", 1),
        ("--min-auc nan", 2),
        ("--min auc", 2),
        ("--min score=1", 2),
        ("--min pauc=0.1", 2),
    ],
)
def test_gates_set_the_exit_code(cli, gate, code):
    assert cli(write(FOUR_ROWS), *gate.split()).code == code


def test_a_failed_gate_says_the_value_and_the_limit_even_when_quiet(cli):
    ran = cli(
        write("label,score\n1,2\n0,1\n0,1\n0,3\n"), "-q", "--digits", "2", "--min-auc", "0.6666667", "--format", "json"
    )
    assert "auc is 0.66666667, below the minimum of 0.6666667" in ran.err
    assert json.loads(ran.out)["gates"] == [
        {
            "field": "auc",
            "kind": "min",
            "limit": 0.6666667,
            "value": 2 / 3,
            "passed": False,
            "rows_checked": 1,
            "rows_failed": 1,
        }
    ]


def test_fields_have_their_other_names(cli):
    gates = ("--min", "sensitivity=1", "--min", "recall_ci_low=0.1", "--min", "PPV=0.6")
    assert cli("threshold", write(FOUR_ROWS), "--at", "0.7", *gates).code == 0


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("treshold in.csv", "threshold"),
        ("in.csv --plto a.png", "--plot"),
        ("in.csv --min acu=1", "auc"),
        ("in.csv --metric giny", "gini"),
        ("in.csv -s scor", "score"),
    ],
)
def test_a_misspelling_gets_a_suggestion(cli, typed, meant):
    write(FOUR_ROWS)
    assert re.search(f"Did you mean[^?]*'{meant}'", cli.refusal(*typed.split()))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_headings_and_examples(cli, command):
    ran = cli(command, "--help")
    assert ran.code == 0 and "Examples:\n    roccli" in ran.out and "Options:" not in ran.out


def test_the_list_of_commands_cuts_no_summary_short(cli):
    listing = " ".join(cli("--help").out.split())
    for command in COMMANDS:
        summary = cli(command, "--help").out.split("\n\n")[1]
        assert " ".join([command, *summary.split()]) in listing


def test_examples_in_the_help_that_name_a_sample_file_work_on_it(cli):
    helps = "".join(cli(command, "--help").out for command in COMMANDS)
    examples = [shlex.split(line) for line in re.findall(r"^    roccli ([^|>\n]*)", helps, re.MULTILINE)]
    samples = {path.name: path for path in SAMPLES.glob("*.csv")}
    on_samples = [words for words in examples if samples.keys() & words]
    assert on_samples
    for words in on_samples:
        ran = cli(*(samples.get(word, word) for word in words))
        assert ran.code in (0, 1), ran.err


@pytest.mark.parametrize("more", [[], ["--by", "site", "--average", "rows"]])
def test_a_standardized_partial_auc_stands_before_its_bounds(cli, more):
    row = cli.row(SAMPLES / "predictions.csv", "--fpr-range", 0, 0.1, "--ci", *more)
    assert [name for name in row if "mcclish" in name] == [f"pauc_mcclish{end}" for end in ("", "_ci_low", "_ci_high")]


def test_the_module_runs_and_knows_its_version():
    assert process("--version").stdout.decode().split() == ["roccli", roccli.__version__]


def test_an_unexpected_fault_is_not_a_failed_gate(cli, monkeypatch):
    monkeypatch.delenv("ROCCLI_DEBUG")
    for fault, words in ((MemoryError(), "out of memory"), (KeyError("oops"), "unexpected KeyError")):
        monkeypatch.setattr("roccli.analysis.auc.rows_of", lambda *_, fault=fault: (_ for _ in ()).throw(fault))
        assert words in cli.refusal(write(FOUR_ROWS))


def test_outputs_never_replace_an_input_or_each_other(cli):
    write(FOUR_ROWS)
    write(FOUR_ROWS, "shards/part.csv")
    os.link("in.csv", "alias.csv")
    for arguments in (
        "in.csv --export ./in.csv",
        "in.csv --export alias.csv",
        "shards --export shards/part.csv",
        "shards --truth in.csv --same-order --export in.csv",
        "compare shards --baseline-file in.csv --unpaired --export in.csv",
        "report in.csv -o in.csv",
    ):
        assert "is an input" in cli.refusal(*arguments.split())
    assert "as a shard" in cli.refusal("shards", "--export", "shards/a.json")
    assert "twice" in cli.refusal("in.csv", "--export", "a.json", "--export", "new/../a.json")
    with open("in.csv") as redirected:
        assert process("--export", "in.csv", stdin=redirected).returncode == 2
    assert Path("in.csv").read_text() == FOUR_ROWS


def test_if_one_file_cannot_be_written_none_is(cli):
    write("old", "kept.json")
    assert "cannot be written" in cli.refusal(
        write(FOUR_ROWS), "--export", "kept.json", "--export", "a/b/new.md", "--export", "in.csv/x.xml"
    )
    assert Path("kept.json").read_text() == "old"


@posix_only
def test_a_rewritten_file_keeps_its_permissions_and_its_links(cli):
    os.chmod(write("old", "real.json"), 0o600)
    os.symlink("real.json", "link.json")
    cli(write(FOUR_ROWS), "--export", "link.json")
    assert "results" in Path("real.json").read_text() and os.stat("real.json").st_mode & 0o777 == 0o600


def test_a_pipe_gets_utf8_whatever_the_locale():
    ran = process(SAMPLES / "chinese.csv", "--ci", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "得分" in ran.stdout.decode() and "阳性" in ran.stderr.decode()


def test_the_environment_gives_defaults(cli, monkeypatch):
    monkeypatch.setenv("ROCCLI_ENCODING", "gbk")
    monkeypatch.setenv("ROCCLI_LANG", "zh")
    monkeypatch.setenv("ROCCLI_FONT", "DejaVu Serif,DejaVu Sans")
    ran = cli(write("标签,得分\n是,2\n否,1\n".encode("gbk")), "--plot", "a.svg")
    assert "'DejaVu Serif' lacks" in ran.err and "假阳率" in Path("a.svg").read_text("utf-8")


@posix_only
@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("curve in.csv", 0),
        ("curve in.csv --min tpr=0.5", 1),
        ("in.csv --min-auc 0.9", 1),
        ("simulate --rows 10000000000", 0),
        ("--help", 0),
    ],
)
def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(arguments, code):
    write(FOUR_ROWS)
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*COMMAND, *arguments.split()], stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert ran.returncode == code and b"rror" not in ran.stderr


def on_a_terminal(feed, *arguments, **environment):
    """The exit code and stderr of a run whose stderr is a terminal, and whose input `feed` writes."""
    import pty

    screen, terminal = pty.openpty()
    usual = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=usual | environment,
    ) as child:
        feed(child)
    os.write(terminal, b"\n")
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    return child.returncode, shown


def feed_slowly(child):
    child.stdin.write(b"label,score\n" + b"1,0.9\n0,0.1\n" * 500_000)
    time.sleep(0.5)
    child.stdin.write(b"1,0.9\n0,0.1\n" * 2_000_000)


@posix_only
def test_a_long_read_shows_progress_on_a_terminal_only():
    assert b"Reading" in on_a_terminal(feed_slowly)[1]
    assert b"Reading" not in on_a_terminal(feed_slowly, "-q")[1]
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        feed_slowly(child)
        assert b"Reading" not in child.communicate()[1]


@posix_only
def test_ctrl_c_stops_a_read_that_would_never_end():
    def interrupt(child):
        feed_slowly(child)
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        child.wait(30)

    code, shown = on_a_terminal(interrupt)
    assert code == 130 and b"Traceback" not in shown and shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l")


@posix_only
def test_no_color_is_honoured():
    def feed(child):
        child.stdin.write(FOUR_ROWS.encode())

    assert b"\x1b[" in on_a_terminal(feed, "--min-auc", "1")[1]
    assert b"\x1b[" not in on_a_terminal(feed, "--min-auc", "1", "--terminal", NO_COLOR="1")[1]


@posix_only
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("roccli in.csv -s sc", "score"),
        ("roccli threshold in.csv --by la", "label"),
        ("roccli thr", "threshold"),
        ("roccli --min-a", "--min-auc"),
    ],
)
def test_completion_offers_the_files_columns(shell, line, offered):
    write(FOUR_ROWS)
    current = line.split()[-1] if shell == "fish" else str(len(line.split()) - 1)
    environment = SHELL_ENVIRONMENT | {
        "_ROCCLI_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": current,
    }
    assert offered in re.split(r"[,\s]", subprocess.check_output(["roccli"], env=environment).decode())


@pytest.mark.parametrize(
    "arguments",
    ["in.csv", "in.csv --ci --format json", "in.csv -l label --by label", "curve in.csv", "multiclass {animals}"],
)
def test_a_command_without_a_figure_imports_neither_pandas_nor_matplotlib(arguments):
    write(FOUR_ROWS)
    command = [
        sys.executable,
        "-X",
        "importtime",
        *COMMAND[1:],
        *(word.format(animals=SAMPLES / "animals.csv") for word in arguments.split()),
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "| numpy" in re.sub(" +", " ", imported) and not re.search(r"\| +(pandas|matplotlib|scipy)", imported)
