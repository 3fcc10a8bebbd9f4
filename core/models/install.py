"""Getting a local model into the cache folder, once."""

import logging
import re
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import FootnoteError, UnavailableError
from core.memory import give_back

log = logging.getLogger(__name__)

# Raise it when the converted layout changes; models are then converted again.
_LAYOUT_VERSION = 2


def is_installed(name: str, cache: Path) -> bool:
    """Whether it can be used without the network."""
    target = _target(name, cache)
    if target.is_dir() or Path(name).is_absolute():
        return True
    # After an upgrade, a model in another layout is converted again from the files it was made of.
    return any(cache.glob(f"{target.name.rpartition('-')[0]}-v*/")) and _at_hand(name) is not None


def installed(name: str, cache: Path) -> Path:
    """The converted model's folder. This never touches the network."""
    if is_installed(name, cache):
        return install(name, cache)
    # A job waits on this, while upkeep downloads the model.
    raise UnavailableError(f"The model {name} is not downloaded yet; run `footnote models`.")


def install(name: str, cache: Path) -> Path:
    """Download the model if it is named rather than a folder, and convert it, unless that is done."""
    target = _target(name, cache)
    if target.is_dir():
        return target

    from filelock import FileLock

    from core.models.convert import convert

    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), TemporaryDirectory(dir=cache) as scratch:
            if not target.is_dir():
                source = _at_hand(name) or _download(name)
                # Built aside and renamed, so that an interrupted run leaves no half model.
                draft = Path(scratch, "model")
                draft.mkdir()
                convert(name, source, draft)
                draft.rename(target)
                give_back()
    except OSError as error:
        raise FootnoteError(
            f"Can't write to {cache} ({error.strerror}); set FOOTNOTE_MODEL_CACHE to another folder."
        ) from error
    return target


def _target(name: str, cache: Path) -> Path:
    identity = name
    if Path(name).is_absolute():
        weights = Path(name, "model.safetensors")
        if not weights.is_file():
            raise FootnoteError(f"There is no model.safetensors in the model folder {name}.")
        identity = f"{name} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    readable = re.sub(r"[^\w.-]", "-", Path(name).name)
    return cache / f"{readable}-{sha256(identity.encode()).hexdigest()[:8]}-v{_LAYOUT_VERSION}"


def _at_hand(name: str) -> Path | None:
    """The model's own folder, or an earlier download of all its files."""
    if Path(name).is_absolute():
        return Path(name)

    from huggingface_hub import errors, snapshot_download

    from core.models.convert import FILES, REQUIRED_FILES

    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
    except (errors.LocalEntryNotFoundError, errors.HFValidationError):
        return None
    return folder if all((folder / file).is_file() for file in REQUIRED_FILES) else None


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    from core.models.convert import FILES

    log.info("Downloading the model %s; this happens once.", name)
    try:
        folder = snapshot_download(name, allow_patterns=FILES)
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise FootnoteError(f"Hugging Face has no public model named {name}; check the name.") from error
    except Exception as error:  # The hub's client lets errors of its HTTP library through.
        log.debug("The download failed.", exc_info=True)
        raise UnavailableError(
            f"Couldn't download the model {name} from Hugging Face; connect to the network and try again,"
            " or point FOOTNOTE_EMBEDDING_MODEL and FOOTNOTE_RERANKER_MODEL at model folders."
        ) from error
    return Path(folder)
