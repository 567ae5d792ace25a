"""Builds codalog for one platform, as a wheel, as npm packages and as an archive for `cargo binstall`."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

HERE = Path(__file__).resolve().parent
TOP = HERE.parent
CRATE = tomllib.loads((TOP / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
VERSION: str = CRATE["version"]

OLDEST_GLIBC = "2.17"
OLDEST_MACOS = "11.0"
LICENCE_PREFIXES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


@dataclass(frozen=True)
class Platform:
    target: str
    # As Node.js names them.
    system: str
    cpu: str
    # As a wheel's tag names it.
    machine: str

    @property
    def program(self) -> str:
        return f"{NAME}.exe" if self.system == "win32" else NAME

    @property
    def npm_package(self) -> str:
        return f"@{NAME}/{self.system}-{self.cpu}"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64", "x86_64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64", "aarch64"),
    Platform("x86_64-apple-darwin", "darwin", "x64", "x86_64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64", "arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", "amd64"),
]


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=TOP, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def compile_program(platform: Platform) -> Path:
    environment = os.environ | {
        "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS,
        # Windows does not come with the C runtime of Visual Studio.
        "CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS": "-C target-feature=+crt-static",
    }
    if platform.system == "linux":
        # Zig links against a glibc of any age, whichever this machine has.
        build = ["zigbuild", "--target", f"{platform.target}.{OLDEST_GLIBC}"]
    else:
        build = ["build", "--target", platform.target]
    subprocess.run(["cargo", *build, "--release", "--locked"], cwd=TOP, env=environment, check=True)
    metadata = json.loads(output_of("cargo", "metadata", "--format-version=1", "--no-deps"))
    return Path(metadata["target_directory"], platform.target, "release", platform.program)


def is_licence(file: Path) -> bool:
    is_text = file.suffix not in (".rs", ".c", ".h", ".py", ".go", ".html")
    return is_text and file.name.upper().startswith(LICENCE_PREFIXES) and file.is_file()


def third_party_licences(platform: Platform) -> str:
    """Each text stands once, after the crates that have it."""
    tree = output_of(
        "cargo",
        "tree",
        "--locked",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        "--target",
        platform.target,
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output_of(
        "cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", platform.target
    )
    holders: dict[str, list[str]] = {}
    for crate in json.loads(metadata)["packages"]:
        if crate["name"] == NAME or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        # A library in C that a crate builds has its own, in a folder further down.
        files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
        licences = [file for file in files if is_licence(file)]
        texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in licences]
        title = f"{crate['name']} {crate['version']} ({crate['license']}) {crate['repository'] or ''}".strip()
        for text in texts or ["These crates name their licences, and bring no text."]:
            holders.setdefault(text, []).append(title)
    sections = ["\n".join([*crates, "", text]) for text, crates in holders.items()]
    heading = (
        f"{NAME} contains these crates unchanged. Cargo fetches the source of each by its name and version."
    )
    return f"\n\n{'-' * 80}\n\n".join([heading, *sections]) + "\n"


def glibc_needed(program: Path) -> str:
    with program.open("rb") as file:
        section = ELFFile(file).get_section_by_name(".gnu.version_r")
        assert isinstance(section, GNUVerNeedSection), f"{program} is not linked against glibc"
        names = [version.name for _, versions in section.iter_versions() for version in versions]
    needed = [name.removeprefix("GLIBC_") for name in names if name.startswith("GLIBC_2.")]
    return max([OLDEST_GLIBC, *needed], key=lambda version: int(version.split(".")[1]))


def wheel_tag(platform: Platform, program: Path) -> str:
    match platform.system:
        case "linux":
            system = f"manylinux_{glibc_needed(program)}"
        case "darwin":
            system = f"macosx_{OLDEST_MACOS}"
        case _:
            system = "win"
    return f"py3-none-{system}_{platform.machine}".replace(".", "_")


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline="\n")


@dataclass(frozen=True)
class Packer:
    platform: Platform
    program: Path
    # A folder of the texts that go with the program.
    licences: Path
    scratch: Path
    out: Path

    def place_program(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.program, folder / self.platform.program)
        (folder / self.platform.program).chmod(0o755)

    def wheel(self) -> None:
        """Installers put a wheel's scripts on the PATH, so no Python runs when the program does."""
        top = self.scratch / "wheel"
        self.place_program(top / f"{NAME}-{VERSION}.data/scripts")
        info = top / f"{NAME}-{VERSION}.dist-info"
        shutil.copytree(self.licences, info / "licenses")
        fields = [
            "Metadata-Version: 2.4",
            f"Name: {NAME}",
            f"Version: {VERSION}",
            f"Summary: {CRATE['description']}",
            f"Keywords: {','.join(CRATE['keywords'])}",
            f"License-Expression: {CRATE['license']}",
            *(f"License-File: {file.name}" for file in sorted(self.licences.iterdir())),
            "Description-Content-Type: text/markdown",
        ]
        write(info / "METADATA", "\n".join([*fields, "", (TOP / "README.md").read_text(encoding="utf-8")]))
        tag = wheel_tag(self.platform, self.program)
        write(info / "WHEEL", f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n")
        subprocess.run([sys.executable, "-m", "wheel", "pack", top, "--dest-dir", self.out], check=True)

    def npm_program(self) -> None:
        top = self.scratch / "npm-program"
        self.place_program(top / "bin")
        fields = {"name": self.platform.npm_package, "os": [self.platform.system], "cpu": [self.platform.cpu]}
        libc = {"libc": ["glibc"]} if self.platform.system == "linux" else {}
        # Yarn would otherwise keep the program in a zip file, where it cannot run.
        self.npm_pack(top, {**fields, **libc, "preferUnplugged": True})

    def npm_launcher(self) -> None:
        """It depends on the package of each platform, and npm installs the one that fits."""
        top = self.scratch / "npm-launcher"
        top.mkdir()
        shutil.copy(HERE / "launcher.js", top)
        shutil.copy(TOP / "README.md", top)
        fields = {
            "name": NAME,
            "keywords": CRATE["keywords"],
            "bin": {NAME: "launcher.js"},
            "optionalDependencies": {platform.npm_package: VERSION for platform in PLATFORMS},
        }
        self.npm_pack(top, fields)

    def npm_pack(self, top: Path, fields: dict[str, object]) -> None:
        shutil.copytree(self.licences, top, dirs_exist_ok=True)
        shared = {"version": VERSION, "description": CRATE["description"], "license": f"({CRATE['license']})"}
        write(top / "package.json", json.dumps(fields | shared, indent=2) + "\n")
        npm = shutil.which("npm") or sys.exit("error: npm is not on the PATH")
        subprocess.run([npm, "pack", "--loglevel=error", "--pack-destination", self.out], cwd=top, check=True)

    def archive(self) -> None:
        """Its name and its layout are those that Cargo.toml tells `cargo binstall`."""
        top = self.scratch / f"{NAME}-{self.platform.target}"
        shutil.copytree(self.licences, top)
        self.place_program(top)
        with tarfile.open(self.out / f"{top.name}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(top, top.name)


def main() -> None:
    by_target = {platform.target: platform for platform in PLATFORMS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=by_target, help="default: this machine's")
    parser.add_argument("--program", type=Path, help="pack this build, and compile nothing")
    parser.add_argument("--out", type=Path, default=TOP / "target/packages", help="default: target/packages")
    options = parser.parse_args()
    target = options.target or output_of("rustc", "--print=host-tuple").strip()
    if target not in by_target:
        parser.error(f"there are no packages for {target}; name another with --target")
    if options.program and not options.program.is_file():
        parser.error(f"{options.program} is no file")

    platform = by_target[target]
    program = options.program or compile_program(platform)
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        licences = Path(scratch, "licences")
        write(licences / "LICENSE-THIRD-PARTY", third_party_licences(platform))
        for file in TOP.glob("LICENSE-*"):
            shutil.copy(file, licences)
        packer = Packer(platform, program, licences, Path(scratch), options.out.resolve())
        packer.wheel()
        packer.npm_program()
        packer.npm_launcher()
        packer.archive()


if __name__ == "__main__":
    main()
