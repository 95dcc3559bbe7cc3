"""The functions on regions that work across a Dask array's chunks. Only this package imports Dask, and it is imported
only once a Dask array has been seen.
"""
