"""The English that dwim knows apart from its catalogue's phrases."""

import re
from functools import lru_cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set("""
    a an the my me i mine our your you we us it its it's itself they them their these those this that that's
    there there's here here's is are am was were be been being isn't aren't wasn't do does did don't dont
    doesn't didn't have has had haven't hasn't i'm i've i'd i'll im can can't could would should will won't
    what what's whats which who who's whos whose whom where where's wheres when why how how's hows of in on to
    for from with without into onto by at as about under over inside within between than and or but not no nor
    if then so all any every each some everything anything something whatever please pls plz much many too very
    just also only out up off except since before after ago through below above beneath across both let's lets
""")
"""They hold a sentence together, and are rare as bare arguments of a command."""

FILLER = word_set("""
    a an the my me i mine our you we us it its them their these those this that there is are be of in on to for
    from with into at as and , all any every please pls plz kindly just also up out now right currently current
    quickly quick real really actually can could would will want wanna need like i'd i'm im i'll let's lets let go
    ahead so try asap over back which that's it's ones whole entire called named only located found sitting lying
    laying around present gotta gonna simply maybe kinda literally basically honestly omg lol though tho
""")
"""They add nothing to any request."""

GREETINGS = word_set("hey hi hello yo ok okay well um uh oh hmm ugh dwim alright thanks thank thx cheers oops actually")
"""They add nothing at the edge of a line. In the middle, one may be a name."""

GLUE = (FILLER | GREETINGS | word_set("have has had been was were do does whose who reside resides residing")) - {
    "only",
    "back",
    "with",
    "over",
    "out",
    "up",
}
"""Whatever they join, it is the other words that say what is asked."""

ASKING = word_set("""
    what what's whats wat which who who's whos where where's wheres how hw how's hows why was were am been do does
    did have has had got get i've you've you're we've show see tell give list display print view check look looking
    find know wonder wondering curious take peek at about again moment atm anyone anything something everything
    whatever there's here's is isn't much many available exist exists existing here machine computer system box
    server laptop pc host info information overview summary report output bring pull gimme lemme fetch grab able
    supposed exactly exact even single individual long still going doing being by or along name names path paths
    full its their so far rn way kind sort some one stuff things thing help roughly approximately somewhere
    anywhere everywhere hiding lurking floating hanging kicking altogether total too think remind spit table format
    human readable whether percent percentage status state stats vs versus use using used your
""")
"""They add nothing to a request that only reads. In one that would change something, they are a warning."""

NEGATIONS = word_set("not no never don't dont didn't doesn't won't shouldn't can't cannot nothing neither nor")

CONDITIONS = NEGATIONS | word_set("""
    if unless when whenever once until till while after before since than without except excluding but then
    ago between older newer younger bigger larger smaller owned containing matching yesterday today tomorrow
    tonight week weeks month months year years day days hour hours minute minutes seconds daily hourly weekly
    old unused last first next other others per each regex regexp expression
""")
"""Left over after the slots are filled, any of these means that the line is not understood."""

HYPOTHETICAL = word_set("if unless whenever until till once except without tomorrow tonight later")

SELECTING = word_set("""
    than older newer bigger larger smaller greater ago since before after between except excluding without unless
    owned belong belongs belonging uid gid inode inodes depth level levels deep regex regexp expression unused
    starting beginning ending matching hard nor neither either suffix prefix setuid suid sgid sticky omitting
    ignoring skipping minimum maximum least permission permissions perms owner group groups writable readable
    point points pointing
    exclude specified listed followed pattern patterns matches match parent separated redirect redirecting
    user's orphaned another specific given nobody noone somebody someone
""")
"""They choose among files. Left over once the selector is read, they mean that it chooses the wrong ones."""

QUALITIES = word_set("""
    broken dangling dead corrupt important junk useless stale suid sgid setuid setgid sticky regular normal
    binary ascii special same different similar unique identical private public secret open secure insecure
    read write world group sparse long short bad good wrong right new duplicate main certain specific given
    blurry flaky ugly nice best worst favorite favourite nearest closest local remote hard block character
""")
"""They say something about a file other than its name, so they are never taken for part of one."""

