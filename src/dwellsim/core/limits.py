"""The largest input that is accepted. Each limit is far above real use.

The comments are the rows of the reference's table, and each limit has a case in tests/limits/.
"""

#: Bytes in a file that is read whole, such as a scenario, script, series or `Home.xml`
FILE_BYTES = 16_000_000
#: Characters in a scenario written as YAML
YAML_BYTES = 4_000_000
#: Values in a scenario (16 characters count as one), or statements in a script, once expanded
VALUES = 2_000_000
#: Depth of nesting in a scenario, or of blocks in a script
NESTING = 40
#: Characters in a name
NAME_LENGTH = 200
#: Lines in all files of a real log, or in one file of a GTFS feed
LOG_ROWS = 50_000_000
#: Characters in the files of a real log that have intervals, or a column for each sensor
LOG_CHARACTERS = 1_000_000_000
#: Characters in a line of a log or a GTFS feed
LINE = 10_000
#: Sensors in a real log
LOG_SENSORS = 10_000
#: Days in an episode that is compared
EPISODE_DAYS = 31
#: Hours in an episode that is replayed
REPLAY_HOURS = 3
#: Residents in an episode that is replayed
EPISODE_RESIDENTS = 10
#: Places that the motion sensors of an episode's plan tell apart
EPISODE_SPOTS = 2_000
#: Residents of a twin that is learned
TWIN_RESIDENTS = 8
#: Sensors of a log for which `learn` works out a plan
GUESSED_SENSORS = 250
#: Rooms, walls, doors, windows, stairs, actuators or imported pieces of furniture, each
PLAN_PARTS = 10_000
#: Objects, sensors, people, people in all crowds, or ways in which macros are called, each
ENTITIES = 100_000
#: The crowds' exits and goals, times the plan's tiles
FIELD_TILES = 100_000_000
#: Things in a fleet, or sensors
THINGS = 5_000_000
#: Places in a fleet
PLACES = 500_000
#: Events a second in a fleet
FLEET_EVENTS_A_SECOND = 10_000_000
#: Points of a fleet's streets, times its places
STREET_TABLE = 100_000_000
#: Subspaces among which a movement model chooses
MODELLED_PLACES = 3_000
#: Calls at stops in a week of a timetable
CALLS = 10_000_000
#: Tries of a `binomial` distribution; half that for the mean of a `poisson`
COUNTED_VALUES = 100_000
#: Bytes in a GTFS feed or a Sweet Home 3D file, unpacked
ARCHIVE_BYTES = 1_000_000_000
#: Bytes in an IFC file, unpacked
IFC_BYTES = 500_000_000
#: Files in a GTFS feed
ARCHIVE_FILES = 10_000
#: Rows in one file of a GTFS feed, except for its stop times and shapes
FEED_ROWS = 2_000_000
#: Levels in an imported plan
LEVELS = 200
#: Square metres in the rooms of an imported plan
HOME_M2 = 100_000
#: Crossings of walls and sides of rooms on one floor of an imported plan
CROSSINGS = 200_000
#: Bytes in a DXF file
DRAWING_BYTES = 200_000_000
#: Points in a DXF file, with its blocks put in place
DRAWING_POINTS = 5_000_000
#: Lines of walls in a DXF file; one that has more becomes a backdrop
WALL_LINES = 50_000
#: Search topics
TOPICS = 10_000
#: Readings and events in a document's `--history`
HISTORY = 100_000
#: New devices of one kind, for `place`
PLACED_DEVICES = 200
#: Metres that a new sensor sees, for `place`
PLACED_RANGE_M = 30
#: `--seeds` of `place`
PLACING_SEEDS = 100
#: Days in each run of `place`
PLACING_DAYS = 90
#: Thing Descriptions in one answer
DESCRIPTIONS = 10_000
#: Copies in a forecast, or seeds that it simulates to learn from
COPIES = 2_000
#: Places in all patterns of a forecast
FORECAST_PLACES = 10_000
#: Intervals in a forecast's horizon
HORIZON_INTERVALS = 1_000
#: Readings that wait for a forecast; any more are dropped and counted
READINGS_WAITING = 200_000
#: Examples times features that a predictor learns from
LEARNED_VALUES = 50_000_000
#: Bytes in a stored predictor
PREDICTOR_BYTES = 200_000_000
#: Gateways of a fleet
GATEWAYS = 1_000
#: Radios
RADIOS = 20_000
#: Fixed radios of one mesh
FIXED_MESH_RADIOS = 2_000
#: Frames a second of all periodic traffic
FRAMES_A_SECOND = 1_000_000
#: Bytes in one answer of an outside simulator
ANSWER_BYTES = 64_000_000
#: Nodes
NODES = 1_000
#: Nodes that agree in one zone
ZONE_NODES = 100
#: Models in a node
MODELS = 100
#: Characters in an MQTT topic of a scenario
TOPIC_LENGTH = 1_000
#: Bytes in a message from outside
PAYLOAD_BYTES = 10_000
#: Messages from outside that wait while the broker holds a run back
INPUTS_WAITING = 10_000
#: Clients, with `--client-per-sensor`
CLIENTS = 10_000
#: Bytes of a deployed node's settings and replayed rows
BOARD_BYTES = 8_000
#: Corners of a polygon
CORNERS = 1_000
#: Tiles in the box round all floors
TILES = 4_000_000
#: Length of all walls, in tiles
WALL_TILES = 2_000_000
#: Tiles in the areas of all objects and sensors
AREA_TILES = 40_000_000
#: Years in a run
YEARS = 100
#: Instructions that one person runs, in a run with no duration
INSTRUCTIONS = 1_000_000_000
#: Steps of a script in one simulated second
STEPS_A_SECOND = 100_000
#: Metrics
METRICS = 100
#: Runs in a batch, or homes in a corpus
BATCH_RUNS = 100_000
#: Keys that a batch varies
VARIED = 20
#: `--workers` of a batch or a corpus
WORKERS = 1_024
#: Bytes in a request to the studio
UPLOAD_BYTES = 200_000_000
#: Runs that the studio has going at once
LIVE_RUNS = 16
#: Names under `/linac/NAME`, for Linac's REST calls
LINAC_SLOTS = 100
#: Seconds for the studio to check, import or export
JOB_SECONDS = 300
#: Seconds for SQL over HTTP, or in a metric
QUERY_SECONDS = 60
#: Bytes of memory for such SQL; over HTTP on Linux, its process may use twice that
QUERY_BYTES = 2_000_000_000
#: Rows in the JSON answer to SQL over HTTP; a CSV answer has all rows
QUERY_ROWS = 1_000
#: Problems reported at once
PROBLEMS = 100
