"""Imports architects' models in the Industry Foundation Classes (IFC), through IfcOpenShell."""
