"""A request and what came of it."""

from dataclasses import dataclass, field

from dwim.intents.lexicon import NO, YES
from dwim.intents.patterns import lazily
from dwim.intents.route import Option, Route
from dwim.services.capability.context import Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Offer, Table

_AGREEING = lazily(
    r"(?:(?:ok(?:ay)?|yes|yep|yeah|sure),? )?(?:do it|go ahead|go for it|apply it|proceed|looks good|lgtm)"
)
_CALLING_OFF = lazily(
    r"(?:(?:no+|nope|oh|oops|sorry|actually|wait)[,.!]* )*(?:no+|wait|never ?mind|no thanks|stop|don'?t|hold on|typo"
    r"|(?:cancel|scratch|forget|leave) (?:that|it)|cancel|not (?:now|today|yet)|wrong (?:one|file|folder|branch))"
)


@dataclass(frozen=True)
class Turn:
    outcome: Outcome
    options: tuple[Option, ...] = ()
    draft: str = ""
    """Text for the prompt, for the user to finish."""
    route: Route | None = None
    equivalent: str = ""
    """The plain shell command that does the same."""

    @property
    def then(self) -> str:
        """The next step of "X and then Y", once this one is done."""
        done = self.outcome.ok and not self.waits and not self.draft and (self.outcome.applied or not self.outcome.plan)
        return self.route.then if self.route and done else ""

    @property
    def offer(self) -> str:
        """What Tab puts in an empty prompt."""
        if self.outcome.said:
            return self.outcome.said.offer
        result = self.outcome.result
        return result.command if isinstance(result, Offer) else result.offer if isinstance(result, Table) else ""

    @property
    def paused(self) -> str:
        """What takes an agent's task on, once this is answered."""
        return self.outcome.said.paused if self.outcome.said else ""

    @property
    def waits(self) -> bool:
        return bool(self.options or self.outcome.approval)


def answer_in(text: str, turn: Turn) -> int | None:
    """What a line says to a waiting turn: the option's number (1 for yes), 0 for no, None if it is no answer."""
    said = text.strip().lower().rstrip(".!")
    said = "no" if _CALLING_OFF.fullmatch(said) else "yes" if _AGREEING.fullmatch(said) else said
    if said in NO and turn.outcome.request:  # to leave a request unanswered is not to decline it
        return len(turn.options)
    if said in YES or said in NO:
        return int(said in YES)
    named = (n for n, each in enumerate(turn.options, 1) if each.arguments is not None and each.label == text.strip())
    if number := next(named, None):
        return number
    return int(said) if said in [str(place + 1) for place in range(len(turn.options))] else None


@dataclass(eq=False)
class Exchange:
    """A request and its answer, as a block on the screen. With no text, it is something that dwim says unasked."""

    text: str | None
    turn: Turn | None = None
    progress: Progress | None = None
    understood: str = ""
    waiting: bool = False
    """Whether its question or its plan is the one that the next key answers."""
    expanded: bool = False
    is_backstage: bool = False
    picked: int | None = None
    """While a plan is edited: the effect under the cursor."""
    left_out: frozenset[int] = field(default_factory=frozenset)
