"""Unpacks a firmware image and examines its files. Runs inside the firmware-lab guest."""
