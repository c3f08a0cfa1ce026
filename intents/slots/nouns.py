"""What sort of thing is meant: files, folders or links, and of which kind."""

import re

from dwim.intents.lexicon import COMMON_WORDS, FUNCTION_WORDS, QUALITIES, REQUEST_VERBS, word_set
from dwim.intents.slots.line import ANY, Line
from dwim.services.files.kinds import KINDS

FOLDER = r"(?:folder|directory|dir)"
_FILES = r"(?:(?:source |image |script )?files?|docs?|documents?|scripts?|images?|archives?|code|sources?|ones|modules)"

# Words that name a kind all by themselves, in the singular or the plural.
_KIND_NOUNS = {
    "image": "image|photo|foto|picture|pic|photograph",
    "video": "video|movie|film|clip|vid",
    "audio": "music|song|audio|recording|podcast",
    "spreadsheet": "spreadsheet",
    "presentation": "presentation|slide ?(?:deck|show)|slide|powerpoint",
    "installer": "installer",
    "ipynb": "(?:jupyter )?notebook",
    "font": "font",
    "script": "script",
    "tarball": "tar ?ball",
    "jpeg": "jpe?g",
    "yaml": "ya?ml",
    "markdown": "markdown",
    "epub": "e-?book",
    "log": "log ?file|log",
    "config": "conf(?:ig)?(?=s)",
    "backup": "backup(?=s)",
    "document": "document",
}
# Words that name a kind only before "files": "python" alone is a program, and "text" is anything.
_KIND_ADJECTIVES = {
    "txt": "text|plain text", "python": "python", "javascript": "javascript", "typescript": "typescript",
    "shell": "shell|bash", "rs": "rust", "rb": "ruby", "pl": "perl", "go": "go|golang", "java": "java",
    "kt": "kotlin", "swift": "swift", "c++": r"c\+\+", "h": "header", "word": "(?:ms )?word", "excel": "excel",
    "config": "config|configuration|conf", "temporary": "temp|temporary", "backup": "backup", "o": "object",
    "code": "source code|source|code", "audio": "sound", "archive": "archive|compressed", "ipynb": "notebook",
}  # fmt: skip
_LONE_EXTENSIONS = (
    "pdf png gif svg heic webp mp3 mp4 mkv mov wav flac csv tsv json xml docx xlsx pptx iso dmg epub jsonl parquet "
    "pkl ckpt ipynb safetensors"
)
_OTHER_EXTENSIONS = (
    "log pyc pyo class jar war lock map so dll o out old dat bin env pem key crt torrent "
    "part scss vue bat cmd ps1 rst tf proto cs sass less ini mk cgi htm xhtml phtml jsp asp ear rpm bam "
    "ksh csh tcl hs ml r scala dart ex erl jsonl ndjson pkl pickle ckpt npy npz h5 hdf5 pt pth onnx safetensors avro "
    "orc rds whl gem hex elf dxf dwg stl srt vtt ics vcf eml sqlite3 plist pcap dump hprof woff2 rej dmp nfo gpx "
    "kml ttc pyi mdx "
    "aux toc bbl blg fastq fasta bed nii dcm sav dta rdata xcf kra eps indd blend "
    "graphql tfstate svelte wasm qcow2 vmdk aac nef arw mobi"
)
_EXTENSIONS = "|".join(
    sorted(
        {e for kind in KINDS.values() for e in kind if e.isalnum()} | {*_OTHER_EXTENSIONS.split()},
        key=lambda e: (-len(e), e),
    )
)
_NOT_EXTENSIONS = "old|out|part|key|pages|numbers|raw|bin|backup|zip|tar|go|map|so|less|ear|ex|dump|gem"
"""English words and verbs, which are extensions only after a dot or an article."""

_OTHER_NOUNS = (
    "class|lock|env|db|doc|config|conf|cfg|download|temp|hex|cmd|bat|snap|pkg|bash|zsh|fish|java|swift|partial"
)
"""After an article, these are more often something other than a kind of file."""


_BEFORE_A_VERB = word_set("please pls to and then just you now also recursively , a an one into as of single")
"""Or before the archive that is to be made."""

EXTENSIONS = frozenset(_LONE_EXTENSIONS.split() + _EXTENSIONS.split("|"))
ONLY_EXTENSIONS = EXTENSIONS.difference(f"{_NOT_EXTENSIONS}|{_OTHER_NOUNS}".split("|"))
"""Those that are no other word."""
_NO_KINDS = COMMON_WORDS | FUNCTION_WORDS | QUALITIES | (EXTENSIONS - ONLY_EXTENSIONS) | word_set("git local sample")
WORDS = EXTENSIONS.union(re.findall(r"[a-z]{4,}", " ".join(_KIND_NOUNS.values())))
"""No typos, though they are in no dictionary."""


