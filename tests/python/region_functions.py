"""The functions on regions, each giving a tuple of results for an image of the values 0 to 4 and its `axes`."""

import tamis

FUNCTIONS = {
    "label": lambda a, **o: tamis.label(a, range=(2, 3), **o),
    "relabel": lambda a, **o: tamis.relabel(a * 9, **o),
    "remove_small": lambda a, **o: (tamis.remove_small(a, 3, by_value=True, **o),),
    "clear_border": lambda a, **o: (tamis.clear_border(a, range=3, **o),),
    "fill_holes": lambda a, **o: (tamis.fill_holes(a, **o),),
    "flood": lambda a, **o: (tamis.flood(a, (1, 2, 3)[: len(o["axes"])], tolerance=1, **o),),
    "flood_fill": lambda a, **o: (tamis.flood_fill(a, (1, 2, 3)[: len(o["axes"])], 9, range=(0, 3), **o),),
    "reconstruct": lambda a, **o: (tamis.reconstruct(a // 2, a, **o),),
    "local_maxima": lambda a, **o: (tamis.local_maxima(a, mask=a < 4, **o),),
    "watershed": lambda a, **o: (tamis.watershed(a, a == 0, mask=a < 4, **o),),
    "histogram": lambda a, **o: tamis.histogram(a, 4, **o),
    "histogram in a range": lambda a, **o: tamis.histogram(a, 4, (1, 3), **o),
    "otsu": lambda a, **o: (tamis.otsu(a, **o),),
    "threshold": lambda a, **o: (tamis.threshold(a, **o), tamis.threshold(a, tamis.otsu(a, **o), below=True, **o)),
}
