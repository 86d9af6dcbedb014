"""The functions of the commands that draw on several packages. The others live with their work."""
