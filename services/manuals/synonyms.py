"""People and manuals have different words for the same thing."""

_GROUPS = [
    tuple(group.split())
    for group in """folder directory dir|delete remove erase|show display print list view|make create generate new
    |picture photo image|movie video clip|sound audio|merge combine join concatenate|unpack extract decompress
    |kill terminate stop|search find look|change modify set|check verify test|rename move|big large|ram memory
    |program command|computer machine system|drive disk|website site webpage|download fetch|undo revert reset
    |shrink reduce|resize scale|trim cut|checksum hash digest|random shuffle|duplicate repeated|repo repository
    |symlink symbolic|difference diff compare|run execute|info information details|cpu processor|replace substitute
    |contents content|reboot restart|turn convert|login log|cert certificate|config configuration|biggest largest
    """.split("|")
]


def alike(word: str) -> tuple[str, ...]:
    """The other words for it, if any."""
    groups = [group for group in _GROUPS if word in group or word.removesuffix("s") in group]
    return tuple(other for group in groups for other in group if other != word)
