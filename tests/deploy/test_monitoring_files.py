"""The alert rules and the dashboards as files. test_running_pods.py runs their queries on a real suite."""

import re
import runpy
import subprocess
from pathlib import Path

import yaml
from dockerfile import ROOT

from servers import program

MONITORING, CASES = ROOT / "deploy/monitoring", Path(__file__).with_name("alert_cases.yaml")
GROUPS = yaml.safe_load((MONITORING / "rules.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for group in GROUPS for rule in group["rules"] if "alert" in rule}


def test_alerts_fire_when_they_should_and_not_otherwise():
    ran = subprocess.run([program("promtool"), "test", "rules", CASES], capture_output=True, text=True, check=False)

    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_each_alert_has_a_case_and_a_runbook_entry():
    checks = [check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case.get("alert_rule_test", ())]
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs/monitoring.md").read_text(), re.MULTILINE)

    assert {check["alertname"] for check in checks if check.get("exp_alerts")} == set(headings) == set(ALERTS)
    assert all(rule["annotations"]["runbook"] == f"docs/monitoring.md#{name.lower()}" for name, rule in ALERTS.items())


def test_dashboards_are_as_their_script_makes_them():
    made = runpy.run_path(MONITORING / "make_dashboards.py")["files"]()

    committed = {path: path.read_text() for path in (MONITORING / "dashboards").iterdir()}
    assert committed == made, "Run `python deploy/monitoring/make_dashboards.py`."
