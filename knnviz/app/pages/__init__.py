"""The pages, by their address. Each renders a template of the same name."""

from knnviz.app.pages import choose_k, data, distances, explore, lessons

PAGES = {
    "explore": explore.PAGE,
    "choose-k": choose_k.PAGE,
    "distances": distances.PAGE,
    "data": data.PAGE,
    "lessons": lessons.PAGE,
}
