"""The little of CUDA's driver that the tests need, and an array on the GPU made with it."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p

try:
    LIBRARY = ctypes.CDLL("libcuda.so.1")
except OSError:
    LIBRARY = None
IS_DOUBLE = hasattr(LIBRARY, "ngDoubleCount")

CUDA = 2
DEFAULT_STREAM = 1


def call(function, *arguments):
    """Calls the driver in the first GPU's primary context. Integers are passed as 64 bits."""
    context = c_void_p()
    assert LIBRARY.cuInit(0) == 0
    assert LIBRARY.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
    assert LIBRARY.cuCtxPushCurrent_v2(context) == 0
    words = [c_size_t(each) if isinstance(each, int) else each for each in arguments]
    status = getattr(LIBRARY, function)(*words)
    assert LIBRARY.cuCtxPopCurrent_v2(byref(context)) == 0
    assert status == 0, f"{function} gave {status}"


def create(function, *arguments):
    handle = c_void_p()
    call(function, byref(handle), *arguments)
    return handle.value


def create_stream():
    return create("cuStreamCreate", 1)


def count(name):
    """See ngDoubleCount."""
    LIBRARY.ngDoubleCount.restype = c_int64
    return LIBRARY.ngDoubleCount(name.encode())


def fail(function, times=1):
    LIBRARY.ngDoubleFail(function.encode(), c_int64(times))


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("rank", c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
        ("owner", c_void_p),
        ("release", c_void_p),
    )


_NAME = b"dltensor"
_make_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_open_capsule = ctypes.PYFUNCTYPE(POINTER(ManagedTensor), ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def get_address(capsule):
    return _open_capsule(capsule, _NAME).contents.data


class Array:
    """A copy of a NumPy array on the GPU, `offset` bytes into its memory, which is never freed."""

    def __init__(self, values, offset=0):
        self.tensor = ManagedTensor(
            data=create("cuMemAlloc_v2", values.nbytes + offset + 1),
            device=(CUDA, 0),
            rank=values.ndim,
            dtype=({"i": 0, "u": 1, "f": 2, "b": 6}[values.dtype.kind], 8 * values.itemsize, 1, 0),
            shape=(c_int64 * values.ndim)(*values.shape),
            offset=offset,
        )
        self.write(values)

    def write(self, values, stream=DEFAULT_STREAM):
        target = self.tensor.data + self.tensor.offset
        if values.size:
            call("cuMemcpyHtoDAsync_v2", target, values.ctypes.data, values.nbytes, stream)
        call("cuStreamSynchronize", stream)

    def __dlpack_device__(self):
        return tuple(self.tensor.device)

    def __dlpack__(self, stream=None):
        return _make_capsule(ctypes.addressof(self.tensor), _NAME, None)
