"""What Python callers use. The command line and notebooks go through here too."""
