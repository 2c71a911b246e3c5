"""Opening a link."""

from knnviz import links
from knnviz.app.sources import File
from knnviz.app.world import World
from knnviz.errors import InputError
from knnviz.scene import KEYS, Scene


def open_link(keys: dict[str, str], file: File | None, problems: list[str]) -> World:
    """The world of a link. Keys that make no sense are left out, and `problems` gains a sentence on each."""
    opening = Scene.opening(keys["data"])
    world = World.of(opening.with_keys({"read": keys.get("read", "")}) if file else opening, file)
    if "features" not in keys and len(links.TEXTS.read(keys.get("q") or "-")) == world.original.X.shape[1] > 2:
        keys = keys | {"features": "*"}
    if "features" not in keys and not set(links.split(keys.get("axes", ""))) <= set(world.features):
        keys = keys | {"features": "*"}
    try:
        world = world.changed(keys)
    except InputError:
        for key in (key for key in KEYS if key in keys):
            try:
                world = world.changed({key: keys[key]})
            except InputError as error:
                problems.append(str(error))
    if "k" in keys and not world.is_empty and world.scene.k > len(world.examples) and not world.scene.edits:
        problems.append(f"k is {world.scene.k:,}, but there are only {len(world.examples):,} rows.")
    return world
