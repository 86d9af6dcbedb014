"""The pages and starting values of the studio's forms for nodes and expectations."""

from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft


class NodesForms(LayerForms):
    """The studio's forms for nodes and expectations."""

    pages = (
        FormPage(
            Heading.DEVICES,
            "Nodes",
            "nodes",
            "Boards, with the models that run on them.",
            "Add a node. Each model that you add to it is wired to the one before.",
        ),
        FormPage(
            Heading.DEVICES,
            "MQTT",
            "mqtt",
            "Topics and payloads, and messages to send at set times.",
        ),
        FormPage(
            Heading.OUTCOME,
            "Expectations",
            "expect",
            "What must happen. A run that misses one fails.",
            "Add one to test your devices, such as “the light follows motion within 2s”.",
        ),
    )
    starts = {
        "NodeSpec": [{"models": {"adc": {"type": "adc", "value": 20}}}],
        "NodeFault": [{"type": "crash"}, {"type": "stick"}, {"type": "lie", "size": 1}],
        "AdcSpec": [{"type": "adc", "value": 20}],
        "ListenerSpec": [{"type": "listener", "quantity": "level"}],
        "WrapperSpec": [{"type": "wrapper", "input": "adc", "quantity": "level", "tolerance": 1}],
        "ReplaySpec": [{"type": "replay", "values": [["3s", "40"]]}],
        "ScheduledMessage": [{"at": "10s", "topic": "home/command", "payload": "ON"}],
        "ExpectationSpec": [{"when": {"sensor": "ON"}, "then": {"sensor": "OFF"}, "within": "1h"}],
    }
    stand_ins = {
        "AdcSpec": {"value": ["input", "driver"]},
        "ReplaySpec": {"values": ["file"]},
        "ExpectationSpec": {key: ["always"] for key in ("when", "then", "within")},
    }

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        kinds = schema.catalogues["models"].kinds
        schema.offer_kinds(schema.definitions["NodeSpec"]["properties"]["models"], kinds)
        for definition in map(schema.definition_of, kinds.values()):
            if "inputs" in definition["properties"]:
                definition["examples"][0]["input"] = "sensor"
