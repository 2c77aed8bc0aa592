"""Small folders of real faces, cut from the example."""

from functools import cache

from PIL import Image

from pcakit.io.images import to_bytes
from pcakit_faces.example import read_orl


@cache
def orl():
    """(person, shot, height, width) as uint8."""
    return to_bytes(read_orl().images).reshape(40, 10, 112, 92)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_faces(folder, people=range(4), shots=range(3), name="p{person}/{shot}.png"):
    for person in people:
        for shot in shots:
            save(folder / name.format(person=person, shot=shot), orl()[person, shot, ::2, ::2])
    return folder
