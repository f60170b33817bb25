"""What people say of a value: recorded, laid over the engine's findings, and applied to similar contracts."""
