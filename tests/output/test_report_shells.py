import json
import shutil
import subprocess
import sys

import pytest

from roccli.output.report.shells import spellings

ALIKE = [
    "my scores.csv",
    "a,b",
    "it's",
    "得分",
    "-1.5e-07",
    "-a.b",
    "<0.5",
    "a&b|c^",
    "(x);#y",
    "@z",
    "~",
    "p[1]",
    "=x",
]
UNLIKE = ["$HOME", "a`b", 'say "hi"', "%PATH%", "wow!", "back\\", "“curly” ‘too’"]


def test_plain_words_need_no_quotes_and_others_get_double_ones():
    assert spellings(["roccli", "a b.csv", "--at", "-0.5"]) == {"": 'roccli "a b.csv" --at -0.5'}
    assert list(spellings(ALIKE)) == [""]


@pytest.mark.parametrize("word", UNLIKE)
def test_a_word_that_a_shell_would_act_on_gets_a_line_for_each(word):
    assert list(spellings(["roccli"], later=[word])) == ["bash, zsh", "PowerShell", "cmd"]


def test_cmd_gets_carets_since_its_quotes_do_not_stop_expansion():
    assert spellings(["%PATH% & x", 'a"b'])["cmd"] == '^"^%PATH^% ^& x^" a\\^"b'


@pytest.mark.parametrize("words", [ALIKE, ALIKE + UNLIKE], ids=["alike", "unlike"])
@pytest.mark.parametrize(("program", "shell"), [("bash", "bash, zsh"), ("pwsh", "PowerShell")])
def test_a_shell_passes_on_the_very_words(program, shell, words):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not on the PATH")
    lines = spellings([sys.executable, "-c", "import sys, json; print(json.dumps(sys.argv[1:]))", *words])
    ran = subprocess.run([program, "-c", lines.get("") or lines[shell]], capture_output=True, timeout=60, check=True)
    assert json.loads(ran.stdout) == words