REQUEST_VERBS = word_set("""
    set truncate replace gzip gunzip zip unzip tar stage commit stash kill grep print cd
    shred chmod chown sort convert resize upload attach sign hash split join open play mount lock unlock
    add adjust append apply archive ask assign attach back backup bring browse build bundle calculate call cancel
    change check choose clean clear close collect combine compare compress compute concatenate configure connect
    continue copy correct count create decode decompress decrypt define delete describe destroy determine
    disable discard display download dump duplicate edit email empty enable encode encrypt end ensure erase
    execute explain extract fetch figure fill filter find fix force forget format generate get give go grab hide
    identify ignore insert inspect interpret invoke keep launch leave list load look lookup mark measure merge
    modify monitor move notify number organise organize output overwrite page parse pause perform pick pipe
    prepend prefix preview print process produce prompt pull purge push put quit recall recover redo remember
    remind remove rename reorder repeat replace report restart restore retrieve return reverse revert review run
    save scan schedule search see select send show start stop store strip summarise summarize suppress swap
    switch sync synchronize take tell terminate tidy toggle transfer translate trash trim try turn undo
    uninstall unpack update upgrade upload use verify view wipe
""")

SOME = word_set("some one few several half most couple random certain")

EXPLETIVES = word_set(
    "damn darn bloody stupid silly pesky annoying wretched blasted freaking fucking entire whole actual"
)
"""The only adjectives that a change may pass over."""

CHANGING_VERBS = word_set("""
    convert compress delete remove move copy rename change replace archive zip gzip extract unzip save write set make
    source concatenate create append execute run edit merge split sync upload chmod chown touch truncate
""")

COMMON_WORDS = REQUEST_VERBS | word_set("""
    file files folder folders directory directories subfolder subdirectories disk disks space usage memory
    process processes port ports size sizes content contents line lines word words text string name names
    current currently recursively recursive big biggest large largest small smallest old oldest new newest
    latest recent recently empty hidden duplicate duplicates running using used owned named called containing
    modified changed created older newer bigger larger smaller today yesterday week month year time date
    everything stuff things left free user users number total first last good morning thanks hello hey hi ok
    okay yes no sure sorry help way variable output input standard value command commands permission
    permissions owner group system link links symbolic regular page long full whole entire
""")

WORDLIKE_PROGRAMS = word_set("""
    make tree top watch screen code go yarn cargo brew rake bundle convert identify display compare rename
    service install link join split sort look open locate which who free time date file host history help clear
    reset sync touch test read set source type wait exit kill head tail cut paste less more last find diff patch
    zip unzip mount column expand fold script import black just task yes true false echo export alias ping dig
    shift return select finger tar man info units play say see write print groups users uptime
""")
"""Programs named like English words. Where one is not installed, a line that starts with it may still mean it."""

YES = word_set("y yes yep yeah yup sure ok okay apply confirm") | {"do it", "go ahead", "yes please"}
NO = word_set("n no nope nah cancel stop neither none nevermind") | {"never mind", "no thanks"}

NUMBERS = {
    word: value
    for value, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen""".split()
    )
} | dict(zip("twenty thirty forty fifty sixty seventy eighty ninety hundred".split(), range(20, 101, 10), strict=True))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)]
    return word


def is_a_changing_verb(word: str) -> bool:
    return word in CHANGING_VERBS or word.removesuffix("s") in CHANGING_VERBS


def verbs_with(root: str) -> tuple[str, ...]:
    """What a verb may have been before its ending: list, move, zip and copy, from list, mov, zipp and copi."""
    return root, f"{root}e", root[:-1], f"{root[:-1]}y"


def unswapped(word: str) -> list[str]:
    """What it may have been before two of its letters changed places."""
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(min(len(word), 12) - 1)]


CHARACTERS = {
    "space": " ", "whitespace": " ", "blank": " ", "underscore": "_", "dash": "-", "dashe": "-", "hyphen": "-",
    "comma": ",", "dot": ".", "period": ".", "tilde": "~", "colon": ":", "semicolon": ";", "nothing": "",
}  # fmt: skip
"""By their names, less a final s."""


def natural(text: str) -> tuple[str | int, ...]:
    """A key that sorts as people do: 2 before 10, and in any letter case."""
    return tuple(
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,30})", text.casefold()))
    )
