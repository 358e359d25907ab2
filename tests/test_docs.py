"""The docs' examples and recipes, run as a reader would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, SAMPLES, SHELL_ENVIRONMENT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
RECIPES = ROOT / "docs/recipes"
ENVIRONMENT = SHELL_ENVIRONMENT | {"MPLBACKEND": "agg", "DVC_NO_ANALYTICS": "1", "GIT_CONFIG_GLOBAL": os.devnull}
COMMIT = "git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm step"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


@pytest.fixture(autouse=True)
def samples(empty_folder):
    for path in SAMPLES.glob("*.csv"):
        shutil.copy(path, ".")


def require(*programs):
    for program in programs:
        if not shutil.which(program, path=ENVIRONMENT["PATH"]):
            pytest.skip(f"{program} is not installed")


def shell(script, code=0, **environment):
    ran = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        capture_output=True,
        encoding="utf-8",
        env=ENVIRONMENT | environment,
        stdin=subprocess.DEVNULL,
    )
    assert ran.returncode == code, f"{script}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def examples(page):
    return re.findall(r"^```(sh|console|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run_and_print_what_they_show(page):
    blocks = examples(page)
    require(*re.findall(r"\b(jq|sqlite3)\b", "".join(text for _, text in blocks)))
    for kind, text in blocks:
        if kind == "sh":
            shell(text)
        for command, shown in (
            re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE) if kind == "console" else ()
        ):
            assert shell(command) == shown
    if program := "".join(text for kind, text in blocks if kind == "python"):
        subprocess.run([sys.executable, "-c", program], env=ENVIRONMENT, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"#]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_make_keeps_the_figure_of_a_failed_gate_and_fails_again():
    require("make")
    make = f"make -f '{RECIPES / 'quality.mk'}'"
    for _ in range(2):
        shell(f"{make} MIN_AUC=0.99", code=2)
        assert Path("quality/roc.png").exists()
    shell(make)
    assert Path("quality/passed").exists()


def test_the_github_workflow_is_valid():
    require("actionlint")
    assert shell(f"actionlint '{RECIPES / 'github.yml'}'") == ""


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_the_ci_jobs_gate_against_main(service):
    require("git")
    job = yaml.safe_load((RECIPES / f"{service}.yml").read_text())
    script = job["jobs"]["auc"]["steps"][3]["run"] if service == "github" else "\n".join(job["model-quality"]["script"])
    shell(f"git init -qb main origin && cp predictions.csv origin && cd origin && {COMMIT} && git clone -q . ../branch")
    variables = {"GITHUB_STEP_SUMMARY": "summary.md", "CI_DEFAULT_BRANCH": "main"}
    shell(f"cd branch\n{script}", **variables)
    shell(f"cd branch\nrm -r quality\ncp ../baseline.csv predictions.csv\n{script}", code=1, **variables)
    assert Path("branch/quality/roc.png").exists()
    assert "is worse than" in Path("branch", "summary.md" if service == "github" else "quality/junit.xml").read_text(
        "utf-8"
    )


def test_dvc_reads_the_metrics_and_the_curve():
    require("dvc", "git")
    shutil.copy(RECIPES / "dvc.yaml", ".")
    shell(f"git init -q && dvc init -q && dvc config core.check_update false && dvc repro -q && {COMMIT}")
    changes = json.loads(
        shell("cp baseline.csv predictions.csv && dvc repro -q > /dev/null && dvc metrics diff --json")
    )
    assert -0.1 < changes["metrics.dvc.json"]["score.auc"]["diff"] < 0
    points = json.loads(shell("dvc plots show --show-vega curve.csv"))["data"]["values"]
    assert len(points) == 201 and float(points[-1]["tpr"]) == 1
