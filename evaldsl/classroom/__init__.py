"""Sets and grades assignments."""
