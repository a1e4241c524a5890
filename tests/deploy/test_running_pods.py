"""The one-node overlay's pods, run as local processes. It is one test, since starting them is most of its cost."""

import json
import math
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
import yaml
from control_plane import K8S, PATIENCE_S, WORKLOADS, ControlPlane, component, overlay, render
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from dockerfile import ROOT
from local_kubelet import Kubelet, selects
from pod_network import PodNetwork

from fishway.scada.trust import make_identity
from servers import wait_until

STORES = ("postgres", "redis")
NOT_INSTALLABLE = "grafana"
GRAFANA_VARIABLES = {"$site": "weir", "$__range": "1h", "$__rate_interval": "1m", "$__interval": "10s"}
PROMETHEUS_QUERIES = """
import json, sys, urllib.parse, urllib.request
for query in json.load(sys.stdin):
    with urllib.request.urlopen(f"http://{sys.argv[1]}:9090/api/v1/query?query={urllib.parse.quote(query)}") as page:
        print(json.dumps(json.load(page)["data"]["result"]))
"""


@pytest.fixture
def kubelet(tmp_path):
    with ControlPlane(tmp_path / "cluster") as cluster, PodNetwork(tmp_path) as network:
        yield Kubelet(cluster.start(), network.start(), tmp_path / "pods")


def test_pods_from_the_manifests_count_fish_fill_every_dashboard_and_restore_a_backup(kubelet, clip, tmp_path):
    pods = deploy(kubelet, clip, tmp_path)

    live = 'camera:fishway_passages:sum{{camera="played", direction="{}"}} >= {}'
    wait_for_data(pods["prometheus"], [live.format("up", 2), live.format("down", 1)])
    backup = back_up(kubelet)
    count_archive(kubelet, clip, tmp_path)
    check_metrics(pods["prometheus"])
    check_dashboards(pods["prometheus"])
    check_bridge(kubelet, pods["scada"])
    check_network_policies(kubelet)
    check_restore(kubelet, pods["results"], backup, tmp_path)


def deploy(kubelet, clip, tmp_path):
    """The overlay's own camera, which does not exist, and one that plays the clip."""
    settings = yaml.safe_load((K8S / "overlays/cpu/sites.yaml").read_text())
    settings["sites"]["weir"]["cameras"]["played"] = {"loop": "/var/lib/fishway/clip.mp4", "upstream": "right"}
    shutil.copy(clip, kubelet.claim("spool-fishway-ingest-0"))
    generator = {"name": "settings", "behavior": "replace", "files": ["sites.yaml"]}
    folder = overlay(tmp_path / "plant", "overlays/cpu", configMapGenerator=[generator])
    (folder / "sites.yaml").write_text(yaml.safe_dump(settings))
    objects = render(folder)
    kubelet.cluster.make_passwords()
    kubelet.cluster.apply(objects)
    made = kubelet.cluster.pods(sum(each["kind"] in WORKLOADS for each in objects))
    stores = kubelet.serve([pod for pod in made if component(pod) in STORES])
    return stores | kubelet.serve([pod for pod in made if component(pod) not in (*STORES, NOT_INSTALLABLE)])


def run_job(kubelet, name, pods=1):
    """Each pod's output."""
    started = kubelet.start(kubelet.cluster.pods(pods, f"job-name={name}"))
    return [pod.finish() for pod in started]


def edited_job(folder, name, pattern, replacement):
    shutil.copytree(K8S, folder / name)
    job = folder / name / "jobs" / name / "job.yaml"
    job.write_text(re.sub(pattern, replacement, job.read_text()))
    return render(job.parent)


def back_up(kubelet):
    kubelet.cluster.kubectl("create", "job", "backup-now", "--from=cronjob/fishway-backup")
    return run_job(kubelet, "backup-now")[0].splitlines()[-1]


def count_archive(kubelet, clip, tmp_path):
    (camera := kubelet.claim("archive") / "recorder").mkdir()
    shutil.copy(clip, camera)
    kubelet.cluster.apply(edited_job(tmp_path, "archive", r"completions: \d+", "completions: 2"))
    summaries = [json.loads(re.search(r"^{$.*^}$", log, re.M | re.S)[0]) for log in run_job(kubelet, "archive", 2)]
    assert sorted((summary["up"], summary["down"]) for summary in summaries) == [(0, 0), (2, 1)]


def check_restore(kubelet, results, backup, tmp_path):
    """The backup has live fish, but not the archive. The services run on, and must count on."""

    def cameras():
        status = json.loads(results.exec("fishway", "status", "--json").stdout)
        assert status["cameras"], status
        return {each["camera"]: each for each in status["cameras"]}

    assert cameras()["recorder"]["up"] == 2
    kubelet.cluster.apply(edited_job(tmp_path, "restore", r"/backups/[\w-]+", backup))
    (log,) = run_job(kubelet, "fishway-restore")
    assert int(re.search(r"at fish (\d+)", log)[1]) >= 3
    restored = cameras()
    assert "recorder" not in restored
    wait_until(lambda: time.sleep(3) or cameras()["played"]["up"] > restored["played"]["up"], PATIENCE_S, "more fish")


