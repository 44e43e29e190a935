"""`python -m evaldsl`."""

from evaldsl.cli.main import start

if __name__ == "__main__":
    start()
