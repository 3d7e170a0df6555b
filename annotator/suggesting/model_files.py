"""A model as named files, and the checks made before any of them is trusted. No torch."""

from hashlib import sha256

import msgspec

from annotator.bundled import bundled
from annotator.domain.errors import DamagedModel
from annotator.domain.models import MANIFEST, MODEL_FORMAT, Manifest, ModelFiles

ENCODER, TOKENIZER, LAYOUT = "encoder.json", "tokenizer.json", "layout.json"
EMBEDDINGS, WEIGHTS = "word_embeddings.safetensors", "weights.safetensors"
PARTS = (ENCODER, TOKENIZER, LAYOUT, EMBEDDINGS, WEIGHTS)

_REMEDY = "Switch to another model version, or install the application again."


def bundled_files() -> ModelFiles:
    return {name: _bundled_file(name) for name in (MANIFEST, *PARTS)}


def bundled_manifest() -> Manifest:
    return _manifest(_bundled_file(MANIFEST))


def checksums(files: ModelFiles) -> dict[str, str]:
    return {name: sha256(files[name]).hexdigest() for name in PARTS if name in files}


def with_manifest(files: ModelFiles, manifest: Manifest) -> ModelFiles:
    sealed = msgspec.structs.replace(manifest, checksums=checksums(files))
    return files | {MANIFEST: msgspec.json.format(msgspec.json.encode(sealed)) + b"\n"}


def checked_manifest(files: ModelFiles) -> Manifest:
    manifest = _manifest(files.get(MANIFEST, b""))
    found = checksums(files)
    for name in PARTS:
        if name not in found or found[name] != manifest.checksums.get(name):
            raise DamagedModel(f"The model's file {name} is missing or damaged. {_REMEDY}")
    return manifest


def _bundled_file(name: str) -> bytes:
    try:
        return (bundled("models") / name).read_bytes()
    except OSError as error:
        raise DamagedModel(f"The bundled model's file {name} cannot be read. {_REMEDY}") from error


def _manifest(data: bytes) -> Manifest:
    try:
        manifest = msgspec.json.decode(data, type=Manifest)
    except msgspec.MsgspecError as error:
        raise DamagedModel(f"The model's manifest is missing or damaged. {_REMEDY}") from error
    if manifest.format > MODEL_FORMAT:
        raise DamagedModel("This model is from a newer version. Update the application to use it.")
    return manifest
