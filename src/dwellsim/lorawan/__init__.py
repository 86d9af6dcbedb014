"""LoRaWAN class A in the band EU868, for buildings and fleets. It knows nothing of places."""
