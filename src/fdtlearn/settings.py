"""The choices that can change an estimate: the `settings` block of study.yaml."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(default=0, ge=0, description="Seeds every bootstrap and reference learner.")
    max_delay: float | None = Field(
        default=None,
        ge=0,
        allow_inf_nan=False,
        description="The longest delay to consider, in seconds. Default: a tenth of a trial.",
    )
