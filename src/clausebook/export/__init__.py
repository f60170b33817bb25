"""The results as people take them: a queue, a report and exports. All are made from the public tables."""
