"""The service's messages, built from its descriptors so that any protobuf release will do."""

from importlib import resources
from typing import Any

import numpy as np
import numpy.typing as npt
from google.protobuf import descriptor_pb2, message_factory

Message = Any
Floats = npt.NDArray[np.float32]

SERVICE = "firth.v1.EmbeddingService"

_files = descriptor_pb2.FileDescriptorSet.FromString(
    resources.files("firth").joinpath("service.binpb").read_bytes()
).file
_classes = message_factory.GetMessages(list(_files))

METHODS = [method.name for file in _files for service in file.service for method in service.method]


def message_class(name: str) -> Any:
    return _classes[f"firth.v1.{name}"]


# A Vector on the wire is a tag, a length and raw floats. Going through those bytes is some fifty
# times faster than converting one value at a time.
def to_matrix(vectors: list[Message]) -> Floats:
    if not vectors:
        return np.empty((0, 0), np.float32)
    wire = np.frombuffer(b"".join([vector.SerializeToString() for vector in vectors]), np.uint8)
    return wire.reshape(len(vectors), -1)[:, -4 * len(vectors[0].values) :].copy().view("<f4")


def set_vector(vector: Message, values: npt.ArrayLike) -> None:
    array = np.asarray(values, "<f4")
    if array.ndim != 1:
        raise ValueError(f"a vector has one axis, not {array.ndim}")
    size = array.nbytes
    length = [size >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21)] + [size >> 28]
    vector.MergeFromString(bytes([0x0A, *length]) + array.tobytes())
