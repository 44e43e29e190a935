"""The files of Moodle and Canvas."""
