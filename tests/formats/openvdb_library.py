"""Reading files with OpenVDB's own library, in whichever Python has it. That runs this file as a script."""

import functools
import json
import os
import subprocess
import sys

_IMPORT = "try: import openvdb\nexcept ImportError: import pyopenvdb as openvdb"


@functools.cache
def _python():
    for python in filter(None, (os.environ.get("DGSIM_OPENVDB"), sys.executable, "/usr/bin/python3")):
        if (
            os.path.exists(python)
            and not subprocess.run([python, "-c", _IMPORT], capture_output=True).returncode
        ):
            return python
    return None


def opened(path):
    """The file's metadata, and its grids by name. Skips the test if there is no library."""
    import pytest

    if not _python():
        pytest.skip("install Debian's python3-openvdb, or set DGSIM_OPENVDB to a Python that has OpenVDB")
    done = subprocess.run([_python(), "-I", __file__, path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def _described(grid):
    voxels = list(grid.citerOnValues())
    return {
        "type": grid.valueTypeName,
        "class": grid.gridClass,
        "background": grid.background,
        "metadata": grid.metadata,
        "bounds": grid.evalActiveVoxelBoundingBox(),
        "count": grid.activeVoxelCount(),
        "leaves": grid.leafCount(),
        "cell": grid.transform.voxelSize(),
        "indices": [voxel.min for voxel in voxels],
        "places": [grid.transform.indexToWorld(voxel.min) for voxel in voxels],
        "returned": [grid.transform.worldToIndex(grid.transform.indexToWorld(it.min)) for it in voxels[:3]],
        "values": [voxel.value for voxel in voxels],
        "is_clear_elsewhere": all(voxel.value == grid.background for voxel in grid.citerOffValues()),
    }


if __name__ == "__main__":
    library = {}
    exec(_IMPORT, library)
    vdb, file = library["openvdb"], sys.argv[1]
    # One at a time, so that each is found by its offsets.
    grids = {grid.name: _described(vdb.read(file, grid.name)) for grid in vdb.readAll(file)[0]}
    print(json.dumps([vdb.readMetadata(file), grids]))
