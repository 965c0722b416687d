"""Tables that ship with our libraries."""

from importlib.metadata import distribution
from pathlib import Path


def package_file(package: str, name: str) -> bytes:
    """Read a package's data file, without the time and memory that importing the package takes."""
    return Path(str(distribution(package).locate_file(f"{package}/{name}"))).read_bytes()
