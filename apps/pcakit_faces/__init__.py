"""Eigenfaces: rebuild, restore and recognise faces."""

from typing import TYPE_CHECKING

from pcakit.lazy import exports

if TYPE_CHECKING:
    from pcakit_faces.estimators import Eigenfaces, FaceRecognizer

__all__ = ["Eigenfaces", "FaceRecognizer"]
__getattr__ = exports(__name__, Eigenfaces="estimators", FaceRecognizer="estimators")
