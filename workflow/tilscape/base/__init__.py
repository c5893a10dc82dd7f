"""What every layer may use: errors, array types, seeds, compilation and files."""
