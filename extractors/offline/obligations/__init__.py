"""Works out whom a sentence binds, and by when."""
