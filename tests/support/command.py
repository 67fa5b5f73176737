import json
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from fieldmouse_host.cli import app

COMMAND = str(Path(sys.executable).with_name("fieldmouse"))


def fieldmouse(*arguments, **options):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=500, **options)


def facts(*arguments, **options):
    """What a command prints with --json."""
    done = fieldmouse(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def complaint(*arguments, **options):
    """The message of a command that refuses."""
    done = fieldmouse(*arguments, **options)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert not done.stdout
    return done.stderr


def run(*arguments):
    """What a command prints, run in this process. A refusal is raised as a UserError."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.stdout
