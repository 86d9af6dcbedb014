"""The options that messages name, so that each front end can spell them in its own way."""

from enum import StrEnum


class Option(StrEnum):
    """An option of a command. Its name is the field in Python and the API, and its value the flag.

    As the place of a problem, it says which field is at fault. A key may follow it, after a space.
    In a message, the command line shows its flag and the studio the label of its field. The studio
    leaves out any brackets that hold an option, so advice for the command line alone goes there.
    """

    ACCESS_POINTS = "--access-points"
    ACTIVITY = "--activity"
    ALLOW = "--allow"
    AT = "--at"
    CASE = "--case"
    CA_FILE = "--ca-file"
    CERT_FILE = "--cert-file"
    CLIENT_PER_SENSOR = "--client-per-sensor"
    COPIES = "--copies"
    COSIM = "--cosim"
    COSIM_TIMEOUT = "--cosim-timeout"
    COUNT = "--count"
    COUNTERMEASURE = "--countermeasure"
    DATE_ORDER = "--date-order"
    DURATION = "--for"
    END = "--to"
    EVENTS = "--events"
    FORMAT = "--format"
    HISTORY = "--history"
    HOME_ASSISTANT = "--home-assistant"
    HOST = "--host"
    HTTP = "--http"
    INPUTS = "--inputs"
    KEEP = "--keep"
    KEY_FILE = "--key-file"
    LEARN = "--learn"
    LEARN_SEEDS = "--learn-seeds"
    LIFECYCLE = "--lifecycle"
    MAX_RATE = "--max-rate"
    MQTT = "--mqtt"
    MQTT_VERSION = "--mqtt-version"
    NO_ACTIVITIES = "--no-activities"
    NO_COUNTERMEASURE = "--no-countermeasure"
    NO_RETAIN = "--no-retain"
    NS3 = "--ns3"
    NUMBER = "--number"
    OUT = "--out"
    PASSWORD_FILE = "--password-file"
    PAYLOAD = "--payload"
    PLAN = "--plan"
    PLUGINS = "--plugin"
    PORT = "--port"
    PREDICTOR = "--predictor"
    RADIO = "--radio"
    RANGE_M = "--range"
    RESIDENTS = "--residents"
    SAMPLE = "--sample"
    SCHEDULER = "--scheduler"
    SCRIPT = "--script"
    SEED = "--seed"
    SEEDS = "--seeds"
    SENSORS = "--sensors"
    SETTINGS = "--set"
    SPEED = "--speed"
    START = "--from"
    TIMEZONE = "--timezone"
    TOPIC = "--topic"
    TRIALS = "--trials"
    VARY = "--vary"
    WAIT = "--wait"
    WINDOW = "--window"
    WORKERS = "--workers"

    @property
    def field(self) -> str:
        return self.name.lower()
