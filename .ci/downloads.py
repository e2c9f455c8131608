"""Downloads each data set from each of its addresses, into an empty cache. Fails unless each gives the known data."""

import sys
from dataclasses import replace
from tempfile import TemporaryDirectory

from skelnb.datasets import CATALOGUE, DatasetUnavailable, load_dataset
from skelnb.run.execute import environment

failures = 0
for name, entry in list(CATALOGUE.items()):
    for address in entry.downloads:
        CATALOGUE[name] = replace(entry, downloads=(address,))
        with TemporaryDirectory() as empty, environment(SKELNB_CACHE=empty, SKELNB_DATA=empty):
            try:
                print(f"ok      {address}: {load_dataset(name)}", flush=True)
            except DatasetUnavailable as error:
                print(f"FAILED  {address}: {error}", flush=True)
                failures += 1
sys.exit(failures > 0)
