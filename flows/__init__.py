"""The pipeline as a Prefect flow, its schedule, and the Prefect server and Dask cluster that it runs on."""
