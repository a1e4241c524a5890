"""The overlays in a real control plane. It is one test, since starting that is most of its cost."""

import pytest
from control_plane import K8S, PATIENCE_S, WORKLOADS, ControlPlane, component, overlay, render

from servers import wait_until

GPU_STAGES = ("detector", "embedder")


@pytest.fixture
def cluster(tmp_path):
    with ControlPlane(tmp_path) as control_plane:
        yield control_plane.start()


def test_every_overlay_is_accepted_and_the_gpu_one_is_scheduled(cluster, tmp_path):
    check_passwords(cluster)
    generator = {"name": "settings", "literals": ["sites.yaml="]}
    external = overlay(tmp_path / "external", "base", "external-stores", configMapGenerator=[generator])
    for folder in (K8S / "overlays/cpu", external, *K8S.glob("jobs/*")):
        cluster.apply(render(folder), "--dry-run=server")
    with pytest.raises(AssertionError, match='violates PodSecurity "restricted'):
        cluster.kubectl("run", "as-root", "--image=fishway")

    objects = render(K8S / "overlays/gpu")
    cluster.apply(objects)
    cluster.pods(sum(each["spec"].get("replicas", 1) for each in objects if each["kind"] in WORKLOADS))
    check_scheduling(cluster)
    check_renewal(cluster)


def check_passwords(cluster):
    cluster.make_passwords()
    first = [secret["data"] for secret in cluster.get("secrets")]
    cluster.make_passwords()

    assert [secret["data"] for secret in cluster.get("secrets")] == first
    assert len({secret["password"] for secret in first}) == 3


def node(name, gpus):
    room = {"cpu": "16", "memory": "64Gi", "pods": "110", "nvidia.com/gpu": str(gpus)}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"nvidia.com/gpu.present": "true"} if gpus else {}},
        "spec": {"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}] if gpus else []},
        "status": {"capacity": room, "allocatable": room},
    }


def check_scheduling(cluster):
    def nodes_of(*names):
        """None until the scheduler has had its say on each."""
        pods = [pod for pod in cluster.get("pods") if component(pod) in names]
        return all(pod["status"].get("conditions") for pod in pods) and sorted(
            pod["spec"].get("nodeName", "waiting") for pod in pods
        )

    cluster.apply([node("plain", gpus=0), node("gpu", gpus=1)])
    cluster.start_client("kube-scheduler")
    assert wait_until(lambda: nodes_of(*GPU_STAGES), PATIENCE_S) == ["gpu", "waiting"]
    assert wait_until(lambda: nodes_of("enhancer", "tracker"), PATIENCE_S) == ["plain", "plain"]

    sliced = '{"status": {"capacity": {"nvidia.com/gpu": "4"}, "allocatable": {"nvidia.com/gpu": "4"}}}'
    cluster.kubectl("patch", "node", "gpu", "--subresource=status", "--patch", sliced)
    wait_until(lambda: nodes_of(*GPU_STAGES) == ["gpu", "gpu"], PATIENCE_S, "both stages to share the GPU")


def check_renewal(cluster):
    (job,) = cluster.get("cronjobs", "--field-selector=metadata.name=renewal")
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    account = f"--as=system:serviceaccount:fishway:{pod['serviceAccountName']}"

    cluster.kubectl(*pod["containers"][0]["args"], account, f"--cache-dir={cluster.folder}")

    for workload in cluster.get(",".join(WORKLOADS)):
        assert "kubectl.kubernetes.io/restartedAt" in workload["spec"]["template"]["metadata"]["annotations"]
    with pytest.raises(AssertionError, match="Forbidden"):
        cluster.kubectl("get", "secrets", account)
