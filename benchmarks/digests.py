"""A digest of every example's sorted rows, to show that a change to the code changed no result.

`python -m benchmarks.digests --record` writes digests.json. Without `--record`, it names each
table that differs from that file. Floats are rounded to 9 digits, since processors differ in the
last ones.
"""

import argparse
import hashlib
import json
import sys
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa

import dwellsim
from dwellsim.examples import examples

RECORD = Path(__file__).with_suffix(".json")


def digest(table):
    columns = [
        f"printf('%.9g', \"{field.name}\")"
        if pa.types.is_floating(field.type)
        else f'epoch_us("{field.name}")'
        if pa.types.is_timestamp(field.type)
        else f'"{field.name}"'
        for field in table.schema
    ]
    connection = duckdb.connect()
    connection.register("given", table)
    lines = f"SELECT to_json(row({', '.join(columns)}))::VARCHAR AS line FROM given"
    joined = connection.sql(f"SELECT string_agg(line, chr(10) ORDER BY line) FROM ({lines})")
    [(text,)] = joined.fetchall()
    return f"{table.num_rows} rows, {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def digests_of(example):
    with tempfile.TemporaryDirectory() as folder:
        run = dwellsim.run(example, out=Path(folder, "run"))
        filled = [name for name, count in run.summary["rows"].items() if count]
        return {name: digest(run.table(name)) for name in sorted(filled)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=list(examples()))
    parser.add_argument("--record", action="store_true")
    asked = parser.parse_args()
    recorded = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    differences = 0
    for example in asked.examples:
        found, before = digests_of(example), recorded.get(example, {})
        for table in sorted({*found, *before}):
            if found.get(table) != before.get(table):
                differences += 1
                print(f"{example}.{table}: {before.get(table)} -> {found.get(table)}", flush=True)
        recorded[example] = found
    if asked.record:
        RECORD.write_text(json.dumps(recorded, indent=2) + "\n")
        return 0
    print(f"{len(asked.examples)} examples, {differences} tables differ.")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
