"""The `nodes` part of a scenario."""

from typing import Literal, Self

from pydantic import Field, model_validator

from dwellsim.core import limits
from dwellsim.core.conditions import Number
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.episodes import FOREVER, Episodic, Installed
from dwellsim.nodes.catalogue import AnyModel
from dwellsim.nodes.kinds import Count


class NodeFault(Episodic):
    """A fault of a node. It lasts for the whole run, unless you give `lasts`."""

    type: Literal["crash", "stick", "lie"] = Field(
        description="`crash` stops the node, and later restarts it. `stick` freezes its actuators "
        "and the numbers that it publishes. `lie` adds `size` to those numbers."
    )
    size: Number | None = Field(None, description="For `lie`: the amount that is added.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.size is None) == (self.type == "lie"):
            raise ValueError("a lie needs a size, and the other faults take none.")
        if self.every is not None and self.lasts is None:
            raise ValueError("a fault that comes again needs lasts.")
        return self

    def length(self) -> int:
        return self.lasts or FOREVER


class NodeSpec(Spec):
    """One board, with the models that run on it."""

    count: Count | None = Field(
        None, description="Makes this many identical nodes, named NAME1, NAME2, …"
    )
    zone: Name | None = Field(None, description="It agrees with the other nodes of this zone.")
    models: dict[Name, AnyModel] = Field(
        min_length=1, max_length=limits.MODELS, description="Its models by name."
    )
    faults: list[NodeFault] = Field([], max_length=1_000, description="What goes wrong with it.")
    installed: Installed = None

    def names(self, name: str) -> list[str]:
        return [name] if self.count is None else [f"{name}{n + 1}" for n in range(self.count)]
