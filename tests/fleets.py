"""Small fleets for the tests."""

from tests.homes import simulate

STEADY = {"failure": 0}


def fleet(duration="1h", subspaces=None, more=None, **things):
    spec = {"subspaces": subspaces or {"dock": {"count": 5}}, "things": things, **(more or {})}
    return {"duration": duration, "fleet": spec}


def sense(duration="1h", count=200, **sensor):
    """Things that stay online, each with the sensor `s`."""
    return simulate(
        fleet(duration, t={"count": count, "movement": "still", "sensors": {"s": STEADY | sensor}})
    )


def layer(*geometries, **properties):
    """Points are [longitude, latitude], and lines lists of those."""
    features = [
        {
            "type": "Feature",
            "geometry": {
                "type": "LineString" if isinstance(g[0], list) else "Point",
                "coordinates": g,
            },
            "properties": {key: values[n] for key, values in properties.items()},
        }
        for n, g in enumerate(geometries)
    ]
    return {"type": "FeatureCollection", "features": features}


#: One of everything, with things and sensors that come and go.
BUSY = fleet(
    "2h",
    {
        "dock": {
            "count": 4,
            "seats": 4,
            "sensors": {"mean": {"fuses": "cart.heat", "period": "2min"}},
        },
        "road": {},
        "mast": {},
    },
    cart={
        "count": 8,
        "arrivals": {"count": 8, "every": "exponential(5min)"},
        "lifetime": "uniform(30min, 3h)",
        "in": "dock",
        "via": "road",
        "disconnect": 0.5,
        "stay": "exponential(3min)",
        "name": '<{colour}> & "{n}" ]]> ../\u0007\ufffe',
        "sensors": {
            "heat": {"distribution": "normal(20, 2)", "failure": 0.1, "correlation": "10min"},
            "a/b": {"after": "uniform(0s, 20min)", "lifetime": "30min", "property": "location"},
        },
    },
    tag={"count": 3, "in": "dock", "through": "relay", "speed": 20, "sensors": {"x": {}}},
    relay={"in": "mast", "movement": "still", "uptime": "exponential(10min)"},
)
