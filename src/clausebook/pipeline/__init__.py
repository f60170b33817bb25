"""The steps of a run, a module each: discover, read, plan, recall, extract, commit. None imports Prefect."""
