"""What all packages build on: errors, limits, units, time, distributions, text files, plug-ins."""
