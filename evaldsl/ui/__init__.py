"""The web interface, a thin layer of NiceGUI pages over `evaldsl.api`."""
