"""The tables that cohort steps hand to each other."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tilscape.base.files import write_text
from tilscape.io.results import write_csv, write_parquet
from tilscape.pipeline import receipts
from tilscape.pipeline.jobs import CohortJob


class EarlierTables(Mapping[str, pd.DataFrame]):
    """The tables on the receipts of a job's earlier steps, each read when first used."""

    def __init__(self, job: CohortJob) -> None:
        files = receipts.files_on(job.receipts)
        self.paths = {file.stem: file for file in files if file.suffix == ".parquet"}
        self._read: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._read:
            self._read[name] = pq.ParquetFile(self.paths[name]).read().to_pandas()
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def _write(results: Path, name: str, rows: pd.DataFrame | pa.Table) -> list[Path]:
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)
    path = results / "tables" / f"{name}.parquet"
    write_parquet(table, path)
    if "roi" in table.column_names and name != "slide_qc":  # too long for a spreadsheet
        return [path]
    write_csv(table, path.with_suffix(".csv"))
    return [path, path.with_suffix(".csv")]


def publish(
    job: CohortJob,
    tables: Mapping[str, pd.DataFrame | pa.Table],
    texts: Mapping[str, str] | None = None,
) -> None:
    """Replace the step's earlier results by these tables, and text files by name."""
    results = job.config.results_dir
    with receipts.replacing(job.output) as written:
        for name, rows in tables.items():
            written += _write(results, name, rows)
        for name, text in (texts or {}).items():
            write_text(results / name, text)
            written.append(results / name)