def _alternatives(table: dict[str, str]) -> str:
    return "|".join(f"(?P<k{index}>{words})" for index, words in enumerate(table.values()))


_ADJECTIVE = rf"(?:{_alternatives(_KIND_ADJECTIVES)})(?: {_FILES}|(?= (?:and|or|,) (?:{ANY} files|\x00)))"
_LANGUAGES = "python|javascript|typescript|rust|ruby|perl|golang|java|kotlin|swift|bash"
_ADJECTIVE += rf"|(?<=lines of )(?P<language>{_LANGUAGES}|code|go|js|ts|c|css|html|php|sql)(?: code)?"
_NOUN = rf"(?:{_alternatives(_KIND_NOUNS)})(?:'?s)?(?: files?)?"


def find(line: Line) -> None:
    for found in line.scan(r"java script(?: files?)?"):
        found.claim("kind", "javascript", "files", soft=True)
    for found in line.scan(r"(?:unfinished|incomplete|partial|interrupted|half-finished) downloads?"):
        found.claim("kind", "unfinished", "files")
    _after_the_noun(line)
    _extensions(line)
    _extensions_found_here(line)
    for table, pattern in ((_KIND_ADJECTIVES, _ADJECTIVE), (_KIND_NOUNS, _NOUN)):
        for found in line.scan(pattern):
            kind = next((kind for index, kind in enumerate(table) if found[f"k{index}"]), "")
            if not kind:
                kind = next(
                    (kind for kind, words in table.items() if re.fullmatch(words, found["language"])), found["language"]
                )
            start = found.span()[0]
            is_a_folder = line.tokens[start].text in ("Documents", "Pictures", "Videos", "Music")
            if start and is_a_folder and found.span()[1] == start + 1 and line.word(start - 1) not in ("all", "the"):
                continue  # by its capital, the folder
            is_a_verb = kind in ("archive", "backup", "go") or (kind == "tarball" and line.word(1) in ("the", "my"))
            if start > 0 or not is_a_verb or found.match[0] == "go files":
                mask = "log" if found.match[0] == "log" else _mask(kind, found.match[0])
                found.claim("kind", kind, mask, soft=True)
    for found in line.scan(r"screen ?shots?"):
        found.claim("names", ("*screenshot*", "*screen shot*", "*screen_shot*"), "files", soft=True)
    for found in line.scan(r"(?<=\x00 )download"):  # "the latest download"
        found.claim("type", "file", "file", soft=True)
    _types(line)


def find_bare(line: Line) -> None:
    """An extension as a noun, once it is known to be no file's name: "the css in assets", "all bak"."""
    for found in line.scan(
        rf"(?!(?:{_NOT_EXTENSIONS}|{_OTHER_NOUNS})(?!\S))(?P<x>{_EXTENSIONS})"
        r"(?=(?: (?:and|or)(?: the)?)? \x00| (?:changes|dumps|exports|filenames)(?!\S)| ,|$| (?:but|except)(?!\S))"
    ):
        start, end = found.span()
        place = line.mention_at(end)
        is_placed = place is not None and (place.marker == "in" or place.kind in ("period", "size"))
        is_the_object = not start or (start == 1 and line.word(0) in REQUEST_VERBS)
        is_a_noun = (is_the_object and is_placed) or line.word(end) in ("dumps", "exports")
        earlier = line.mention_at(start - 2)
        is_a_noun |= line.is_joiner(start - 1) and earlier is not None and earlier.kind == "kind"
        if len(found["x"]) > 1 and (line.word(start - 1) in ("the", "all", "every", "each") or is_a_noun):
            found.claim("kind", found["x"], "files", soft=True)


def _after_the_noun(line: Line) -> None:
    """The order of many other languages: "the files tmp", "the files of Excel"."""
    for found in line.scan(
        rf"(?:files|documents|archives) (?:of |(?:of|with|in) (?:the )?format )?(?:{_alternatives(_KIND_ADJECTIVES)}"
        rf"|(?!(?:{_NOT_EXTENSIONS})(?!\S))(?P<x>{_EXTENSIONS}))(?: format)?(?= \x00| (?:,|of|that|which)(?!\S)|$)"
    ):
        kind = next((kind for index, kind in enumerate(_KIND_ADJECTIVES) if found[f"k{index}"]), found["x"])
        if kind not in ("go", "archive", "backup", "code", "config"):
            found.claim("kind", {"jpg": "jpeg", "yml": "yaml"}.get(kind, kind), "files", soft=True)


def _mask(kind: str, said: str) -> str:
    noun = "archive" if kind.lstrip(".") in (*KINDS["archive"], "tar.gz", "tarball", "archive") else "file"
    return noun + "s" * (said.endswith("s") or said.startswith("*"))


