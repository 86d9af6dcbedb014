"""The pages and starting values of the studio's forms for the crowds."""

from dwellsim.world.forms import FormPage, Heading, LayerForms


class CrowdsForms(LayerForms):
    """The studio's forms for the crowds."""

    pages = (
        FormPage(
            Heading.OCCUPANTS,
            "Crowds",
            "crowds",
            "Many people at once, who take room and queue.",
            "Add a crowd, then say how many they are and how they move.",
        ),
    )
    starts = {
        "CrowdSpec": [{"count": 10, "movement": "waypoint"}],
        "Reaction": [{"movement": "leave"}],
    }
