"""Base64 and its kin, and random values."""

import base64
import json
import os
import secrets
import string
import uuid
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote_from_bytes, unquote_to_bytes

from dwim import Context, Count, Failed, File, Text, Words, capability
from dwim.services.capability.slots import choice
from dwim.services.failure import Lacking
from dwim.services.files.search import nearby
from dwim.services.system import units

MAX_BYTES, LONGEST_PASSWORD = 2 << 20, 1000
_SCHEMES = {
    "base64": r"base[- ]?64|b64",
    "url": r"(?:url|percent)[- ]?(?:en|de)code|^please url",
    "hex": "hex(?:adecimal)?",
}


def _input(context: Context, text: str, file: Path | None) -> bytes:
    if text:
        return os.fsencode(text)
    if file is None:
        raise Lacking("text", "What text?")
    path = nearby(context, file)
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise Failed(
            "too_large", f"Only a plain file of up to {units.size(MAX_BYTES)} can be shown so. Use base64 or xxd."
        )
    return path.read_bytes()


@capability("encode {hello} in base64", shell="[printf %s {text} | ]base64{scheme=base64}[ {file}]")
def encode(
    context: Context,
    text: Words = "",
    file: File | None = None,
    scheme: Annotated[Literal["base64", "url", "hex"], choice(**_SCHEMES)] = "base64",
) -> Text:
    """Encode text or a file as base64, for a URL, or as hex."""
    data = _input(context, text, file)
    return Text(
        data.hex()
        if scheme == "hex"
        else quote_from_bytes(data, "")
        if scheme == "url"
        else base64.b64encode(data).decode()
    )


@capability("decode {aGVsbG8=} from base64", shell="[printf %s {text} | ]base64 -d{scheme=base64}[ {file}]")
def decode(
    context: Context,
    text: Words = "",
    file: File | None = None,
    scheme: Annotated[Literal["base64", "url", "hex", "jwt"], choice(jwt="jwt", **_SCHEMES)] = "base64",
) -> Text:
    """Decode base64, a URL's escapes, hex or a JWT."""
    data = _input(context, text, file).removeprefix(b"\xef\xbb\xbf").strip()
    try:
        if scheme == "jwt" or (data.startswith(b"eyJ") and data.count(b".") == 2):
            header, claims = (json.loads(_from_base64(part)) for part in data.split(b".")[:2])
            token = {"header": header, "claims": claims}
            return Text(json.dumps(token, indent=2), token, "the signature was not checked")
        decoded = (
            unquote_to_bytes(data)
            if scheme == "url"
            else bytes.fromhex(data.decode().removeprefix("0x"))
            if scheme == "hex"
            else _from_base64(data)
        )
    except ValueError as error:
        raise Failed("bad_argument", f"That is not valid {scheme}. Check that all of it was copied.") from error
    return Text(decoded.decode(errors="backslashreplace"))


def _from_base64(data: bytes) -> bytes:
    bare = b"".join(data.split()).rstrip(b"=").replace(b"-", b"+").replace(b"_", b"/")
    return base64.b64decode(bare + b"=" * (-len(bare) % 4), validate=True)


@capability(
    "generate a password",
    shell="[uuidgen{what=uuid}][tr -dc A-Za-z0-9 </dev/urandom | head -c {length}{what=password}]",
)
def generate(
    context: Context,
    what: Annotated[Literal["password", "uuid"], choice(uuid="uuid(?:v?4)?|guid")] = "password",
    length: Count = 24,
) -> Text:
    """Make a random password or UUID."""
    if not 0 < length <= LONGEST_PASSWORD:
        raise Failed("bad_argument", f"The length must be from 1 to {LONGEST_PASSWORD:,}.")
    letters = string.ascii_letters + string.digits
    return Text(str(uuid.uuid4()) if what == "uuid" else "".join(secrets.choice(letters) for _ in range(length)))
