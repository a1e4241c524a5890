"""fishway's own processes, started as users start them. Benchmarks use this too."""

import os
import subprocess
import sys
import urllib.request
from contextlib import ExitStack

import yaml
from prometheus_client.parser import text_string_to_metric_families

from servers import HOST, Process, free_port, wait_until

STAGES = ("enhancer", "detector", "embedder", "tracker", "results")
FISHWAY = (sys.executable, "-m", "fishway.cli")


def environment(**variables):
    """Without the FISHWAY_* variables of whoever runs the tests."""
    outer = {name: value for name, value in os.environ.items() if not name.startswith("FISHWAY_")}
    return outer | {name: str(value) for name, value in variables.items()}


class Service(Process):
    def __init__(self, words, folder, variables):
        port, self.metrics_port = free_port(), free_port()
        self.address = f"{HOST}:{port}"
        if words[0] == "serve":
            self.page = f"{HOST}:{free_port()}"
            variables = {"FISHWAY_PAGE__LISTEN": self.page} | variables
        command = [*FISHWAY, *words, "--listen", self.address, "--metrics", f"{HOST}:{self.metrics_port}"]
        super().__init__(command, folder / f"{words[0]}-{port}.log", environment(**variables), folder, port)

    def metrics_text(self):
        wait_until(lambda: '"Serving"' in self.log, what="the service to start")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{HOST}:{self.metrics_port}/metrics", timeout=20) as page:
            return page.read().decode()

    def metric(self, name, **labels):
        """The sum of its samples that have those labels, or None without any."""
        samples = (
            sample for family in text_string_to_metric_families(self.metrics_text()) for sample in family.samples
        )
        values = [each.value for each in samples if each.name == name and labels.items() <= each.labels.items()]
        return sum(values) if values else None


class Suite(ExitStack):
    """Its processes share `folder`, and are given `variables`, to which each stage adds its address."""

    def __init__(self, folder):
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data = folder, folder / "data"
        self.variables = {"FISHWAY_DATA": self.data}
        self.stages = {}

    def service(self, *words, **variables):
        """Not started yet."""
        process = Service(words, self.folder, self.variables | variables)
        self.callback(process.kill)
        return process

    def start(self, *words, **variables):
        return self.service(*words, **variables).start()

    def start_stages(self, *names):
        names = names or STAGES
        made = {name: self.service("run", name) for name in names}
        self.variables |= {f"FISHWAY_SERVICES__{name.upper()}": each.address for name, each in made.items()}
        for process in made.values():
            process.env |= environment(**self.variables)
            process.start(wait=False)
        for name, process in made.items():
            wait_until(lambda process=process: '"Serving"' in process.log or not process.running, 60, name)
            assert process.running, process.log
        self.stages |= made
        return made

    def configure(self, cameras, site="weir", **settings):
        """Writes a settings file. Each camera is its url, or all its keys."""
        cameras = {name: {"url": own} if isinstance(own, str) else own for name, own in cameras.items()}
        path = self.folder / "sites.yaml"
        path.write_text(yaml.safe_dump({"upstream": "right", "sites": {site: {"cameras": cameras}}, **settings}))
        return path

    def command(self, *words, **variables):
        command, env = [*FISHWAY, *map(str, words)], environment(**self.variables | variables)
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=300)
