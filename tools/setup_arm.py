"""Unpack Debian 13's 32-bit ARM MicroPython, and the QEMU that runs it, into a folder.

Needs apt and dpkg but not root, and changes nothing outside that folder. Packages come from
the Debian mirror that the machine already uses, or from $DEBIAN_MIRROR.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
ARM_PACKAGES = (
    "micropython",
    "libc6",
    "libgcc-s1",
    "libffi8",
    "libmbedtls21",
    "libmbedx509-7",
    "libmbedcrypto16",
)


def output(*command: str, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def mirror() -> str:
    if "DEBIAN_MIRROR" in os.environ:
        return os.environ["DEBIAN_MIRROR"]
    # Without --no-release-info this lists nothing until `apt-get update` has run.
    targets = output(
        "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"
    )
    for line in targets.splitlines():
        uri, release = line.split()
        if release in ("bookworm", "trixie", "stable") and "debian" in uri:
            return uri
    sys.exit("apt lists no Debian 12 or 13 mirror here: set DEBIAN_MIRROR to the address of one")


def download(state: Path) -> list[Path]:
    host = output("dpkg", "--print-architecture").strip()
    (state / "lists/partial").mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(
        f"deb [arch=armhf,{host} signed-by={KEYRING}] {mirror()} trixie main\n"
    )
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State::Lists": state / "lists",
        "Dir::State::Status": state / "status",
        "Dir::Cache": state,
        "APT::Architectures::": "armhf",
        "APT::Sandbox::User": "root",  # apt's own download user cannot enter our folder
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    output(*apt, "update")
    # Debian 13's qemu-user is linked statically, so it needs none of that release's libraries.
    wanted = [f"{name}:armhf" for name in ARM_PACKAGES] + [f"qemu-user:{host}"]
    output(*apt, "download", *wanted, cwd=state)
    return sorted(state.glob("*.deb"))


def install(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        root = Path(scratch, "root")
        for package in download(Path(scratch, "apt")):
            output("dpkg-deb", "--extract", str(package), str(root))
        for emulator in root.glob("usr/bin/qemu-*"):
            if emulator.name != "qemu-arm":
                emulator.unlink()
        (root / "lib").symlink_to("usr/lib")
        shutil.rmtree(folder, ignore_errors=True)
        root.rename(folder)
    emulator, interpreter = folder / "usr/bin/qemu-arm", folder / "usr/bin/micropython"
    print(output(str(emulator), "-L", str(folder), str(interpreter), "--version"), end="")


if __name__ == "__main__":
    if shutil.which("apt-get") is None or not KEYRING.exists():
        sys.exit("The ARM interpreter comes from Debian: this needs apt and debian-archive-keyring")
    install(Path(sys.argv[1]).resolve())
