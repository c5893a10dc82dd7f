"""The files in a slide's folder, and which rule owns them."""

from pathlib import Path

_SEGMENTED = ("overlay.jpg", "detections.parquet", "detections.geojson", "label_map.png")


def remove_outputs(folder: Path, rule: str) -> None:
    """Delete what a rule wrote for this slide, starting with the output that vouches for it."""
    if folder.is_dir():
        own = [
            file
            for file in folder.iterdir()
            if file.name.startswith(f"{rule}.") or (rule == "segment" and file.name in _SEGMENTED)
        ]
        for file in sorted(own, key=lambda file: file.suffix != ".arrow"):
            file.unlink(missing_ok=True)
