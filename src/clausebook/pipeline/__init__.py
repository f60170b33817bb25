"""Plans, budgets and commits a run, without Prefect."""
