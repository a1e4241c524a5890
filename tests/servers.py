"""Real servers on loopback for tests and benchmarks, and ways to make them fail.

Each is started by `start()` or by `with`. Nothing here depends on pytest.
"""

import asyncio
import atexit
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlencode

import psutil
import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

HOST = "127.0.0.1"
PROGRAMS = Path(__file__).resolve().parents[1] / ".programs"


def program(name):
    found = shutil.which(name, path=PROGRAMS / "bin") or shutil.which(name)
    if not found:
        raise AssertionError(f"{name} is not installed. `make test` installs it, and so does `make programs`.")
    return Path(found)


def _ports(block=100):
    """A process claims a block of TCP ports by holding the UDP port that has the block's first number."""
    ephemeral = range(32768, 65536)
    with suppress(OSError):
        low, high = map(int, Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split())
        ephemeral = range(low, high + 1)
    claims = []
    for first in range(20000, 65500, block):
        if first in ephemeral or first + block - 1 in ephemeral:
            continue
        claims.append(socket.socket(type=socket.SOCK_DGRAM))
        try:
            claims[-1].bind((HOST, first))
        except OSError:
            claims.pop().close()
            continue
        for port in range(first, first + block):
            with suppress(OSError):
                with socket.socket() as probe:
                    probe.bind((HOST, port))
                yield port


_unused_ports, _ports_lock = _ports(), threading.Lock()


def free_port():
    """A port that neither the kernel nor another test process hands out, so a restarted server gets it back."""
    with _ports_lock:
        port = next(_unused_ports, None)
    assert port, "No port is free outside the kernel's ephemeral range."
    return port


def wait_until(condition, timeout_s=30, what=""):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout_s:g} s for {what or condition}.")
        time.sleep(0.02)
    return value


_REAPER = """
import contextlib, os, signal, sys
groups = set()
for number in map(int, sys.stdin):
    groups.add(number) if number > 0 else groups.discard(-number)
for group in groups:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
"""


