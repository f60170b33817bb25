"""Works out a contract's deadlines from its facts."""
