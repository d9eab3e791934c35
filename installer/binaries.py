"""Reads what a program or library needs, in the formats of all three systems."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pefile
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from macholib import mach_o
from macholib.MachO import MachO

from installer.tools import BuildError, files_in

_ARM64 = 0x0100000C
_MACH_O_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # One processor, or several.


class Binary(NamedTuple):
    format: str
    """ELF, PE or Mach-O."""
    needs: tuple[str, ...]
    """Libraries, as the file names them."""

    @property
    def needed_files(self) -> set[str]:
        """In lower case, since Windows ignores case, and without those that macOS provides."""
        return {PurePosixPath(library).name.lower() for library in self.needs if library[0] != "/"}


class MachOFacts(NamedTuple):
    arm64_only: bool
    signed: bool
    oldest_macos: tuple[int, int]


def read_binary(path: Path) -> Binary | None:
    """None for any other kind of file."""
    with path.open("rb") as file:
        magic = file.read(4)
        if magic == b"\x7fELF":
            segments = (one for one in ELFFile(file).iter_segments() if isinstance(one, DynamicSegment))
            tags: list[Any] = [tag for segment in segments for tag in segment.iter_tags("DT_NEEDED")]
            return Binary("ELF", tuple(tag.needed for tag in tags))
    if magic in _MACH_O_MAGIC:
        header = MachO(str(path), allow_unknown_load_commands=True).headers[0]
        return Binary("Mach-O", tuple(name for _, _, name in header.walkRelocatables()))
    if magic[:2] == b"MZ" and path.suffix.lower() in (".dll", ".exe", ".pyd"):
        image = pefile.PE(data=path.read_bytes(), fast_load=True)
        image.parse_data_directories(
            [pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True
        )
        return Binary("PE", tuple(one.dll.decode() for one in getattr(image, "DIRECTORY_ENTRY_IMPORT", ())))
    return None


def binaries_in(folder: Path) -> dict[Path, Binary]:
    return {path: binary for path in files_in(folder) if (binary := read_binary(path))}


def reachable(roots: Iterable[Path], binaries: Mapping[Path, Binary]) -> set[Path]:
    """The roots, and every one of these binaries that they need, directly or not."""
    by_name = {path.name.lower(): path for path in binaries}
    found: set[Path] = set()
    waiting = list(roots)
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += (by_name[name] for name in binaries[path].needed_files if name in by_name)
    return found


def keep_only_arm64(path: Path) -> None:
    """Cut a universal Mach-O file down to its arm64 part, which carries its own signature."""
    image = MachO(str(path), allow_unknown_load_commands=True)
    if not image.fat:
        return
    part = next((one for one in image.headers if one.header.cputype == _ARM64), None)
    if part is None:
        raise BuildError(f"{path} has no arm64 code")
    path.write_bytes(path.read_bytes()[part.offset : part.offset + part.size])


def mach_o_facts(path: Path) -> MachOFacts:
    image = MachO(str(path), allow_unknown_load_commands=True)
    commands = {load.cmd: command for load, command, _ in image.headers[0].commands}
    oldest = int(commands[mach_o.LC_BUILD_VERSION].minos) if mach_o.LC_BUILD_VERSION in commands else 0
    return MachOFacts(
        arm64_only=all(one.header.cputype == _ARM64 for one in image.headers),
        signed=mach_o.LC_CODE_SIGNATURE in commands,
        oldest_macos=(oldest >> 16, oldest >> 8 & 0xFF),
    )
