"""Radios and wires, packet by packet: Wi-Fi, IEEE 802.15.4 and BLE advertising."""
