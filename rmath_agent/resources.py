"""Where bundled files and downloads live. Every layer may import this module."""

import os
from pathlib import Path


def bundled(*parts: str) -> Path:
    """A path under prompts/ or data/, in an installed wheel or in the checkout."""
    package = Path(__file__).parent
    inside = package / "_bundled"
    return (inside if inside.is_dir() else package.parent).joinpath(*parts)


def cache_dir() -> Path:
    """The folder for models, replies and data sets: RMATH_CACHE_DIR, or the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("RMATH_CACHE_DIR") or user_cache_path("rmath-agent"))
