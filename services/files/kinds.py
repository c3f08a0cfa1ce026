"""Kinds of file, by extension."""

KINDS = {
    kind: tuple(extensions.split())
    for kind, extensions in {
        "image": "jpg jpeg png gif webp heic heif bmp tif tiff svg ico avif raw cr2 nef dng psd",
        "video": "mp4 mkv mov avi webm m4v wmv flv mpg mpeg",
        "audio": "mp3 flac wav ogg opus m4a aac wma aiff",
        "document": "pdf doc docx odt rtf txt md epub pages tex",
        "spreadsheet": "xls xlsx ods csv tsv numbers",
        "presentation": "ppt pptx odp",
        "archive": "zip tar tgz tbz2 txz gz bz2 xz zst 7z rar",
        "installer": "deb rpm dmg pkg exe msi appimage iso apk snap flatpak",
        "font": "ttf otf woff woff2",
        "code": "py js ts jsx tsx c h cpp hpp cc rs go java kt rb php swift sh bash lua pl sql html css ipynb",
        "data": "json yaml yml xml toml db sqlite parquet",
        "config": "conf cfg ini toml yaml yml",
        "temporary": "tmp temp swp swo",
        "unfinished": "part crdownload download partial opdownload",
        "backup": "bak backup orig",
        "script": "sh bash zsh fish py pl rb",
        "tarball": "tar tar.gz tgz tar.bz2 tbz2 tar.xz txz tar.zst",
        "python": "py",
        "javascript": "js mjs cjs jsx",
        "typescript": "ts tsx",
        "shell": "sh bash zsh",
        "markdown": "md markdown",
        "word": "doc docx",
        "excel": "xls xlsx",
        "c++": "cpp cc cxx hpp",
        "yaml": "yaml yml",
        "jpeg": "jpg jpeg",
    }.items()
}


def extensions_of(kind: str) -> tuple[str, ...]:
    """A kind that is not in the table is an extension itself; one with a leading dot always is."""
    return KINDS.get(kind) or (kind.removeprefix("."),)


def is_kind(name: str, kind: str) -> bool:
    return name.lower().endswith(tuple(f".{extension}" for extension in extensions_of(kind)))


def narrower_kind(one: str, other: str) -> str | None:
    """Of two kinds, the one that the other includes."""
    first, second = {*extensions_of(one)}, {*extensions_of(other)}
    return one if first <= second else other if second <= first else None
