"""Cell tables: any container as a `Table`, any vendor's columns as a `Format`, and one reader."""
