"""`make bench`: our speed and memory beside other libraries, as ratios from one run on equal threads."""
