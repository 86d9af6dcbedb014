"""The pages and starting values of the studio's forms for the alerts."""

from dwellsim.world.forms import FormPage, Heading, LayerForms


class AlertsForms(LayerForms):
    """The studio's forms for the alerts."""

    pages = (
        FormPage(
            Heading.NETWORK,
            "Alerts",
            "alerts",
            "Messages for people, raised by a reading or at a time.",
            "Add an alert, then give a crowd a reaction to it.",
        ),
    )
    starts = {
        "AlertSpec": [{"at": "1min"}],
    }
    stand_ins = {
        "AlertSpec": {"at": ["when", "topic"]},
    }
