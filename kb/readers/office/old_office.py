"""Word and PowerPoint files from before 2007 (DOC, PPT), which LibreOffice converts if it is installed."""

import os
import shutil
import subprocess
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from olefile import OleFileIO

from core.errors import UnreadableFileError
from kb.readers.archives import package_extension
from kb.readers.blocks import Reading
from kb.readers.errors import password_protected, unsupported
from kb.readers.office.open_slides import read_odp
from kb.readers.office.open_text import read_odt

# The file is a stranger's, so it may not run macros or bring in what it links to.
_SECURITY = {
    "DisableMacrosExecution": "true",
    "MacroSecurityLevel": "3",
    "DisableActiveContent": "true",
    "BlockUntrustedRefererLinks": "true",
}
# Those settings don't stop the fetching of a linked picture. Knowing only these kinds of address does.
_PROVIDERS = {
    "file": "File",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.tdoc": "TransientDocuments",
}
# On a machine with many cores, each thread would claim a share of the reading process's memory limit.
_FEW_THREADS = {"MAX_CONCURRENCY": "1", "MALLOC_ARENA_MAX": "2"}


def read_doc(data: bytes) -> Reading:
    return read_odt(_converted(data, "doc", "MS Word 97", "odt"))


def read_ppt(data: bytes) -> Reading:
    return read_odp(_converted(data, "ppt", "MS PowerPoint 97", "odp"))


def _converted(data: bytes, extension: str, import_filter: str, target: str) -> bytes:
    advice = f"save it as {extension.upper()}X"
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if program is None:
        raise unsupported(f"it is in an old Office format, so {advice}")
    if _is_encrypted(data):
        raise password_protected()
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
            env={**os.environ, "HOME": name, "TMPDIR": name, **_FEW_THREADS},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        result = source.with_suffix(f".{target}")
        if not result.exists():
            raise UnreadableFileError(f"The file is corrupt or LibreOffice can't convert it; {advice}.")
        converted = result.read_bytes()
    package_extension(converted)  # refuses one that unpacks past the limit
    return converted


def _is_encrypted(data: bytes) -> bool:
    """Word says so with a flag in its header, and PowerPoint with a token."""
    with OleFileIO(BytesIO(data)) as container:
        if container.exists("WordDocument"):
            return bool(container.openstream("WordDocument").read(12)[11] & 1)
        user = container.openstream("Current User").read(16) if container.exists("Current User") else b""
        return user[12:] == b"\xdf\xc4\xd1\xf3"


def _write_profile(folder: Path) -> None:
    providers = "".join(
        f'<node oor:name="{scheme}" oor:op="replace">'
        + _properties(
            {"ServiceName": f"com.sun.star.ucb.{name}ContentProvider", "URLTemplate": scheme, "Arguments": ""}
        )
        + "</node>"
        for scheme, name in _PROVIDERS.items()
    )
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        f'<item oor:path="/org.openoffice.Office.Common/Security/Scripting">{_properties(_SECURITY)}</item>'
        '<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">'
        f'<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{providers}</node></node>'
        "</item></oor:items>",
        "utf-8",
    )


def _properties(values: dict[str, str]) -> str:
    return "".join(f'<prop oor:name="{name}"><value>{value}</value></prop>' for name, value in values.items())
