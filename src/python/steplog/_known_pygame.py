"""The conversions for pygame, and the parts of it that are no state."""

import sys
from collections.abc import Callable
from typing import Any

from ._conversion import Conversion, by_value, subclass_of


def _with_fields(save: Callable[[Any], dict[str, float]]) -> Conversion:
    """Returns the conversion for a class whose saved fields are attributes that can be set."""

    def load(cls: Any, saved: Any, existing: Any) -> object:
        base: Any = next(base for base in cls.__mro__ if base.__module__.startswith("pygame"))
        instance = existing if type(existing) is cls else base.__new__(cls)
        for name in save(instance):
            setattr(instance, name, saved[name])
        return instance

    return Conversion(save, load)


def _save_event(event: Any) -> object:
    return {"type": event.type, **{name: value for name, value in event.dict.items() if name != "window"}}


def _fill_group(group: Any, sprites: Any) -> None:
    group.empty()
    group.add(sprites)


def _save_layers(group: Any) -> object:
    return {"sprites": group.sprites(), "layers": [group.get_layer_of_sprite(sprite) for sprite in group.sprites()]}


def _fill_layers(group: Any, saved: Any) -> None:
    group.empty()
    for sprite, layer in zip(saved["sprites"], saved["layers"], strict=True):
        attributes = dict(vars(sprite))
        group.add(sprite, layer=layer)
        vars(sprite).update(attributes)


_RECTANGLE = _with_fields(lambda rect: {"x": rect.x, "y": rect.y, "w": rect.w, "h": rect.h})

CONVERSIONS = {
    "pygame.Rect": _RECTANGLE,
    "pygame.FRect": _RECTANGLE,
    "pygame.Color": _with_fields(lambda color: {"r": color.r, "g": color.g, "b": color.b, "a": color.a}),
    "pygame.Vector2": _with_fields(lambda vector: {"x": vector.x, "y": vector.y}),
    "pygame.Vector3": _with_fields(lambda vector: {"x": vector.x, "y": vector.y, "z": vector.z}),
    "pygame.event.EventType": by_value(
        _save_event, lambda _cls, saved: sys.modules["pygame"].event.Event(saved.pop("type"), saved)
    ),
    "pygame.key.ScancodeWrapper": subclass_of(tuple, lambda keys: tuple(tuple.__iter__(keys))),
    "pygame.sprite.AbstractGroup": Conversion(lambda group: group.sprites(), fill=_fill_group),
    "pygame.sprite.LayeredUpdates": Conversion(_save_layers, fill=_fill_layers),
}
# What is only drawn or heard.
LEFT_OUT_CLASSES = ("pygame.Surface", "pygame.font.FontType", "pygame.mixer.Sound", "pygame.time.Clock")
# What a conversion saves in another form, or what drawing changes.
LEFT_OUT_ATTRIBUTES = {
    "pygame.sprite.Sprite": ("_Sprite__g",),
    "pygame.sprite.AbstractGroup": ("spritedict", "lostsprites"),
    "pygame.sprite.OrderedUpdates": ("_spritelist",),
    "pygame.sprite.LayeredUpdates": ("_spritelist", "_spritelayers"),
    "pygame.sprite.GroupSingle": ("_GroupSingle__sprite",),
}
# The constructors that set those attributes on a blank object. They take no arguments.
PREPARED_BY = (
    "pygame.sprite.LayeredUpdates",
    "pygame.sprite.OrderedUpdates",
    "pygame.sprite.GroupSingle",
    "pygame.sprite.AbstractGroup",
    "pygame.sprite.Sprite",
)
