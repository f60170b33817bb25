"""From a document and a task to findings. Nothing here knows of Prefect or the store."""
