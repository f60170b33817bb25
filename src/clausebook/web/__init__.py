"""The review app, and the report that is its read-only form. The front end of both is in static/."""
