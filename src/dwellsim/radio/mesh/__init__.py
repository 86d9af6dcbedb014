"""Meshes as they run: routes that change, frames that are passed on, and polls."""
