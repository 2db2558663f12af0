"""Real servers that hold the archives of tests/python, whose fixtures these tests share."""

import os
import runpy
from pathlib import Path

import pytest
import servers

shared = runpy.run_path(str(Path(__file__).parents[1] / "python/conftest.py"))
cli, dump, folder, mixed, lines, spark = map(
    shared.get, ("cli", "dump", "folder", "mixed", "lines", "spark")
)


@pytest.fixture(scope="session")
def web(folder, tmp_path_factory):
    with servers.nginx(folder, tmp_path_factory.mktemp("nginx")) as server:
        yield server


@pytest.fixture(scope="session")
def s3(folder, tmp_path_factory):
    """The prefix s3://games/all holds the archives of `folder`."""
    with servers.seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as server:
        for archive in folder.glob("*.p16a"):
            server.put(f"s3://games/all/{archive.name}", archive.read_bytes())
        yield server


@pytest.fixture(scope="session", autouse=True)
def environment(web, s3):
    """It is set before any request, and before Spark starts its executors."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name in "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE":
            patch.setenv(name, os.devnull)
        for name, value in {**s3.environment, "SSL_CERT_FILE": str(web.certificate)}.items():
            patch.setenv(name, value)
        yield