def _extensions(line: Line) -> None:
    extension = r"(?!(?:the|an?|in|of|same|no|any)\b)[a-z0-9+]{1,10}(?:\.[a-z0-9]{1,4})?"
    for pattern in (
        rf"(?:with|having|have|has|of) (?:(?:the|an?) )?(?:file )?(?:extension|suffix|type) \.?(?P<x>{extension})",
        rf"(?:with|having|have|has) (?:(?:the|an?) )?\.?(?P<x>{extension}) (?:extension|suffix)",
        rf"\*\.(?P<x>{extension})(?: {_FILES})?",
        rf"\.(?P<x>(?!env\b)(?:{_EXTENSIONS})|tar\.\w+)s?(?: {_FILES})?",
        r"\.(?!env\b)(?P<x>[a-z0-9]{1,5}|\w*download|partial|torrent|service|desktop|properties|socket) files",
    ):
        for found in line.scan(pattern):
            found.claim("kind", f".{found['x']}", _mask(found["x"], found.match[0]))
    lone = _LONE_EXTENSIONS.replace(" ", "|")
    for pattern in (
        rf"(?!(?:{_NOT_EXTENSIONS}|temp) )(?P<x>{_EXTENSIONS})(?: {_FILES}|(?= (?:and|or|,) (?:{ANY} )+?files))",
        r"(?P<x>py|js|ts|md|css|html|php|sql|rb|rs)(?= (?:loc|lines|line count)(?!\S))",
        r"(?P<x>pid|sock|patch|diff) files",
        r"(?:(?<=any )|(?<=all ))(?P<x>excel)",
        r"(?<=the )(?P<x>map|bin|raw|key|gem|dump|out) files",
        rf"(?P<x>{lone})(?:'?s)?|(?P<y>zip|txt|tar|deb|exe|jar|md|pyc|bak|tmp|svg|bmp|tiff|avi|rar|rpm|npy|pcap|toml|hprof|whl|pem|srt|ttf)s",
        r"(?P<x>zip|tar|tar\.gz)(?P<noun> files?| archives?)?|(?P<y>archive)s?",
    ):
        for found in line.scan(pattern):
            kind = found["x"] or found["y"]
            verb_like = kind in ("zip", "tar", "tar.gz", "archive") and not found.match[0].endswith(f"{kind}s")
            before = found.span()[0] - 1
            introduced = line.word(before) in (
                "the",
                "all",
                "every",
                "each",
                "damn",
                "that",
                "this",
                "any",
                "my",
                "find",
                "delete",
            )
            introduced |= before >= 0 and " " in found.match[0] and line.word(before) not in _BEFORE_A_VERB
            if not verb_like or introduced or ((m := line.mention_at(before)) and m.kind == "order"):
                kind = {"jpg": "jpeg", "yml": "yaml", "tar": "tarball"}.get(kind, kind)
                found.claim("kind", kind, _mask(kind, found.match[0]), soft=True)


def _extensions_found_here(line: Line) -> None:
    """No table has every trade's: "the xyz files" are a kind where there is such a file."""
    for found in line.scan(r"(?P<x>[a-z][a-z0-9]{1,5})(?: files|(?= (?:and|or) \x00))"):
        typed = found.typed("x")[0].text.lower()
        if typed not in _NO_KINDS and any(name.endswith(f".{typed}") for name in line.around.names(line.around.cwd)):
            found.claim("kind", typed, "files", soft=True)


def _types(line: Line) -> None:
    folders = r"(?:sub-?)?(?:folders?|director(?:y|ies)|dirs?)"
    both = rf"files?(?: (?:and|or|and/or|&) |/){folders}|files/dirs?|{folders}(?: (?:and|or|and/or|&) |/)files?"
    for kind, pattern, mask in (
        ("any", both, "files"),
        ("any", r"everything|anything|(?<=all )things?|items|entries", "everything"),
        ("link", r"sym-? ?links?|(?:symbolic|soft) ?links?|(?<!hard )links", ""),
        ("socket", r"socket files|sockets(?= (?:in|under))", "file"),
        ("fifo", r"fifos?|named pipes?", "file"),
        ("block", r"block (?:special|device) files|block devices(?= (?:in|under))", "file"),
        ("character", r"char(?:acter)? (?:special|device) files|character devices", "file"),
        ("file", r"(?:(?:regular|normal|plain|ordinary|regular/normal|normal/regular) )?files?", "file"),
        ("file", r"(?:regular|normal|regular/normal)(?= \x00)", "file"),
        ("folder", rf"{folders}(?! listing| contents \x00)", "folder"),
    ):
        for found in line.scan(pattern):
            plural = "s" * (kind != "any" and found.match[0].endswith("s"))
            found.claim("type", kind, (mask or "symlink") + plural, soft=True)
