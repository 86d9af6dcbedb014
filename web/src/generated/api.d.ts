// Written by `make types`.
export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * AddDevice
         * @description A device is installed.
         */
        AddDevice: {
            /**
             * Do
             * @default add_device
             * @constant
             */
            do: "add_device";
            /**
             * Section
             * @enum {string}
             */
            section: "sensors" | "radios" | "actuators" | "nodes";
            /** Name */
            name: string;
            /**
             * Spec
             * @description Its entry, as in a scenario file.
             */
            spec: {
                [key: string]: unknown;
            };
        };
        /**
         * AddPerson
         * @description An edit by which someone turns up. With neither a script nor a routine, they stand still.
         */
        AddPerson: {
            /**
             * Do
             * @default add_person
             * @constant
             */
            do: "add_person";
            /** Name */
            name: string;
            /**
             * At
             * @description [x, y] in metres.
             */
            at: [
                number,
                number
            ];
            /**
             * Floor
             * @description The floor; 0 is the ground floor.
             * @default 0
             */
            floor: number;
            /**
             * Routine
             * @description A persona, or one of the scenario's routines.
             */
            routine?: string | null;
            /**
             * Script
             * @description AIL itself, never the name of a file.
             */
            script?: string | null;
            /**
             * Speed
             * @description Walking speed in m/s.
             */
            speed?: number | null;
        };
        /**
         * AppliedEdit
         * @description An edit that was made to a live run. It has the keys of its request too.
         */
        AppliedEdit: {
            /** At S */
            at_s: number;
            /** Do */
            do: string;
            /** Name */
            name: string;
        } & {
            [key: string]: unknown;
        };
        /**
         * BatchRequest
         * @description The options of `dwellsim batch`, which runs on the server's own cores.
         */
        BatchRequest: {
            /**
             * Scenario
             * @description A scenario's id, such as example:hotspot.
             */
            scenario: string;
            /**
             * parameters
             * @description Set a parameter, or any value by its dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "batch";
            /**
             * duration
             * @description How long each run is.
             */
            duration?: string | null;
            /**
             * seeds
             * @description How many seeds, counted from the scenario's own.
             * @default 10
             */
            seeds: number;
            /**
             * vary
             * @description A parameter or dotted path, with a,b,c or FROM..TO[:STEP].
             * @default {}
             */
            vary: {
                [key: string]: string;
            };
            /**
             * sample
             * @description Try only this many combinations of the values.
             */
            sample?: number | null;
        };
        /** Body_import_files */
        Body_import_files: {
            /** Files */
            files: string[];
        };
        /**
         * CheckedScenario
         * @description A scenario's problems, or else its warnings, and a drawing of its valid parts.
         */
        CheckedScenario: {
            /** Problems */
            problems: components["schemas"]["ErrorDetail"][];
            /** Warnings */
            warnings: string[];
            sketch: components["schemas"]["ScenarioSketch"] | null;
        };
        /**
         * CopiesRequest
         * @description The options of a load test: many homes at once on one broker.
         */
        CopiesRequest: {
            /**
             * Scenario
             * @description A scenario's id, such as example:hotspot.
             */
            scenario: string;
            /**
             * parameters
             * @description Set a parameter, or any value by its dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "copies";
            /**
             * copies
             * @description How many homes.
             * @default 20
             */
            copies: number;
            /**
             * generated homes
             * @description Whether the homes are generated, and so are not copies of this scenario.
             * @default false
             */
            generated: boolean;
            /**
             * MQTT broker
             * @description A broker, as mqtt://, mqtts://, ws:// or wss://[USER@]HOST[:PORT]; or embedded[:PORT].
             * @default embedded
             */
            mqtt: string;
            /**
             * speed
             * @description Pace the run: 1 is real time, 60 a minute a second.
             * @default 1
             */
            speed: number | null;
            /**
             * duration
             * @description How long each home runs, such as 90min.
             */
            duration?: string | null;
            /**
             * seed
             * @description The seed from which each home gets its own.
             */
            seed?: number | null;
            /**
             * wait
             * @description Connect, then wait this long for subscribers.
             * @default 0s
             */
            wait: string;
            /**
             * max rate
             * @description The most messages a second; 0 is no limit. By default 200 on an outside broker, unless you give the run a speed.
             */
            max_rate?: number | null;
        };
        /**
         * CorpusExtension
         * @description A request to extend a corpus.
         */
        CorpusExtension: {
            /**
             * homes
             * @description How many homes.
             */
            count: number;
        };
        /**
         * CorpusRequest
         * @description The options of `dwellsim homes`, which runs on the server's own cores.
         */
        CorpusRequest: {
            /**
             * residents
             * @description How many people live in a home.
             */
            residents?: number | null;
            /**
             * household
             * @description Who lives there: single, couple, family, single_parent, flatmates; or personas, as in parent,child,dog.
             */
            household?: string | null;
            /**
             * size
             * @description Bedsit, flat, bungalow, house; or m², as in 60 or 40-90.
             */
            size?: string | null;
            /**
             * kit
             * @description The sensors: grid, areas, sparse, contacts, zigbee.
             * @example grid
             * @example areas
             * @example sparse
             * @example contacts
             * @example zigbee
             */
            kit?: string | null;
            /**
             * anomalies
             * @description Falls, night wandering, skipped meals and stoves left on, in a home each week.
             * @default 0
             */
            anomalies: number;
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "corpus";
            /**
             * homes
             * @description How many homes.
             * @default 20
             */
            count: number;
            /**
             * duration
             * @description How long each home is simulated.
             * @default 14d
             */
            duration: string;
            /**
             * seed
             * @description The corpus's seed. Corpora of two seeds share no home.
             * @default 0
             */
            seed: number;
        };
        /**
         * CoverageGrid
         * @description For each floor, the strongest signal in each cell in dBm, row by row; 0 where is no floor.
         */
        CoverageGrid: {
            /** Columns */
            columns: number;
            /** Cell */
            cell: number;
            /** Sensitivity */
            sensitivity: number;
            /** Floors */
            floors: {
                [key: string]: number[];
            };
        };
        /**
         * CurveResponse
         * @description One measure over time, in seconds from the run's start.
         */
        CurveResponse: {
            /** Unit */
            unit: string;
            /** Times */
            times: number[];
            /** Values */
            values: (number | null)[];
        };
        /**
         * DiagramBox
         * @description A model, sensor, topic or actuator in the diagram of the nodes.
         */
        DiagramBox: {
            /** Id */
            id: number;
            /** Section */
            section: string;
            /** Name */
            name: string;
            /** Kind */
            kind: string;
            /** Node */
            node: string | null;
        };
        /**
         * DrawingLayerView
         * @description A layer of a DXF drawing.
         */
        DrawingLayerView: {
            /** Name */
            name: string;
            /**
             * Role
             * @description What it is taken to hold; None if that is unknown.
             */
            role: string | null;
            /**
             * Size
             * @description How many lines and texts are on it.
             */
            size: number;
            /** Taken */
            taken: string;
        };
        /**
         * DrawingPreview
         * @description How a DXF drawing or a PDF would be read.
         */
        DrawingPreview: {
            /** Unit */
            unit: string | null;
            /** Layers */
            layers: components["schemas"]["DrawingLayerView"][];
            /** Pages */
            pages: number | null;
            /** Scale */
            scale: string | null;
        };
        /**
         * ErrorDetail
         * @description One problem of a failed request. `file` is a file's name, or a key such as `seed`.
         */
        ErrorDetail: {
            /** File */
            file: string;
            /** Line */
            line: number | null;
            /** Column */
            column: number | null;
            /** Message */
            message: string;
            /**
             * Fields
             * @description The keys of the request that can fix it, such as seed or settings.pace.
             * @default []
             */
            fields: string[];
        };
        /**
         * ErrorResponse
         * @description The body of every error response.
         */
        ErrorResponse: {
            /** Message */
            message: string;
            /**
             * Problems
             * @default []
             */
            problems: components["schemas"]["ErrorDetail"][];
        };
        /**
         * FailSensor
         * @description A sensor gets a fault.
         */
        FailSensor: {
            /**
             * Do
             * @default fail_sensor
             * @constant
             */
            do: "fail_sensor";
            /** Name */
            name: string;
            /**
             * Fault
             * @default dropout
             * @enum {string}
             */
            fault: "noise" | "bias" | "drift" | "stuck" | "dropout" | "false_trigger" | "clock_skew";
            /**
             * Lasts
             * @description By default, to the end.
             */
            lasts?: string | null;
            /**
             * Size
             * @description For the faults that need one, such as noise.
             */
            size?: number | null;
        };
        /**
         * Figure
         * @description A metric or a total, with its value in each of two runs.
         */
        Figure: {
            /** Name */
            name: string;
            /**
             * Label
             * @description What a sentence calls it.
             */
            label: string;
            /**
             * Kind
             * @description An interval is in seconds, and a truth 0 or 1.
             * @default number
             * @enum {string}
             */
            kind: "number" | "interval" | "truth";
            /**
             * Values
             * @description Of each run; null where it has none.
             */
            values: (number | null)[];
            /**
             * Notes
             * @description What it means, and what limits the comparison.
             * @default []
             */
            notes: string[];
        };
        /**
         * Findings
         * @description The results of a study: a verdict, notes, tables and pictures.
         */
        Findings: {
            /**
             * Format
             * @default 1
             */
            format: number;
            /** Kind */
            kind: string;
            /** Name */
            name: string;
            verdict: components["schemas"]["Verdict"] | null;
            /**
             * Notes
             * @default []
             */
            notes: string[];
            /**
             * Failures
             * @default []
             */
            failures: string[];
            /**
             * Tables
             * @default []
             */
            tables: components["schemas"]["TableBlock"][];
            /**
             * Pictures
             * @default []
             */
            pictures: components["schemas"]["PictureBlock"][];
        };
        /**
         * FleetMapShapes
         * @description A fleet's places, streets and routes. `things` names those that are drawn.
         */
        FleetMapShapes: {
            places: components["schemas"]["MapPlaces"];
            /** Things */
            things: string[];
            /** Thing Count */
            thing_count: number;
            /** Gateways */
            gateways: components["schemas"]["MapGateway"][];
            /** Streets */
            streets: [
                number,
                number,
                number,
                number
            ][];
            /** Routes */
            routes: [
                number,
                number,
                number,
                number
            ][];
        };
        /**
         * ForecastRequest
         * @description The options of `dwellsim forecast`. `source` is a run's id.
         */
        ForecastRequest: {
            /**
             * Scenario
             * @description A scenario's id, such as example:hotspot.
             */
            scenario: string;
            /**
             * parameters
             * @description Set a parameter, or any value by its dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "forecast";
            /**
             * duration
             * @description How long it follows the building.
             */
            duration?: string | null;
            /**
             * readings from
             * @description Replay this run or imported log.
             */
            source?: string | null;
            /**
             * MQTT broker
             * @description Follow the building on this broker, and publish alerts there.
             */
            mqtt?: string | null;
            /**
             * seed
             * @description The seed of the simulated twin. By default a new one.
             */
            seed?: number | null;
            /**
             * copies
             * @description How many copies run ahead for each forecast.
             */
            copies?: number | null;
            /**
             * countermeasure
             * @description Whether alerts are acted on. By default in a twin, and not on a broker.
             */
            countermeasure?: boolean | null;
            /**
             * runs to learn from
             * @description Learn a second predictor from so many simulated runs.
             * @default 0
             */
            learn_seeds: number;
            /**
             * speed
             * @description The speed of a simulated building on the broker.
             * @default 1
             */
            speed: number;
        };
        /**
         * FrameIncidents
         * @description The incidents that are going on, as columns.
         */
        FrameIncidents: {
            /** Kind */
            kind: string[];
            /** Subject */
            subject: string[];
            /** Detail */
            detail: (string | null)[];
        };
        /**
         * FrameLinks
         * @description Each radio's latest event with a hub, as columns.
         */
        FrameLinks: {
            /** Time */
            time: number[];
            /** Radio */
            radio: string[];
            /** Hub */
            hub: string[];
            /** Event */
            event: string[];
            /** Rssi */
            rssi: (number | null)[];
        };
        /**
         * FramePace
         * @description How a live run is going. A null speed is as fast as possible.
         */
        FramePace: {
            /** Paused */
            paused: boolean;
            /** Speed */
            speed: number | null;
        };
        /**
         * FramePackets
         * @description The latest packet between each pair of radios, as columns.
         */
        FramePackets: {
            /** Time */
            time: number[];
            /** Source */
            source: (string | null)[];
            /** Target */
            target: (string | null)[];
            /** Size */
            size: number[];
            /** Payload */
            payload: (string | null)[];
            /** Received */
            received: (number | null)[];
        };
        /**
         * FramePeople
         * @description The people who are inside, as columns.
         */
        FramePeople: {
            /** Name */
            name: string[];
            /** Floor */
            floor: number[];
            /** X */
            x: number[];
            /** Y */
            y: number[];
            /** Doing */
            doing: string[];
        };
        /**
         * FramePortables
         * @description The things of a building, as columns. One that is being carried has its carrier as `via`.
         */
        FramePortables: {
            /** Time */
            time: number[];
            /** Thing */
            thing: string[];
            /** Space */
            space: string[];
            /** Via */
            via: (string | null)[];
            /** State */
            state: string[];
        };
        /**
         * FrameReadings
         * @description Each sensor's latest reading, as columns.
         */
        FrameReadings: {
            /** Time */
            time: number[];
            /** Value */
            value: (number | null)[];
            /** Text */
            text: (string | null)[];
            /** Sensor */
            sensor: string[];
            /** Property */
            property: string[];
            /** Cause */
            cause: (string | null)[];
            /** Active */
            active: boolean[];
        };
        /**
         * FrameRoutes
         * @description Each mesh radio's latest route, as columns. All but its name are null if it has none.
         */
        FrameRoutes: {
            /** Time */
            time: number[];
            /** Radio */
            radio: string[];
            /** Next Hop */
            next_hop: (string | null)[];
            /** Role */
            role: (string | null)[];
            /** Cost */
            cost: (number | null)[];
            /** Hops */
            hops: (number | null)[];
        };
        /**
         * FrameSignals
         * @description The latest value on each port of the nodes' models, as columns.
         */
        FrameSignals: {
            /** Time */
            time: number[];
            /** Value */
            value: (number | null)[];
            /** Text */
            text: (string | null)[];
            /** Model */
            model: string[];
            /** Port */
            port: string[];
        };
        /**
         * FrameThings
         * @description A fleet's things, as columns. Each is `share` of the way from `place` to `goal`.
         *
         *     `gateway` got its latest packet. It is -1 if that was lost, and -2 if it has sent none.
         */
        FrameThings: {
            /** Gateway */
            gateway: number[];
            /** Place */
            place: number[];
            /** Goal */
            goal: number[];
            /** Share */
            share: number[];
            /** State */
            state: number[];
            /** Seated */
            seated: number[];
        };
        /**
         * ImportResponse
         * @description What was made of the uploaded files.
         */
        ImportResponse: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "scenario" | "run" | "log" | "drawing";
            /**
             * Id
             * @description None for a `log` or `drawing`, of which nothing was made.
             */
            id: string | null;
            /**
             * Notes
             * @description What was assumed or left out.
             */
            notes: string[];
            drawing?: components["schemas"]["DrawingPreview"] | null;
        };
        /**
         * IncidentCounts
         * @description The incidents of one kind, in each of two runs.
         */
        IncidentCounts: {
            /** Kind */
            kind: string;
            /** Tallies */
            tallies: (components["schemas"]["Tally"] | null)[];
        };
        /**
         * Landmarks
         * @description The starts of a run's incidents, in order of time.
         */
        Landmarks: {
            /**
             * Shown
             * @description The second, and words for the incident.
             */
            shown: [
                number,
                string
            ][];
            /** Left Out */
            left_out: number;
        };
        /**
         * ListedScenario
         * @description A scenario of the workspace, or an example.
         */
        ListedScenario: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** About */
            about: string | null;
            /**
             * Example
             * @description An example cannot be changed; a copy of it can.
             */
            example: boolean;
            /**
             * Changed
             * @description In seconds of the epoch.
             */
            changed: number;
        };
        /**
         * MapGateway
         * @description One of a fleet's LoRaWAN gateways.
         */
        MapGateway: {
            /** Name */
            name: string;
            /** Latitude */
            latitude: number;
            /** Longitude */
            longitude: number;
        };
        /**
         * MapPlaces
         * @description A fleet's places, as columns.
         */
        MapPlaces: {
            /** Name */
            name: string[];
            /** Level */
            level: string[];
            /** Latitude */
            latitude: number[];
            /** Longitude */
            longitude: number[];
            /** Seats */
            seats: (number | null)[];
        };
        /**
         * MovePerson
         * @description A resident or a crowd's member is put somewhere else, and carries on.
         */
        MovePerson: {
            /**
             * Do
             * @default move_person
             * @constant
             */
            do: "move_person";
            /** Name */
            name: string;
            /**
             * At
             * @description [x, y] in metres.
             */
            at: [
                number,
                number
            ];
            /**
             * Floor
             * @description The floor; 0 is the ground floor.
             * @default 0
             */
            floor: number;
        };
        /**
         * NewScenario
         * @description A request for a new scenario, empty or copied.
         */
        NewScenario: {
            /**
             * Name
             * @description Of its folder; with a number, if that was ever taken.
             * @default home
             */
            name: string;
            /**
             * Like
             * @description The id of a scenario to copy. Without, it is empty.
             */
            like?: string | null;
        };
        /**
         * NextStep
         * @description What to do after a study. The studio shows it as a button, and the terminal as a command.
         */
        NextStep: {
            /**
             * Do
             * @enum {string}
             */
            do: "repeat" | "resume" | "adopt" | "watch";
            /** Label */
            label: string;
            /** Words */
            words: string;
            /**
             * Changes
             * @default {}
             */
            changes: {
                [key: string]: string | null;
            };
            /** Run */
            run: number | null;
        };
        /**
         * NodeDiagram
         * @description The nodes as boxes, and wires that join boxes by their ids.
         */
        NodeDiagram: {
            /** Boxes */
            boxes: components["schemas"]["DiagramBox"][];
            /** Wires */
            wires: [
                number,
                number
            ][];
            /** Node Count */
            node_count: number;
        };
        /**
         * OpenedScenario
         * @description A scenario, with its files.
         */
        OpenedScenario: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** About */
            about: string | null;
            /**
             * Example
             * @description An example cannot be changed; a copy of it can.
             */
            example: boolean;
            /**
             * Changed
             * @description In seconds of the epoch.
             */
            changed: number;
            /**
             * Main
             * @description The name of the scenario's own file.
             */
            main: string;
            /**
             * Files
             * @description The version of each; the scenario comes first.
             */
            files: {
                [key: string]: string;
            };
        };
        /**
         * PaletteKinds
         * @description The kinds of thing that can be put on a plan.
         */
        PaletteKinds: {
            /** Sensors */
            sensors: {
                [key: string]: components["schemas"]["PaletteSensor"];
            };
            /** Objects */
            objects: string[];
            /** Routines */
            routines: string[];
            /** Radios */
            radios: {
                [key: string]: components["schemas"]["PaletteRadio"];
            };
        };
        /**
         * PaletteRadio
         * @description A radio that can be placed: the stem of its name, and its entry in the scenario.
         */
        PaletteRadio: {
            /** Stem */
            stem: string;
            /** Entry */
            entry: {
                [key: string]: unknown;
            };
        };
        /**
         * PaletteSensor
         * @description A type of sensor, and the `ways` in which it can be placed.
         */
        PaletteSensor: {
            /** Ways */
            ways: string[];
            /** About */
            about: string | null;
            /** Watches */
            watches: boolean;
            /** Attaches */
            attaches: boolean;
        };
        /**
         * PictureBlock
         * @description A picture, embedded in the page.
         */
        PictureBlock: {
            /**
             * Title
             * @default
             */
            title: string;
            /**
             * About
             * @default
             */
            about: string;
            /** Png */
            png: string;
        };
        /**
         * PlaceRequest
         * @description The options of `dwellsim place`.
         */
        PlaceRequest: {
            /**
             * Scenario
             * @description A scenario's id, such as example:hotspot.
             */
            scenario: string;
            /**
             * parameters
             * @description Set a parameter, or any value by its dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "place";
            /**
             * duration
             * @description How long each trial run is, such as 2d.
             */
            duration?: string | null;
            /**
             * motion sensors
             * @description How many new motion sensors.
             * @default 0
             */
            sensors: number;
            /**
             * access points
             * @description How many new access points, gateways or border routers.
             * @default 0
             */
            access_points: number;
            /**
             * routers
             * @description How many new routers of a mesh.
             * @default 0
             */
            routers: number;
            /**
             * target
             * @description Find the fewest radios that cover all rooms, connect all devices, or both.
             * @example rooms
             * @example devices
             * @example both
             */
            target?: string | null;
            /**
             * even if one fails
             * @description The target must still be met if any one hub or router fails. In Zigbee, that holds only for routers.
             * @default false
             */
            redundant: boolean;
            /**
             * share of each room
             * @description How much of each room must be covered. By default 0.95, as in the report.
             */
            share?: number | null;
            /**
             * keep those there
             * @description Keep the devices that are there, instead of replacing them.
             * @default false
             */
            keep: boolean;
            /**
             * type of radio
             * @description The radios' type: wifi, wifi_5ghz, thread, zigbee, 802.15.4, ble, lorawan or a plug-in's. A target or routers take the scenario's own. The default is wifi.
             */
            radio?: string | null;
            /**
             * range
             * @description How far the new sensors see, in metres.
             * @default 4
             */
            range_m: number;
            /**
             * seed
             * @description The first seed. By default the scenario's.
             */
            seed?: number | null;
            /**
             * seeds
             * @description How many runs to learn from. As many more judge the result.
             * @default 5
             */
            seeds: number;
        };
        /**
         * PlanMark
         * @description Something that has a place on the plan, in metres.
         */
        PlanMark: {
            /** Section */
            section: string;
            /** Name */
            name: string;
            /** Kind */
            kind: string | null;
            /** Floor */
            floor: number;
            /** At */
            at: [
                number,
                number
            ] | null;
            /** Corners */
            corners?: [
                number,
                number
            ][];
            /** Body */
            body?: [
                number,
                number,
                number,
                number
            ][];
            /** Field */
            field?: [
                number,
                number,
                number,
                number
            ][];
            /** Glyph */
            glyph?: string;
            /** Hub */
            hub?: boolean;
            /** Carrier */
            carrier?: string;
            /** Group */
            group?: string;
        };
        /**
         * PlanShapes
         * @description A plan in metres. `crowds` has the floor, x and y of some people where the crowds start.
         */
        PlanShapes: {
            /** Bounds */
            bounds: [
                number,
                number,
                number,
                number
            ];
            /** Floors */
            floors: number[];
            /** Ground */
            ground: {
                [key: string]: [
                    number,
                    number,
                    number,
                    number
                ][];
            };
            /** Walls */
            walls: components["schemas"]["PlanWall"][];
            /** Marks */
            marks: components["schemas"]["PlanMark"][];
            /** Crowds */
            crowds: [
                number,
                number,
                number
            ][];
        };
        /**
         * PlanWall
         * @description A straight piece of wall, or a door or window in one.
         */
        PlanWall: {
            /** Floor */
            floor: number;
            /** Start */
            start: [
                number,
                number
            ];
            /** End */
            end: [
                number,
                number
            ];
            /** Material */
            material: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "wall" | "door" | "window";
            /** Name */
            name: string | null;
        };
        /**
         * QueryRequest
         * @description A request to run a query.
         */
        QueryRequest: {
            /**
             * Sql
             * @description DuckDB SQL. It can read this run's tables and nothing else.
             */
            sql: string;
            /**
             * Values
             * @description For $1, $2 and so on.
             * @default []
             */
            values: (string | number | null)[];
            /**
             * Format
             * @default json
             * @enum {string}
             */
            format: "json" | "csv";
        };
        /**
         * QueryResponse
         * @description The first rows of a query's result, as text.
         */
        QueryResponse: {
            /** Columns */
            columns: string[];
            /** Numeric */
            numeric: boolean[];
            /** Rows */
            rows: (string | null)[][];
            /**
             * More
             * @description Whether rows were left out. The CSV has them all.
             */
            more: boolean;
        };
        /**
         * RandomScenario
         * @description A request for a generated home, as `dwellsim new` can write one.
         */
        RandomScenario: {
            /**
             * residents
             * @description How many people live in a home.
             */
            residents?: number | null;
            /**
             * household
             * @description Who lives there: single, couple, family, single_parent, flatmates; or personas, as in parent,child,dog.
             */
            household?: string | null;
            /**
             * size
             * @description Bedsit, flat, bungalow, house; or m², as in 60 or 40-90.
             */
            size?: string | null;
            /**
             * kit
             * @description The sensors: grid, areas, sparse, contacts, zigbee.
             * @example grid
             * @example areas
             * @example sparse
             * @example contacts
             * @example zigbee
             */
            kit?: string | null;
            /**
             * anomalies
             * @description Falls, night wandering, skipped meals and stoves left on, in a home each week.
             * @default 0
             */
            anomalies: number;
            /**
             * seed
             * @description The same seed and choices give the same home. By default a new one.
             */
            seed?: number | null;
        };
        /**
         * RemovePerson
         * @description A resident or a crowd's member is gone for good, and gives up what they were using.
         */
        RemovePerson: {
            /**
             * Do
             * @default remove_person
             * @constant
             */
            do: "remove_person";
            /** Name */
            name: string;
        };
        /**
         * RunControl
         * @description A request to play, pause, step or stop a live run, or to change its speed.
         */
        RunControl: {
            /**
             * Do
             * @description A step ends in a pause. A stop ends the run as a complete one.
             */
            do?: ("play" | "pause" | "step" | "stop") | null;
            /**
             * Length
             * @description The length of a step.
             * @default 1s
             */
            length: string;
            /**
             * Speed
             * @description If given, the speed from now on. Null is as fast as possible.
             */
            speed?: number | null;
        };
        /**
         * RunDifferences
         * @description How two runs differ, in their scenarios and in their results.
         */
        RunDifferences: {
            /** Metrics */
            metrics: components["schemas"]["Figure"][];
            /** Totals */
            totals: components["schemas"]["Figure"][];
            /** Incidents */
            incidents: components["schemas"]["IncidentCounts"][];
            /** @description Null if one is a real log. */
            changes: components["schemas"]["ScenarioChanges"] | null;
        };
        /**
         * RunFrame
         * @description The state of everything at one moment of a run. Times are seconds from its start.
         */
        RunFrame: {
            /** At */
            at: number;
            live?: components["schemas"]["FramePace"];
            people?: components["schemas"]["FramePeople"];
            readings?: components["schemas"]["FrameReadings"];
            signals?: components["schemas"]["FrameSignals"];
            links?: components["schemas"]["FrameLinks"];
            routes?: components["schemas"]["FrameRoutes"];
            packets?: components["schemas"]["FramePackets"];
            portable?: components["schemas"]["FramePortables"];
            things?: components["schemas"]["FrameThings"];
            incidents: components["schemas"]["FrameIncidents"];
        };
        /**
         * RunPosition
         * @description The moment at which a live run carried out a request.
         */
        RunPosition: {
            /**
             * At
             * @description When it took effect, in seconds of the run.
             */
            at: number;
        };
        /**
         * RunStage
         * @description What a run's frames are drawn on.
         */
        RunStage: {
            sketch: components["schemas"]["ScenarioSketch"] | null;
            /** Sensors */
            sensors: {
                [key: string]: components["schemas"]["StageSensor"];
            };
            /** Duration S */
            duration_s: number | null;
            /** Landmarks */
            landmarks: [
                number,
                string
            ][];
        };
        /**
         * RunStatus
         * @description A run's state, and a summary of what it holds so far.
         */
        RunStatus: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /**
             * Status
             * @enum {string}
             */
            status: "live" | "complete" | "failed" | "incomplete";
            /**
             * Cause
             * @description Why it failed, or what it did not meet.
             */
            cause: string | null;
            /**
             * Changed
             * @description In seconds of the epoch.
             */
            changed: number;
            /** Seed */
            seed: number | null;
            /**
             * Parameters
             * @default {}
             */
            parameters: {
                [key: string]: unknown;
            };
            /** Start */
            start: string | null;
            /**
             * Timezone
             * @default UTC
             */
            timezone: string;
            /**
             * Simulated S
             * @description How far its rows on disk go.
             * @default 0
             */
            simulated_s: number;
            /**
             * Rows
             * @default {}
             */
            rows: {
                [key: string]: number;
            };
            /**
             * Figures
             * @default {}
             */
            figures: {
                [key: string]: number;
            };
            /**
             * Edits
             * @description Those made while it ran.
             * @default []
             */
            edits: components["schemas"]["AppliedEdit"][];
            /**
             * Notes
             * @description What was assumed, left out or not reached.
             * @default []
             */
            notes: string[];
            /**
             * Compiling
             * @description What a live run is compiling just now, if anything.
             * @default
             */
            compiling: string;
            /**
             * Waits For
             * @description What a live run needs before its first step, if anything.
             * @default
             */
            waits_for: string;
            /**
             * Lacks Going On
             * @description Whether it lacks the activities and incidents that had not ended.
             * @default false
             */
            lacks_going_on: boolean;
        };
        /**
         * SavedVersion
         * @description One version of a file in a scenario's history.
         */
        SavedVersion: {
            /**
             * Number
             * @description It counts the versions of all the scenario's files.
             */
            number: number;
            /** File */
            file: string;
            /**
             * Time
             * @description When it was saved or first read, in seconds of the epoch.
             */
            time: number;
            /**
             * Source
             * @description Saved through this API, or found on disk.
             * @enum {string}
             */
            source: "studio" | "disk";
            /**
             * Line
             * @description The first line that differs from the version before.
             */
            line: number | null;
            /**
             * Excerpt
             * @description The start of that line.
             */
            excerpt: string;
        };
        /**
         * ScenarioChange
         * @description One place where two scenarios differ.
         */
        ScenarioChange: {
            /**
             * Place
             * @description A dotted path, and in a script or data file its line.
             */
            place: string;
            /**
             * Values
             * @description Null in the one that lacks it.
             */
            values: [
                string | null,
                string | null
            ];
            /**
             * Parameter
             * @description The one parameter that has these two values.
             */
            parameter: string | null;
        };
        /**
         * ScenarioChanges
         * @description The first differences between two scenarios, and how many more there are.
         */
        ScenarioChanges: {
            /** Shown */
            shown: components["schemas"]["ScenarioChange"][];
            /** Left Out */
            left_out: number;
        };
        /**
         * ScenarioSketch
         * @description A scenario as the studio draws it. A part that it lacks is null.
         */
        ScenarioSketch: {
            plan: components["schemas"]["PlanShapes"] | null;
            coverage: components["schemas"]["CoverageGrid"] | null;
            map: components["schemas"]["FleetMapShapes"] | null;
            diagram: components["schemas"]["NodeDiagram"] | null;
        };
        /**
         * StageSensor
         * @description A sensor as in run.json, which may say more. With `pulses`, a reading lasts an instant.
         */
        StageSensor: {
            /** Type */
            type: string;
            /** Room */
            room: string | null;
            /** States */
            states: string[];
            /** Properties */
            properties: {
                [key: string]: string;
            };
            /** Initial */
            initial: {
                [key: string]: unknown;
            };
            /** Pulses */
            pulses: boolean;
        };
        /**
         * StartRequest
         * @description A request to start a run of a scenario, or to repeat an earlier run.
         */
        StartRequest: {
            /**
             * parameters
             * @description Set a parameter, or any value by its dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * seed
             * @description The seed of all random draws, in place of the scenario's.
             */
            seed?: number | null;
            /**
             * duration
             * @description How long it runs, such as 90min or 30d.
             */
            duration?: string | null;
            /**
             * speed
             * @description Pace the run: 1 is real time, 60 a minute a second.
             */
            speed?: number | null;
            /**
             * Paused
             * @description Whether it waits at its start.
             * @default false
             */
            paused: boolean;
            /**
             * MQTT broker
             * @description A broker, as mqtt://, mqtts://, ws:// or wss://[USER@]HOST[:PORT]; or embedded[:PORT].
             */
            mqtt?: string | null;
            /**
             * max rate
             * @description The most messages a second; 0 is no limit. By default 200 on an outside broker, unless you give the run a speed.
             */
            max_rate?: number | null;
            /**
             * lock-step
             * @description Hold the clock until the programs on the broker have answered.
             * @default false
             */
            lockstep: boolean;
            /**
             * programs
             * @description How many programs a run in lock-step waits for.
             */
            programs?: number | null;
            /**
             * seconds for an answer
             * @description The seconds that a program may take to answer a step.
             * @default 30
             */
            lockstep_timeout_s: number;
            /**
             * as Zigbee2MQTT
             * @description Whether it uses Zigbee2MQTT's topics and payloads on the broker. By default, as the scenario says.
             */
            zigbee2mqtt?: boolean | null;
            /**
             * outside simulator
             * @description For each outside simulator, tcp://HOST:PORT and then the spares' addresses.
             * @default {}
             */
            cosim: {
                [key: string]: string[];
            };
            /**
             * Scenario
             * @description A scenario's id, such as example:apartment.
             */
            scenario?: string | null;
            /**
             * Repeat
             * @description In its place: a run's id, edits and all.
             */
            repeat?: string | null;
            /**
             * Wait
             * @description Answer only when the run has ended.
             * @default false
             */
            wait: boolean;
        };
        /**
         * StudyStatus
         * @description The state of a batch, a corpus, a forecast, a placement or a load test.
         */
        StudyStatus: {
            /** Id */
            id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "live" | "complete" | "failed" | "cancelled";
            /** Cause */
            cause: string | null;
            /**
             * Answer
             * @description What it found, once it is complete.
             */
            answer: string | null;
            /**
             * Changed
             * @description In seconds of the epoch.
             */
            changed: number;
            /**
             * Asked
             * @description Null if the command line made it.
             */
            asked: (components["schemas"]["BatchRequest"] | components["schemas"]["CopiesRequest"] | components["schemas"]["CorpusRequest"] | components["schemas"]["ForecastRequest"] | components["schemas"]["PlaceRequest"]) | null;
            /**
             * Share
             * @description How much is done, if it is live and has an end.
             */
            share: number | null;
            /**
             * Doing
             * @default
             */
            doing: string;
            /**
             * Cancellable
             * @description Whether this server is working on it.
             * @default false
             */
            cancellable: boolean;
            /**
             * Resumable
             * @default false
             */
            resumable: boolean;
            /**
             * Proposes
             * @description Whether it wrote a scenario, whose id is study:ID.
             */
            proposes: boolean;
        };
        /**
         * TableBlock
         * @description A table, whose cells are already formatted as text.
         */
        TableBlock: {
            /**
             * Title
             * @default
             */
            title: string;
            /**
             * About
             * @default
             */
            about: string;
            /** Columns */
            columns: string[];
            /** Rows */
            rows: string[][];
        };
        /**
         * Tally
         * @description A run's incidents of one kind.
         */
        Tally: {
            /** Count */
            count: number;
            /**
             * First S
             * @description When the first began, in seconds of the run.
             */
            first_s: number;
            /**
             * Total S
             * @description How long they lasted together.
             */
            total_s: number;
            /**
             * Subjects
             * @description The first few.
             */
            subjects: string[];
            /** Subject Count */
            subject_count: number;
        };
        /**
         * UnsavedScenario
         * @description A request to check a scenario, perhaps with text that is not saved yet.
         */
        UnsavedScenario: {
            /**
             * Text
             * @description To be checked in place of the saved file.
             */
            text?: string | null;
            /**
             * Settings
             * @description Values by parameter or dotted path.
             * @default {}
             */
            settings: {
                [key: string]: unknown;
            };
            /**
             * Covering
             * @description The radios whose coverage is wanted.
             * @default []
             */
            covering: string[];
            /**
             * Unused Scripts
             * @description Also check the scripts that nobody runs.
             * @default false
             */
            unused_scripts: boolean;
        };
        /**
         * Verdict
         * @description The summary that a study opens with: its answer, how far to trust it, and what to do next.
         */
        Verdict: {
            /** Answer */
            answer: string;
            /** Trust */
            trust: string;
            step: components["schemas"]["NextStep"];
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
