"""What the routes take and give, as OpenAPI tells it."""

from typing import Annotated, Any

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from dwim.services.failure import Category

Number = Annotated[int, Path(ge=1, lt=1 << 53)]


class Setting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    session: str = Field(
        default="", description="Any name; with none, a new one. Each has its own folder, and meaning of 'those'"
    )
    cwd: str | None = Field(default=None, description="The session's folder, from now on")
    dry_run: bool = Field(default=False, description="Give the plan, and neither apply it nor ask the user")


class Said(Setting):
    text: str = Field(description="English, a /command or a shell command", examples=["what's eating my disk"])


class Called(Setting):
    arguments: dict[str, Any] = {}


class Noted(Setting):
    text: str = Field(examples=["staging is on port 2222"])


class Answered(BaseModel):
    yes: bool
    approval: str = Field(description="As it came with the plan that was shown")


class Failure(BaseModel):
    code: str
    category: Category
    message: str
    retryable: bool
    alternatives: list[str]


class Waiting(BaseModel):
    number: int
    asker: str
    reason: str


class Outcome(BaseModel):
    ok: bool
    route: str | None
    intent: str | None
    understood: str
    result: Any
    notes: list[str]
    effects: list[dict[str, Any]]
    applied: bool
    failure: Failure | None
    ms: float
    request: Waiting | None = None
    options: list[str] = Field(
        default=[], description="Answers to a question. The session's next line picks one, from 1"
    )
    session: str = ""
    cwd: str = ""


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Outcome, "description": "An outcome with a failure"},
}
ASKING: dict[str, Any] = {
    "response_model": Outcome,
    "responses": {202: {"model": Outcome, "description": "It waits for the user. Location says where to follow it"}},
}
