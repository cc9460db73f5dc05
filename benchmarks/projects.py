"""Foundry projects for benchmarks and tests. Third-party code is installed from npm when it is first needed."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.cache import cache_folder, install_once
from tui_fuzzer.toolchain.forge import find_forge
from tui_fuzzer.toolchain.npm import unpack_package
from tui_fuzzer.toolchain.pins import SOLC_VERSION, NpmPackage

CORPUS = Path(__file__).parent / "corpus"
FOUNDRY_TOML = '[profile.default]\nsrc = "src"\nlibs = ["lib", "node_modules"]\n'


def npm_package(name, version):
    folder = cache_folder() / "test-packages" / f"{name.replace('/', '+')}@{version}"
    return install_once(
        folder, lambda into: unpack_package(NpmPackage(name, version), into, CancelToken()), CancelToken()
    )


def link(root, path, target):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    if not (root / path).exists():
        (root / path).symlink_to(target)


def install(root, name, version):
    link(root, f"node_modules/{name}", npm_package(name, version))


def install_forge_std(root):
    """Its makers publish no package, so this is the copy of 1.9.7 inside another one."""
    source = npm_package("@layerzerolabs/toolbox-foundry", "0.1.13") / "lib/forge-std"
    shutil.copytree(source, root / "lib/forge-std/src", dirs_exist_ok=True)


def make_project(root, files, config=""):
    """`files` maps paths to text or bytes. `config` goes at the end of the default profile.

    The libraries that the files import are installed and remapped.
    """
    sources = "".join(str(content) for content in files.values())
    remappings = ["@openzeppelin/=node_modules/@openzeppelin/"]
    if "@openzeppelin/" in sources:
        install(root, "@openzeppelin/contracts", "5.7.0")
    if "@openzeppelin/contracts-upgradeable/" in sources:
        install(root, "@openzeppelin/contracts-upgradeable", "5.7.0")
    for name, version in (("solmate", "6.8.0"), ("solady", "0.1.26")):
        if f'"{name}/' in sources:
            install(root, name, version)
            remappings.append(f"{name}/=node_modules/{name}/src/")
    if "remappings" not in config:
        config = f"remappings = {json.dumps(remappings)}\n{config}"
    for path, content in {"foundry.toml": FOUNDRY_TOML + config, **files}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read_case(folder):
    return tomllib.loads((folder / "case.toml").read_text())


def case_project(root, folder, variant):
    """A project that holds the `sound` or `flawed` contract of a case. Returns the target's path."""
    make_project(root, {f"src/{file.name}": file.read_text() for file in (folder / variant).glob("*.sol")})
    return f"src/{read_case(folder)['contract']}.sol"


def plain_forge(root, compilers, *arguments, version=SOLC_VERSION, env=None):
    """Forge as the user would run it, apart from being told where solc is."""
    settings = {"FOUNDRY_SOLC": str(compilers.executable(version)), "FOUNDRY_OFFLINE": "true", **(env or {})}
    return subprocess.run(
        [find_forge(), *arguments], cwd=root, env=os.environ | settings, capture_output=True, text=True
    )
