"""The complex-cell-network filter: a robust speed from a stream of histograms."""
