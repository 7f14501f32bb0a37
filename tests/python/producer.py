"""A library of arrays that does what DLPack allows, and what it forbids."""

import ctypes as c


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("rank", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


Release = c.CFUNCTYPE(None, c.c_void_p)
ExportArray = c.CFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
CurrentStream = c.CFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))


class OldExport(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("release", Release)]


class Export(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("release", Release),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


class Table(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("older", c.c_void_p),
        ("allocate", c.c_void_p),
        ("export_array", ExportArray),
        ("import_array", c.c_void_p),
        ("borrow_array", c.c_void_p),
        ("current_stream", CurrentStream),
    ]


new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
NAMES = [b"dltensor", b"dltensor_versioned", b"dlpack_exchange_api"]


class Foreign:
    """Packed 32-bit floats at an address, unless `tensor` says otherwise."""

    def __init__(self, address, shape, device=(1, 0), major=1, flags=0, **tensor):
        self.device = device
        self.shape = (c.c_int64 * len(shape))(*shape)
        self.releases = 0
        self.streams = []
        self.release = Release(self.count_release)
        fields = {"code": 2, "bits": 32, "lanes": 1} | tensor
        self.tensor = Tensor(address, device, len(shape), shape=self.shape, **fields)
        self.export = Export((major, 0), None, self.release, flags, self.tensor)

    def count_release(self, _):
        self.releases += 1

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None, copy=None):
        assert copy is False
        assert max_version[0] == 1
        self.streams.append(stream)
        return new_capsule(c.addressof(self.export), NAMES[1], None)


class Old(Foreign):
    def __dlpack__(self, stream=None):
        self.export = OldExport(self.tensor, None, self.release)
        return new_capsule(c.addressof(self.export), NAMES[0], None)


@ExportArray
def export_array(array, out):
    out[0] = c.addressof(array.export)
    return 0


@CurrentStream
def current_stream(_type, _number, out):
    out[0] = WithTable.stream
    return 0


TABLE = Table((1, 3), export_array=export_array, current_stream=current_stream)
LATER_TABLE = Table((2, 0), older=c.addressof(TABLE))


class WithTable(Foreign):
    __dlpack_c_exchange_api__ = new_capsule(c.addressof(LATER_TABLE), NAMES[2], None)
    stream = None
