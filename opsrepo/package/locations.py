"""Where opsrepo keeps things outside a repository."""

import os
from pathlib import Path

from opsrepo.bytecode import cache_folder
from opsrepo.package.installer import trees


def home_dir() -> Path:
    """Holds the emulated toolkit and installed packages."""
    return trees.home_dir(os.environ)


def toolkit_dir() -> Path:
    """What ASCEND_HOME_PATH names. Its path holds no version, so installed packages outlive an upgrade."""
    return home_dir() / trees.TOOLKIT_FOLDER


def cache_dir() -> Path:
    """Holds only what can be rebuilt."""
    return Path(cache_folder())


def explained(error: OSError) -> str:
    """Names the file and the cause, and the variable that moves the folder if it is one of ours."""
    if not error.filename:
        return f"{error.strerror or error}."
    path, folders = Path(os.path.abspath(str(error.filename))), {"CACHE": cache_dir(), "HOME": home_dir()}
    cause = "Not a directory" if isinstance(error, FileExistsError) and path.is_file() else error.strerror or error
    ours = [name for name, folder in folders.items() if path.is_relative_to(folder) or folder.is_relative_to(path)]
    advice = f" Fix that, or set OPSREPO_{ours[0]} to a folder you can write." if len(ours) == 1 else ""
    return f"{error.filename}: {cause}.{advice}"
