import numpy as np

from dgsim.formats import read_point_cache


def test_run_goes_on_from_a_frame_of_an_earlier_cache(studio):
    studio.json("drape cape.obj --on box.obj --motion slide.pc2 -o old.pc2 --save-scene shot.dgs")
    studio.json("run shot.dgs --take old.pc2 --from 3 --set nucleus1.gravityDirectionY=1 -o new.pc2")
    old, new = (np.array(read_point_cache(name).samples) for name in ("old.pc2", "new.pc2"))
    assert new[:3].tobytes() == old[:3].tobytes()
    assert (new[5, :, 1] > old[5, :, 1] + 0.03).all()
    for flags, message in {
        "--take old.pc2 -o new.pc2": "--take and --from go together",
        "--take old.pc2 --from 30 -o new.pc2": "has frames 1 to 6",
        "--take old.pc2 --from 3 -o old.pc2": "also an input",
    }.items():
        result = studio.call(f"run shot.dgs {flags}")
        assert result.status == 1 and message in " ".join(result.err.split())