def ask(prometheus, *queries):
    """Each query's values, without those that are not numbers."""
    ran = prometheus.exec("python", "-Sc", PROMETHEUS_QUERIES, prometheus.host.address, input=json.dumps(queries))
    assert ran.returncode == 0, ran.stderr
    answers = ([float(series["value"][1]) for series in json.loads(line)] for line in ran.stdout.splitlines())
    return [[value for value in answer if not math.isnan(value)] for answer in answers]


def wait_for_data(prometheus, queries):
    waiting, deadline_s = list(queries), time.monotonic() + PATIENCE_S
    while waiting := [query for query, values in zip(waiting, ask(prometheus, *waiting), strict=True) if not values]:
        assert time.monotonic() < deadline_s, f"These give no data: {waiting}"
        time.sleep(2)


def check_metrics(prometheus):
    wait_for_data(
        prometheus,
        [
            'sum(fishway_passages_total{footage="recorded", direction="up"}) == 2',
            'sum(fishway_passages_total{footage="recorded", direction="down"}) == 1',
            "fishway_scada_connected == 1",
            'ALERTS{alertname="FishwayCameraBlind", camera="window"}',
        ],
    )
    scraped = yaml.safe_load((ROOT / "deploy/monitoring/prometheus.yaml").read_text())["scrape_configs"][0]
    services = {name.removeprefix("fishway-") for name in scraped["dns_sd_configs"][0]["names"]}
    wait_for_data(prometheus, [f'up{{service="{service}"}} == 1' for service in services])
    assert ask(prometheus, 'ALERTS{alertname="FishwayGpuStageOnCpu"}') == [[]]


def check_dashboards(prometheus):
    dashboards = [json.loads(path.read_text()) for path in (ROOT / "deploy/monitoring/dashboards").glob("*.json")]
    queries = [target["expr"] for each in dashboards for panel in each["panels"] for target in panel["targets"]]
    for variable in (variable for each in dashboards for variable in each["templating"]["list"]):
        if listed := re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]):
            queries.append(f'{listed[1]}{{{listed[2]}!=""}}')
    scalers = yaml.safe_load_all((K8S / "overlays/gpu/autoscalers.yaml").read_text())
    queries += [trigger["metadata"]["query"] for each in scalers for trigger in each["spec"].get("triggers", ())]
    queries += sorted(set(re.findall(r"(?<![:\w])fishway_\w+", (ROOT / "deploy/monitoring/rules.yaml").read_text())))
    assert len(dashboards) == 3
    wait_for_data(prometheus, [re.sub(r"\$\w+", lambda name: GRAFANA_VARIABLES[name[0]], each) for each in queries])


def check_bridge(kubelet, bridge):
    """Commissioned as docs/kubernetes.md says, and read from outside its pod."""
    (certificate, key), volume = make_identity("control-room", []), kubelet.claim("trust-scada")
    (volume / "client.der").write_bytes(certificate.public_bytes(Encoding.DER))
    (volume / "client.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    assert "trusted" in bridge.exec("fishway", "scada", "trust", "client.der").stdout

    reader = [sys.executable, Path(__file__).with_name("opcua_reader.py"), f"opc.tcp://{bridge.host.address}:4840"]
    reader += [volume / "client.der", volume / "client.pem", "sites/weir/cameras/played/Up"]
    ran = kubelet.network.node.run(*reader)
    assert ran.returncode == 0 and int(ran.stdout) >= 2, ran.stderr


def check_network_policies(kubelet):
    """Nothing enforces them here, so each connection that the pods really made is held against them."""
    policies = [policy["spec"] for policy in kubelet.cluster.get("networkpolicies")]

    def matches(selector, pod):
        return selector is not None and selects(selector.get("matchLabels", {}), pod.object)

    def allows(way, peers, pod, other, port):
        return any(
            port in [each["port"] for each in rule.get("ports", [{"port": port}])]
            and any(matches(peer.get("podSelector"), other) for peer in rule.get(peers, [{"podSelector": {}}]))
            for policy in policies
            if matches(policy["podSelector"], pod)
            for rule in policy.get(way, ())
        )

    def is_open(client, server, port):
        return allows("egress", "to", client, server, port) and allows("ingress", "from", server, client, port)

    by_address, by_name = ({key(pod): pod for pod in kubelet.pods} for key in (_address, _name))
    calls = {
        (by_address[address], server, port)
        for server in kubelet.pods
        for address, port in server.host.callers()
        if address in by_address and address != server.host.address
    }
    assert {("tracker", "redis"), ("results", "postgres")} <= {(_name(one), _name(other)) for one, other, _ in calls}
    assert [(_name(one), _name(other), port) for one, other, port in calls if not is_open(one, other, port)] == []
    assert not is_open(by_name["ingest"], by_name["postgres"], 5432)
    assert not is_open(by_name["prometheus"], by_name["results"], 7460)


def _address(pod):
    return pod.host.address


def _name(pod):
    return component(pod.object)
