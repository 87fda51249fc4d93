"""Puts a voice on the shelf, from Hugging Face or from the owner's own files: whole, or not at all."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from bellpull.assistant.voice.voices import Voice, VoiceFolder, description_of, models_in, normal_name
from bellpull.core.download import SourceFault, download
from bellpull.core.errors import Conflict, Invalid, NotFound, Unavailable

REPOSITORY = "rhasspy/piper-voices"
PATIENCE_SECONDS = 60
_AGAIN = "Nothing was installed. Check the connection, and HF_ENDPOINT if it is set; then run this again."


@dataclass(frozen=True)
class OfferedVoice:
    """A voice that can be installed."""

    name: str
    description: bytes
    size: int
    read: Callable[[], Iterator[bytes]]
    md5: str | None = None


class _File(BaseModel):
    size_bytes: int
    md5_digest: str


class _Entry(BaseModel):
    files: dict[str, _File]


def from_hub(name: str) -> OfferedVoice:
    catalogue = _catalogue()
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
    description = _small_file(f"{path}.json")
    if hashlib.md5(description, usedforsecurity=False).hexdigest() != files[f"{path}.json"].md5_digest:
        raise _damaged(name)
    return OfferedVoice(name, description, files[path].size_bytes, partial(_stream, path), files[path].md5_digest)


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
            OfferedVoice(each.stem, description_of(each).read_bytes(), each.stat().st_size, partial(_chunks, each))
            for each in models
        ]
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.") from None


def install(offered: OfferedVoice, shelf: VoiceFolder, advance: Callable[[int], None]) -> None:
    """`advance` is told of each piece's size. An installed voice of the same name stays until the new one is whole."""
    model, draft = shelf.folder / f"{offered.name}.onnx", shelf.folder / ".download"
    Voice.from_description(model, offered.description)
    try:
        shelf.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(shelf.folder / ".lock", blocking=False):
            drafts = {draft.with_suffix(".json"): description_of(model), draft: model}
            try:
                _write(draft.with_suffix(".json"), [offered.description])
                _write(draft, _checked(offered, advance))
                # The model comes last, since it is what makes a voice count as installed.
                for written, target in drafts.items():
                    written.replace(target)
            finally:
                for written in drafts:
                    written.unlink(missing_ok=True)
    except Timeout:
        raise Conflict("Another voice is being installed.", "Wait until it has finished.") from None
    except OSError as error:
        raise Invalid(
            f"Cannot install {offered.name} in {shelf.folder}: {error.strerror}.",
            f"Nothing was installed. It needs {offered.size / 1e6:,.0f} MB, in a folder that this account may write.",
        ) from None


def is_installed(offered: OfferedVoice, shelf: VoiceFolder) -> bool:
    """Whether these very files are on the shelf, undamaged."""
    model = shelf.folder / f"{offered.name}.onnx"
    try:
        with model.open("rb") as file:
            digest = hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()
        return digest == offered.md5 and description_of(model).read_bytes() == offered.description
    except OSError:
        return False


def _checked(offered: OfferedVoice, advance: Callable[[int], None]) -> Iterator[bytes]:
    size, digest = 0, hashlib.md5(usedforsecurity=False)
    for chunk in offered.read():
        size += len(chunk)
        if size > offered.size:
            break
        digest.update(chunk)
        advance(len(chunk))
        yield chunk
    if size != offered.size or offered.md5 not in (None, digest.hexdigest()):
        raise _damaged(offered.name)


def _damaged(name: str) -> Unavailable:
    return Unavailable(f"{name} arrived damaged: its size or digest is not the published one.", _AGAIN)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, 2**20), b"")


def _address(path: str) -> str:
    endpoint = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or "https://huggingface.co"
    return f"{endpoint}/{REPOSITORY}/resolve/main/{path}"


def _catalogue() -> dict[str, _Entry]:
    try:
        return TypeAdapter(dict[str, _Entry]).validate_json(_small_file("voices.json"))
    except ValidationError:
        raise Unavailable("Something other than the list of voices came back, such as a login page.", _AGAIN) from None


def _small_file(path: str) -> bytes:
    try:
        answer = download(_address(path), seconds=PATIENCE_SECONDS, megabytes=20)
    except SourceFault as fault:
        raise Unavailable(f"Hugging Face {fault}.", _AGAIN) from None
    _require_found(path, answer.status)
    return answer.body


def _stream(path: str) -> Iterator[bytes]:
    try:
        with httpx2.stream("GET", _address(path), follow_redirects=True, timeout=PATIENCE_SECONDS) as response:
            _require_found(path, response.status_code)
            yield from response.iter_bytes()
    except httpx2.HTTPError:
        raise Unavailable("The connection was cut before the whole voice had arrived.", _AGAIN) from None


def _require_found(path: str, status: int) -> None:
    if status != 200:
        raise Unavailable(f"Hugging Face answered HTTP {status} for {Path(path).name}.", _AGAIN)
