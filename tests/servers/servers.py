"""Starts nginx and SeaweedFS on loopback. The tests and benches/remote.py both use them."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

KEY_ID = "p16-test-key-id"
SECRET = "p16-test-secret"


def program(name: str) -> str:
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if path is None:
        raise FileNotFoundError(f"{name} is not installed; scripts/test-servers says how")
    return path


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def running(command: Sequence[str | Path], folder: Path, port: int) -> Iterator[None]:
    """Runs a server, from the moment that it listens on a port."""
    log = folder / "output.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()[-2000:]}")
            time.sleep(0.05)
        yield
    finally:
        server.kill()
        server.wait()


@dataclass
class Nginx:
    http: str
    https: str
    certificate: Path


@contextmanager
def nginx(root: Path, folder: Path) -> Iterator[Nginx]:
    """Serves `root`. /plain/X is redirected to /X over HTTP, and /secure/X to it over HTTPS."""
    plain, secure = free_ports(2)
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 "
        "-subj /CN=p16 -addext subjectAltName=IP:127.0.0.1 "
        "-addext basicConstraints=critical,CA:FALSE -keyout key.pem -out certificate.pem",
        shell=True,
        cwd=folder,
        check=True,
        capture_output=True,
    )
    modules = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; sendfile on; {" ".join(f"{name}_temp_path {name};" for name in modules)}
            server {{
                listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem; root "{root}";
                location ~ ^/plain(/.*) {{ return 302 http://127.0.0.1:{plain}$1; }}
                location ~ ^/secure(/.*) {{ return 302 https://127.0.0.1:{secure}$1; }}
            }}
        }}""")
    command: list[str | Path] = [program("nginx"), "-p", folder, "-e", "stderr", "-c", "nginx.conf"]
    with running(command, folder, secure):
        yield Nginx(
            f"http://127.0.0.1:{plain}", f"https://127.0.0.1:{secure}", folder / "certificate.pem"
        )


@dataclass
class S3:
    endpoint: str
    filer: str

    @property
    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
        }

    def put(self, address: str, data: bytes) -> str:
        """Stores an object, through the filer, which asks for no signature."""
        path = urllib.request.pathname2url(address.removeprefix("s3://"))
        request = urllib.request.Request(f"{self.filer}/buckets/{path}", data, method="PUT")
        request.add_header("Content-Type", "application/octet-stream")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        return address


@contextmanager
def seaweedfs(folder: Path) -> Iterator[S3]:
    """Anyone may read the bucket `public`. The others need the credentials."""
    key = {"accessKey": KEY_ID, "secretKey": SECRET}
    identities = [
        {"name": "reader", "credentials": [key], "actions": ["Read", "List"]},
        {"name": "anonymous", "actions": ["Read:public"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [
        f"{part}.port{grpc}"
        for part in ("master", "volume", "filer", "s3")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [program("weed"), "server", "-s3", "-s3.config=s3.json", "-dir=.", "-ip=127.0.0.1"]
    command += ["-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with running(command, folder, ports["s3.port"]):
        yield S3(*(f"http://127.0.0.1:{ports[name]}" for name in ("s3.port", "filer.port")))
