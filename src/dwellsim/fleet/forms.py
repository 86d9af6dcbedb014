"""The pages and starting values of the studio's forms for the fleet."""

from dwellsim.world.forms import FormPage, Heading, LayerForms


class FleetForms(LayerForms):
    """The studio's forms for the fleet."""

    pages = (
        FormPage(
            Heading.FLEET,
            "Zones",
            "fleet.zones",
            "Level 1: countries or regions, which hold spaces.",
            "A fleet has one zone unless you add your own.",
        ),
        FormPage(
            Heading.FLEET,
            "Spaces",
            "fleet.spaces",
            "Level 2: cities or buildings, which hold subspaces.",
            "Add a space to put the fleet somewhere on the map.",
        ),
        FormPage(
            Heading.FLEET,
            "Subspaces",
            "fleet.subspaces",
            "Level 3: stations, stops or shelves, which hold things.",
            "Start a fleet here: add a group of places for things to move among.",
        ),
        FormPage(
            Heading.FLEET,
            "Things",
            "fleet.things",
            "Level 4: bicycles, buses or devices, which move among the subspaces.",
            "Add a group of things, then give it a sensor.",
        ),
        FormPage(
            Heading.FLEET,
            "Fleet sensors",
            "fleet.*.*.sensors",
            "Level 5: what each thing or place measures.",
            "A sensor belongs to a thing or a place. Add a group of things first.",
        ),
        FormPage(
            Heading.FLEET,
            "Fleet LoRaWAN",
            "fleet",
            "The gateways and the network, for things and places that have a radio.",
            only=["lorawan"],
        ),
        FormPage(
            Heading.FLEET,
            "Words and streets",
            "fleet",
            "Words for names, and streets for trips to follow.",
            only=["words", "streets"],
        ),
    )
    starts = {
        "SubspaceSpec": [{"count": 5}],
        "ThingSpec": [{"count": 10}],
        "FleetLorawanSpec": [{"gateways": {"mast": {"height": 30}}}],
        "GatewaySpec": [{"height": 30}],
        "FleetRadio": [{"type": "lorawan"}],
        "Arrivals": [{"count": 10, "every": "exponential(10min)"}],
        "FleetSensor": [{"distribution": "normal(20, 2)"}],
    }
    stand_ins = {
        "SubspaceSpec": {"count": ["file"]},
        "ThingSpec": {"count": ["timetable"]},
        "FleetSensor": {"distribution": ["min", "max", "falls", "fit", "fuses", "model"]},
    }
