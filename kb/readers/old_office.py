"""Word and PowerPoint files from before 2007 (DOC, PPT), which LibreOffice converts if it is installed."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from kb.readers.archives import package_extension
from kb.readers.blocks import Reading
from kb.readers.errors import corrupt, unsupported
from kb.readers.open_slides import read_odp
from kb.readers.open_text import read_odt

# The file is a stranger's: it may not run macros, nor have its links to other files and sites followed.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Writer/Content/Update", "Link", "2"),
    ("Common/Save/Document", "GenerateThumbnail", "false"),
)


def read_doc(data: bytes) -> Reading:
    return read_odt(_converted(data, "doc", "MS Word 97", "odt"))


def read_ppt(data: bytes) -> Reading:
    return read_odp(_converted(data, "ppt", "MS PowerPoint 97", "odp"))


def _converted(data: bytes, extension: str, import_filter: str, target: str) -> bytes:
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if program is None:
        raise unsupported(f"it is in an old Office format, so save it as {extension.upper()}X")
    with TemporaryDirectory(prefix="footnote-office-") as name:
        folder = Path(name)
        source = folder / f"document.{extension}"
        source.write_bytes(data)
        _write_profile(folder / "profile")
        # The time limit is the reading process's, which is ended with whatever it started.
        subprocess.run(
            [
                *(program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"),
                *(
                    "--norestore",
                    f"--infilter={import_filter}",
                    "--convert-to",
                    target,
                    "--outdir",
                    name,
                    source,
                ),
            ],
            cwd=folder,
            env={**os.environ, "HOME": name, "TMPDIR": name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        result = source.with_suffix(f".{target}")
        if not result.exists():
            raise corrupt(extension.upper())
        converted = result.read_bytes()
    package_extension(converted)  # refuses one that unpacks past the limit
    return converted


def _write_profile(folder: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8"
    )
