"""The pages and starting values of the studio's forms for the sensors."""

from dwellsim.sensors.kinds import ActiveSensor, Sensor
from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft


class SensorsForms(LayerForms):
    """The studio's forms for the sensors."""

    pages = (
        FormPage(
            Heading.BUILDING,
            "Sensors",
            "sensors",
            "What watches the building, and how it may go wrong.",
            "Pick a kind and add a sensor. Its readings are what a run records.",
        ),
    )
    starts = {
        "SensorFault": [
            *({"type": kind} for kind in ("dropout", "stuck", "false_trigger")),
            *({"type": kind, "size": 1} for kind in ("noise", "bias", "drift", "clock_skew")),
        ],
    }

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        kinds = schema.catalogues["sensors"].kinds
        schema.offer_kinds(schema.top["properties"]["sensors"], kinds)
        for kind in kinds.values():
            definition = schema.definition_of(kind)
            for way in set(Sensor.ways) - set(kind.ways):
                del definition["properties"][way]
            definition["x-ways"] = list(kind.ways)
            definition["examples"][0][kind.ways[0]] = kind.ways[0]
            if issubclass(kind, ActiveSensor):
                definition["x-commands"] = list(kind.commands)
