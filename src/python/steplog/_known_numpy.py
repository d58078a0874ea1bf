"""The conversions for NumPy. The native module reads plain arrays and numbers by itself."""

import sys
from typing import Any

from ._conversion import Conversion, by_value
from ._errors import Error


def _bit_generator(saved: Any, existing: Any = None) -> Any:
    """Returns a bit generator of NumPy with the saved state. It is `existing` if that is of the right sort."""
    name = saved["bit_generator"]
    if name not in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"):
        raise Error(f"NumPy has no bit generator called {name!r}")
    # NumPy takes these for indexes, and does not check them.
    if not 0 <= saved["state"].get("pos", 0) <= 624 or not 0 <= saved.get("buffer_pos", 0) <= 4:
        raise Error(f"the position of a {name} is out of range")
    cls = getattr(sys.modules["numpy"].random, name)
    bits = existing if type(existing) is cls else cls(0)
    bits.state = saved
    return bits


def _load_generator(cls: Any, saved: Any, existing: Any) -> object:
    now = existing.bit_generator if type(existing) is cls else None
    bits = _bit_generator(saved, now)
    return existing if bits is now else cls(bits)


def _load_random_state(cls: Any, saved: Any, existing: Any) -> object:
    bits = _bit_generator(saved)
    generator = existing if type(existing) is cls else cls(bits)
    generator.set_state(saved)
    return generator


# It is for the arrays whose elements are no plain numbers, and for the subclasses of ndarray.
def _save_array(array: Any) -> object:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(array)
    if array.dtype.names:
        return {"shape": array.shape, "fields": {name: array[name] for name in array.dtype.names}}
    if array.dtype.char in "gG" and array.dtype.itemsize > 8:
        raise Error("an array of long doubles has bytes that mean nothing; convert it to float64")
    flat = numpy.ascontiguousarray(array).reshape(-1)
    contents = flat.tolist() if array.dtype.kind in "OUS" else flat.view(numpy.uint8)
    return {"shape": array.shape, "dtype": array.dtype.str, "flat": contents}


def _load_array(cls: Any, saved: Any, _existing: Any) -> object:
    numpy = sys.modules["numpy"]
    shape = saved["shape"]
    if "fields" in saved:
        fields = saved["fields"].items()
        if any(part.shape[: len(shape)] != shape for _, part in fields):
            raise Error("the fields of an array differ in their shapes")
        array = numpy.zeros(shape, [(name, part.dtype, part.shape[len(shape) :]) for name, part in fields])
        for name, part in fields:
            array[name] = part
    elif type(saved["flat"]) is list:
        array = numpy.fromiter(saved["flat"], numpy.dtype(saved["dtype"]), len(saved["flat"]))
    else:
        array = saved["flat"].view(numpy.dtype(saved["dtype"]))
    return array.reshape(shape).view(cls)


CONVERSIONS = {
    "numpy.ndarray": Conversion(_save_array, _load_array),
    "numpy.generic": by_value(lambda number: sys.modules["numpy"].asarray(number), lambda _cls, array: array[()]),
    "numpy.random.BitGenerator": Conversion(
        lambda bits: bits.state, lambda _cls, saved, existing: _bit_generator(saved, existing)
    ),
    "numpy.random.Generator": Conversion(lambda generator: generator.bit_generator.state, _load_generator),
    "numpy.random.RandomState": Conversion(lambda generator: generator.get_state(legacy=False), _load_random_state),
}
