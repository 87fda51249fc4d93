"""Installs a voice from Hugging Face or from the owner's own files. A failed installation changes nothing."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from shutil import copyfile, rmtree
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from bellpull.assistant.voice.voices import Voice, VoiceFolder, description_of, models_in, normal_name
from bellpull.core.errors import Conflict, Invalid, NotFound, Unavailable, missing_extra

REPOSITORY = "rhasspy/piper-voices"
_RETRY_HINT = "Nothing was installed. Check the connection, and HF_ENDPOINT if it is set; then run this again."
_NOT_THE_HUB = "Something other than Hugging Face answered, such as a login page."


@dataclass(frozen=True)
class OfferedVoice:
    """A voice that can be installed."""

    name: str
    description: bytes
    size: int
    # Puts the model in the given folder, and returns its path.
    fetch: Callable[[Path], Path]
    md5: str | None = None


class _File(BaseModel):
    size_bytes: int
    md5_digest: str


class _Entry(BaseModel):
    files: dict[str, _File]


def from_hub(name: str) -> OfferedVoice:
    try:
        catalogue = TypeAdapter(dict[str, _Entry]).validate_json(_read_from_hub("voices.json"))
    except ValidationError:
        raise Unavailable(_NOT_THE_HUB, _RETRY_HINT) from None
    names = {normal_name(each): each for each in catalogue}
    if normal_name(name) not in names:
        near = [each for each in names if normal_name(name) in each][:8] or get_close_matches(normal_name(name), names)
        guess = f"Did you mean {', '.join(names[each] for each in near)}? " if near else ""
        raise NotFound(f"There is no voice named {name!r}.", f"{guess}All are at https://huggingface.co/{REPOSITORY}.")
    name = names[normal_name(name)]
    files = catalogue[name].files
    path = next((path for path in files if Path(path).name == f"{name}.onnx" and f"{path}.json" in files), None)
    if path is None:
        raise Unavailable(f"The list of voices has no files for {name}.", "Choose another voice.")
    description = _read_from_hub(f"{path}.json")
    if hashlib.md5(description, usedforsecurity=False).hexdigest() != files[f"{path}.json"].md5_digest:
        raise _damaged(name)
    return OfferedVoice(name, description, files[path].size_bytes, partial(_download, path), files[path].md5_digest)


def from_files(path: Path) -> list[OfferedVoice]:
    """Every voice in a folder, or the one of which `path` is either file."""
    model = path.with_suffix("") if path.suffix == ".json" else path
    models = models_in(path) if path.is_dir() else [each for each in models_in(path.parent) if each.name == model.name]
    if not models:
        raise NotFound(
            f"There is no voice at {path}.", "A voice is two files side by side: NAME.onnx and NAME.onnx.json."
        )
    try:
        return [
            OfferedVoice(each.stem, description_of(each).read_bytes(), each.stat().st_size, partial(_copy, each))
            for each in models
        ]
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.") from None


def install(offered: OfferedVoice, voices: VoiceFolder) -> None:
    """An installed voice of the same name stays until the new one is complete and its digest has been checked."""
    model, scratch = voices.folder / f"{offered.name}.onnx", voices.folder / ".partial"
    Voice.from_description(model, offered.description)
    try:
        voices.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(voices.folder / ".lock", blocking=False):
            try:
                scratch.mkdir(exist_ok=True)
                fetched = offered.fetch(scratch)
                if fetched.stat().st_size != offered.size or (offered.md5 and offered.md5 != _md5(fetched)):
                    raise _damaged(offered.name)
                description_of(fetched).write_bytes(offered.description)
                _move_into_place(fetched, voices.folder)
            finally:
                rmtree(scratch, ignore_errors=True)
    except Timeout:
        raise Conflict("Another voice is being installed.", "Wait until it has finished.") from None
    except OSError as error:
        raise Invalid(
            f"Cannot install {offered.name} in {voices.folder}: {error.strerror}.",
            f"Nothing was installed. It needs {offered.size / 1e6:,.0f} MB, in a folder that this account may write.",
        ) from None


def is_installed(offered: OfferedVoice, voices: VoiceFolder) -> bool:
    """Whether exactly these files are installed, undamaged."""
    model = voices.folder / f"{offered.name}.onnx"
    try:
        return _md5(model) == offered.md5 and description_of(model).read_bytes() == offered.description
    except OSError:
        return False


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()


def _damaged(name: str) -> Unavailable:
    return Unavailable(f"{name} arrived damaged: its size or digest is not the published one.", _RETRY_HINT)


def _move_into_place(model: Path, folder: Path) -> None:
    # The model comes last, since it is what makes a voice count as installed.
    for path in (paths := (description_of(model), model)):
        with path.open("ab") as file:
            os.fsync(file.fileno())
    for path in paths:
        path.replace(folder / path.name)


def _copy(model: Path, folder: Path) -> Path:
    return copyfile(model, folder / model.name)


def _read_from_hub(path: str) -> bytes:
    try:
        with TemporaryDirectory() as folder:
            return _download(path, Path(folder)).read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot write a temporary file: {error.strerror}.", "Nothing was installed.") from None


def _download(path: str, folder: Path) -> Path:
    # Otherwise the library tells Hugging Face which coding agent it runs under. It reads this on import.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import errors, hf_hub_download
    except ImportError:
        raise missing_extra("Downloading a voice", "voice") from None
    endpoint = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or "https://huggingface.co"
    try:
        # Without `force_download`, a damaged copy in the library's own cache would be used again and again.
        return Path(
            hf_hub_download(REPOSITORY, path, local_dir=folder, endpoint=endpoint, token=False, force_download=True)
        )
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's error, not the network's.
        cause = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        if isinstance(cause, errors.HfHubHTTPError):
            message = f"Hugging Face answered HTTP {cause.response.status_code} for {Path(path).name}."
        elif isinstance(cause, errors.FileMetadataError):
            message = _NOT_THE_HUB
        else:
            message = f"{Path(path).name} did not arrive: Hugging Face was not reached, or the connection was cut."
        raise Unavailable(message, _RETRY_HINT) from None
