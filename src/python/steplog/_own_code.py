"""Tells the game's own code from that of Python and of installed packages."""

import functools
import os
import sys
from collections.abc import Iterator
from types import ModuleType

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_own_packages = {"__main__"}


def add_package(module_name: str) -> None:
    """Counts the package of this module as the game's own, even if it is installed."""
    package = module_name.partition(".")[0]
    if package != __package__ and package not in sys.stdlib_module_names:
        _own_packages.add(package)


@functools.cache
def _is_outside_libraries(file: str) -> bool:
    folders = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<")
    return not file.startswith(folders) and _PACKAGE_FOLDERS.isdisjoint(file.split(os.sep))


def is_own(module_name: str) -> bool:
    """Returns whether a module that has been imported is the game's own."""
    if module_name.partition(".")[0] in _own_packages:
        return True
    module = sys.modules.get(module_name)
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return isinstance(file, str) and file.endswith(".py") and _is_outside_libraries(file)


def constants() -> Iterator[object]:
    """Returns the values of the game's globals and class attributes, and what the containers among those hold."""
    for module in modules():
        values = list(vars(module).values())
        values += [
            held for cls in values if isinstance(cls, type) and is_own(cls.__module__) for held in vars(cls).values()
        ]
        for value in values:
            yield value
            yield from value.values() if type(value) is dict else value if type(value) in (list, tuple) else ()


def modules() -> Iterator[ModuleType]:
    return (module for name, module in list(sys.modules.items()) if is_own(name))
