"""Cells to tables and figures in memory, with no Snakemake. Use it through `tilscape` itself."""