@cache
def _reaper():
    """Told of each child's start and end. Its input closes however this process dies, and it kills those left."""
    return subprocess.Popen([sys.executable, "-ISc", _REAPER], stdin=subprocess.PIPE, bufsize=0, start_new_session=True)


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A child with its output appended to `log_file`. `env` is its whole environment, as in `subprocess`."""

    def __init__(self, command, log_file, env=None, cwd=None, port=None):
        self.command, self.log_file = [str(word) for word in command], Path(log_file)
        self.env, self.cwd, self.port = env, cwd, port
        self._child, self._watched, self._account = None, False, {}

    def __enter__(self):
        return self if self.running else self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def pid(self):
        return self._child and self._child.pid

    @property
    def status(self):
        """The exit status, or None until there is one."""
        return self._child and self._child.poll()

    @property
    def running(self):
        return self._child is not None and self.status is None

    @property
    def log(self):
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def start(self, wait=True):
        assert not self.running, f"{self.command[0]} is already running."
        self._forget()
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        with self.log_file.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self._child = subprocess.Popen(
                self.command, env=self.env, cwd=self.cwd, start_new_session=True, **streams, **self._account
            )
        _reaper().stdin.write(b"%d\n" % self.pid)
        self._watched = True
        if wait and self.port:
            try:
                wait_until(lambda: not self.running or self._ready(), 60, f"port {self.port}")
                assert self.running, f"It exited with status {self.status}."
            except AssertionError as error:
                self.kill()
                raise AssertionError(f"{self.command[0]} did not start. {error} Its log:\n{self.log}") from None
        return self

    def wait(self, timeout_s=30):
        """The exit status. One that has not exited in time is killed, and fails with its log."""
        try:
            return self._child and self._child.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"{self.command[0]} did not exit in {timeout_s:g} s. Its log:\n{self.log}") from None
        finally:
            self.kill()

    def kill(self):
        """SIGKILL, for its descendants too."""
        if family := self._signal_family(signal.SIGKILL):
            self._child.wait()
            wait_until(lambda: not any(map(_alive, family)), what=f"the children of {self.command[0]} to die")
        self._forget()

    def terminate(self, timeout_s=30):
        return self._end(signal.SIGTERM, timeout_s)

    def pause(self):
        self._signal_family(signal.SIGSTOP)

    def resume(self):
        self._signal_family(signal.SIGCONT)

    def restart(self, wait=True):
        """As after a crash."""
        self.kill()
        return self.start(wait)

    def _ready(self):
        with suppress(OSError), socket.create_connection((HOST, self.port), timeout=1):
            return True
        return False

    def _end(self, number, timeout_s=30):
        if self.running:
            self._child.send_signal(number)
            self.resume()
        return self.wait(timeout_s)

    def _signal_family(self, number):
        family = []
        if self.running:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(self.pid)
                family = [parent, *parent.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)
        return family

    def _forget(self):
        if self._watched:
            self._watched = False
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)  # orphans
            _reaper().stdin.write(b"-%d\n" % self.pid)


class Redis(Process):
    """Keeps its data across `restart()`. With `certs`, a folder of ca.crt, tls.crt and tls.key, it is TLS-only."""

    def __init__(self, folder, password=None, certs=None):
        folder, port = Path(folder).resolve(), free_port()
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"bind": HOST, "port": port, "dir": folder, "save": ""}
        settings |= {"appendonly": "yes", "appendfsync": "everysec", "requirepass": password or ""}
        address = (f":{quote(password, safe='')}@" if password else "") + f"{HOST}:{port}/0"
        self.url = f"redis://{address}"
        if certs:
            certs = Path(certs).resolve()
            settings |= {"port": 0, "tls-port": port, "tls-auth-clients": "no"}
            settings |= {"tls-cert-file": certs / "tls.crt", "tls-key-file": certs / "tls.key"}
            self.url = f"rediss://{address}?ssl_ca_certs={quote(str(certs / 'ca.crt'))}"
        options = [word for name, value in settings.items() for word in (f"--{name}", value)]
        super().__init__([program("redis-server"), *options], folder / "redis.log", port=port)
        self.client = redis.Redis.from_url(self.url, socket_timeout=10, retry=Retry(NoBackoff(), 1))

    def empty(self):
        self.client.flushall()

    def _ready(self):
        with suppress(redis.RedisError):  # which it also raises while it loads its data
            return self.client.ping()
        return False


@cache
def _nobody():
    account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _folder_for_nobody():
    folder = Path(tempfile.mkdtemp(prefix="fishway-postgres-", dir="/tmp"))  # TMPDIR may be private
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.chown(folder, _nobody()["user"], _nobody()["group"])
    return folder


@cache
def _postgres_programs():
    """Their folder, or a copy of it if they must run as `nobody`, who cannot reach them."""
    folder = program("postgres").resolve().parent
    if os.geteuid() or subprocess.run(["test", "-x", folder / "postgres"], check=False, **_nobody()).returncode == 0:
        return folder
    copy = _folder_for_nobody()
    for part in ("bin", "lib", "share"):
        shutil.copytree(folder.parent / part, copy / part, symlinks=True)
    return copy / "bin"


class Postgres(Process):
    """`certs` is as for Redis. PostgreSQL refuses root, so for root it runs as `nobody`, with its data elsewhere."""

    def __init__(self, folder, password="fishway-test", certs=None):
        folder, port, programs = Path(folder).resolve(), free_port(), _postgres_programs()
        folder.mkdir(parents=True, exist_ok=True)
        account = _nobody() if os.geteuid() == 0 else {}
        home = _folder_for_nobody() if account else folder

        def private(name, content):
            (home / name).write_bytes(content)
            (home / name).chmod(0o600)
            os.chown(home / name, account.get("user", -1), account.get("group", -1))
            return home / name

        data = home / "data"
        create = [programs / "initdb", "-D", data, "-U", "fishway", "--pwfile", private("password", password.encode())]
        create += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        made = subprocess.run(create, cwd=home, capture_output=True, text=True, check=False, **account)
        assert made.returncode == 0, made.stdout + made.stderr

        # Without fsync, a commit still survives the server's crash, though not the machine's.
        settings = {"listen_addresses": HOST, "port": port, "unix_socket_directories": "", "fsync": "off"}
        settings |= {"shared_buffers": "32MB", "dynamic_shared_memory_type": "mmap"}
        query = {}
        if certs:
            certs = Path(certs).resolve()
            settings["ssl"] = "on"
            settings["ssl_cert_file"] = private("tls.crt", (certs / "tls.crt").read_bytes())
            settings["ssl_key_file"] = private("tls.key", (certs / "tls.key").read_bytes())
            query = {"sslmode": "verify-full", "sslrootcert": certs / "ca.crt"}
        (data / "pg_hba.conf").write_text(f"{'hostssl' if certs else 'host'} all all {HOST}/32 scram-sha-256\n")
        command = [programs / "postgres", "-D", data, *(f"--{name}={value}" for name, value in settings.items())]
        super().__init__(command, folder / "postgres.log", cwd=home, port=port)
        self._account, self._numbers = account, itertools.count(1)
        self._server = f"postgresql://fishway:{quote(password, safe='')}@{HOST}:{port}"
        self._query = f"?{urlencode(query, safe='/', quote_via=quote)}" if certs else ""
        self.url = f"{self._server}/postgres{self._query}"

    def __exit__(self, *_):
        self._end(signal.SIGQUIT)  # unlike SIGKILL, this frees its shared memory

    def new_database(self):
        name = f"fishway_{next(self._numbers)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}{self._query}"

    def stop(self, timeout_s=30):
        """A clean shutdown that does not wait for clients to leave."""
        return self._end(signal.SIGINT, timeout_s)

    terminate = stop

    def restart(self, wait=True):
        """An immediate-mode stop, so that it starts with crash recovery."""
        self._end(signal.SIGQUIT)
        return self.start(wait)

    def _ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=5):
            return True
        return False


class Link:
    """A TCP proxy to a loopback port: the network between a client and its server. It listens once it is made."""

    def __init__(self, target_port):
        self.target_port, self.port = target_port, free_port()
        self.lost_replies = 0
        self._listener, self._matching, self._connections, self._passing = None, None, set(), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.mend()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def cut(self):
        """Close every connection, and refuse new ones."""
        self._do(self._cut())

    def silence(self):
        """Pass nothing, not even a close. As with TCP, what was sent meanwhile arrives after `mend()`."""
        self._do(self._listen(passing=False))

    def mend(self):
        self._do(self._listen(passing=True))

    def lose_next_reply(self, matching=b""):
        """Forward the next request that holds these bytes, then close its connection instead of replying."""
        self._matching = matching

    def close(self):
        if not self._loop.is_closed():
            self.cut()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _do(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    async def _listen(self, passing):
        self._passing.set() if passing else self._passing.clear()
        self._listener = self._listener or await asyncio.start_server(self._serve, HOST, self.port)

    async def _cut(self):
        if self._listener:
            self._listener.close()
            self._listener = None
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        await asyncio.sleep(0.01)  # for the sockets to close

    async def _serve(self, from_client, to_client):
        doomed, last_request_s, to_server, pumps = False, 0, None, []

        async def receive(reader):
            data = b""
            with suppress(OSError):
                data = await reader.read(1 << 18)
            await self._passing.wait()
            return data

        async def requests():
            nonlocal doomed, last_request_s
            tail = b""  # a match may span two reads
            while data := await receive(from_client):
                if (matching := self._matching) is not None:
                    if matching in tail + data:
                        doomed, self._matching = True, None
                    tail = (tail + data)[-len(matching) :][1:]
                to_server.write(data)
                await to_server.drain()
                last_request_s = time.monotonic()

        async def replies():
            while data := await receive(from_server):
                if doomed:
                    # A server starts to answer a pipeline before it has all of it: let the rest through.
                    while time.monotonic() < last_request_s + 0.2:
                        with suppress(TimeoutError):
                            if not await asyncio.wait_for(from_server.read(1 << 18), 0.05):
                                break
                    self.lost_replies += 1
                    return
                to_client.write(data)
                await to_client.drain()

        self._connections.add(asyncio.current_task())
        try:
            if self._listener:
                await self._passing.wait()
                from_server, to_server = await asyncio.open_connection(HOST, self.target_port)
                pumps = [asyncio.create_task(requests()), asyncio.create_task(replies())]
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
                for writer in (to_client, to_server):
                    writer.close()
                    await writer.wait_closed()
        except (OSError, asyncio.CancelledError):
            for writer in filter(None, (to_client, to_server)):
                writer.transport.abort()
        finally:
            to_client.close()
            for pump in pumps:
                pump.cancel()
            await asyncio.gather(*pumps, return_exceptions=True)
            self._connections.discard(asyncio.current_task())
