"""Each deployment file, checked by its own tool and against the product."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from prometheus_client.metrics import MetricWrapperBase

from deploy.local.programs import conda
from stream.drivers.kafka import metrics
from stream.drivers.kafka.topics import Stage
from stream.settings import Settings
from tests.services import ROOT

MONITORING = ROOT / "deploy" / "monitoring"
VARIABLES = {f"TOCSIN_{name.upper()}" for name in Settings.model_fields}
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="install promtool, as .ci/run does")


def tool(program, version, *arguments):
    return run(conda(program, version) / "bin" / program, *arguments)


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_compose_is_valid_checks_health_and_publishes_only_on_loopback():
    arguments = ("-f", ROOT / "docker-compose.yml", "--profile", "gpu", "config", "--format", "json")
    services = json.loads(tool("docker-compose", "5", *arguments))["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"topics", "sample"}
    assert set(services["gpu-worker"]["environment"]) <= VARIABLES


@pytest.mark.parametrize("variant", ["base", "gpu"])
def test_the_kubernetes_manifests_are_valid_and_scale_on_the_stages_own_groups(variant):
    built = list(yaml.safe_load_all(tool("kustomize", "5", "build", ROOT / "deploy/kubernetes" / variant)))
    scalers = [document for document in built if document["kind"] == "ScaledObject"]
    for document in built:
        if document not in scalers:
            kubernetes_validate.validate(document, kubernetes_validate.latest_version(), strict=True)
    pods = [document["spec"]["template"]["spec"] for document in built if document["kind"] in ("Deployment", "Job")]
    assert [pod["securityContext"]["runAsNonRoot"] for pod in pods] == [True] * 6
    assert {pod["containers"][0]["args"][2] for pod in pods if "livenessProbe" in pod["containers"][0]} == set(Stage)
    groups = {scaler["spec"]["triggers"][0]["metadata"]["consumerGroup"] for scaler in scalers}
    assert groups == {"tocsin.features", "tocsin.detect"}
    assert set(next(document["data"] for document in built if document["kind"] == "ConfigMap")) <= VARIABLES


@needs_promtool
def test_the_alert_rules_fire_when_they_should():
    assert "6 rules found" in run("promtool", "check", "config", MONITORING / "prometheus.yml")
    run("promtool", "test", "rules", Path(__file__).with_name("rules_test.yml"))


@needs_promtool
def test_the_board_and_the_rules_query_metrics_that_exist():
    queries = [panel["targets"][0]["expr"] for panel in json.loads((MONITORING / "board.json").read_text())["panels"]]
    rules = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(queries)]
    Path("board.yml").write_text(json.dumps({"groups": [{"name": "board", "rules": rules}]}))
    run("promtool", "check", "rules", "board.yml")
    used = re.findall(r"tocsin_\w+", " ".join(queries) + (MONITORING / "rules.yml").read_text())
    offered = {metric.describe()[0].name for metric in vars(metrics).values() if isinstance(metric, MetricWrapperBase)}
    assert {re.sub("_(total|bucket|sum|count)$", "", name) for name in used} == offered
