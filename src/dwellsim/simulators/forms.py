"""The pages and starting values of the studio's forms for the simulators."""

from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft


class SimulatorsForms(LayerForms):
    """The studio's forms for the simulators."""

    pages = (
        FormPage(
            Heading.NETWORK,
            "Simulators",
            "simulators",
            "A fire, or a program of your own that runs in step.",
            "Add a fire to see how people and devices cope.",
            rank=1,
        ),
    )

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        kinds = schema.catalogues["simulators"].kinds
        schema.offer_kinds(schema.top["properties"]["simulators"], kinds)
