"""The pages and starting values of the studio's forms for radios and drones."""

from dwellsim.radio.standards import STANDARDS
from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft


class RadioForms(LayerForms):
    """The studio's forms for radios and drones."""

    pages = (
        FormPage(
            Heading.NETWORK,
            "Radios",
            "radios",
            "What carries readings and messages, and may lose them.",
            "Add a hub first, then the radios that sensors or people use to reach it.",
        ),
        FormPage(
            Heading.NETWORK, "Propagation", "propagation", "How radio signals weaken on their way."
        ),
        FormPage(
            Heading.NETWORK, "LoRaWAN", "lorawan", "What the building's LoRaWAN radios share."
        ),
        FormPage(
            Heading.NETWORK,
            "Drones",
            "drones",
            "They fly a route, and can carry a radio.",
            "Add a drone, then name it as a radio's carrier.",
        ),
    )
    starts = {
        "Outage": [{"at": "1min"}],
        "DroneSpec": [{"route": [[0, 0], [5, 4]]}],
    }
    stand_ins = {
        "Outage": {"at": ["every"]},
        "RadioSpec": {"hub": ["sensors", "node", "send"], "at": ["carrier", "sensors"]},
    }

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        from dwellsim.radio.spec import describe_standards

        describe_standards(schema.definitions["RadioSpec"], schema.catalogues[STANDARDS])
