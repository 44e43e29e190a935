"""Makes the tables of both example assignments. They are simulated: no row describes a real plant.

python examples/assignment/make_tables.py
"""

from pathlib import Path
from random import Random

EXAMPLES = Path(__file__).parent.parent
ENGLISH = {
    "light": ("sun", "shade"),
    "soil": ("loam", "sand", "clay"),
    "water": ("daily", "weekly"),
    "pot": ("small", "large"),
    "thrives": ("yes", "no"),
}
SPANISH = {
    "luz": ("sol", "sombra"),
    "suelo": ("franco", "arena", "arcilla"),
    "riego": ("diario", "semanal"),
    "maceta": ("pequeña", "grande"),
    "prospera": ("sí", "no"),
}


def table(columns: dict[str, tuple[str, ...]], rows: int, seed: int) -> str:
    """A seedling thrives in the sun unless its soil is clay. One in 25 does the opposite."""
    random, lines = Random(seed).random, [",".join(columns)]
    for _ in range(rows):
        light = int(random() < 0.3)
        soil, water, pot = (int(random() * choices) for choices in (3, 2, 2))
        fails = (light == 1 or soil == 2) != (random() < 0.04)
        codes = (light, soil, water, pot, fails)
        lines.append(",".join(labels[code] for labels, code in zip(columns.values(), codes, strict=True)))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name, columns, seed in [
        ("assignment/seedlings.csv", ENGLISH, 1),
        ("assignment/seedlings-hidden.csv", ENGLISH, 2),
        ("assignment-es/plantones.csv", SPANISH, 3),
        ("assignment-es/plantones-ocultos.csv", SPANISH, 4),
    ]:
        (EXAMPLES / name).write_bytes(table(columns, 200, seed).encode())
