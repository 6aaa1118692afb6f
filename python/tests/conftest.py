import json
import subprocess
import sys

import pytest


@pytest.fixture
def command():
    """Runs the `crumple` command of the package, and gives its JSON."""

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "crumple", *map(str, arguments), "--json"], capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return run


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    return request.param
