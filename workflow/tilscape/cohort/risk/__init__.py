"""Risk models: fitted on some patients, applied to any, and saved as JSON."""
