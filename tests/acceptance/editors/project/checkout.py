import statistics

from text import repeat

repeat("ha", 7)
statistics.quantiles([1, 2, 3], n=0)
