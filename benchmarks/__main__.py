"""All speed benchmarks. Usage: python -m benchmarks [FOLDER with Linac's sample files]"""

import sys
from pathlib import Path

from benchmarks import batch, crowd, fleet, forecast, kernel, mqtt, radio, studio, whole_runs

whole_runs.main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
print()
kernel.main()
print()
mqtt.main()
print()
fleet.main()
print()
crowd.main()
print()
radio.main()
print()
studio.main()
print()
batch.main()
print()
forecast.cost()
