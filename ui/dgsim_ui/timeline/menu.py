"""The Time menu, with Maya's shortcuts."""

from __future__ import annotations

import math
from functools import partial

from dgsim import DgsimError, cmds
from dgsim_ui.timeline import keys
from dgsim_ui.window import Editor

_LOOP_SETTING = "timeline/loop"


def add_time_menu(editor: Editor) -> None:
    session, player, menu = editor.session, editor.player, editor.menu("Time")
    player.is_looping = bool(editor.settings.value(_LOOP_SETTING, True, bool))

    def set_looping(is_on: bool) -> None:
        player.is_looping = is_on
        editor.settings.setValue(_LOOP_SETTING, is_on)

    play = editor.add_action(
        "Time/Play", lambda: player.stop() if player.is_playing else player.play(), "Alt+V"
    )
    editor.add_action("Time/Go to Start", lambda: player.rewind(), "Alt+Shift+V")
    editor.add_action("Time/Go to End", lambda: player.go_to(session.graph.settings.max_time))
    editor.add_action("Time/Previous Frame", partial(_step, editor, -1), "Alt+,")
    editor.add_action("Time/Next Frame", partial(_step, editor, 1), "Alt+.")
    editor.add_action("Time/Previous Key", partial(_go_to_key, editor, "previous"), ",")
    editor.add_action("Time/Next Key", partial(_go_to_key, editor, "next"), ".")
    editor.add_action("Time/Loop", set_looping, checked=player.is_looping)
    menu.addSeparator()
    editor.add_action("Time/Set Key", partial(keys.set_key, session), "S")
    for attribute, letter in (("translate", "W"), ("rotate", "E"), ("scale", "R")):
        editor.add_action(
            f"Time/Key {attribute.title()}", partial(keys.set_key, session, attribute), f"Shift+{letter}"
        )
    editor.add_action("Time/Delete Key", partial(keys.delete_key, session))
    menu.addSeparator()
    simulate = editor.add_action(
        "Time/Simulate", lambda is_on: player.set_simulating(is_on), checked=player.is_simulating
    )
    editor.add_action("Time/Simulate Playback Range", partial(_simulate_range, editor))
    cancel = editor.add_action("Time/Cancel", lambda: player.cancel(), "Esc")

    def follow_player() -> None:
        play.setText("Stop" if player.is_playing else "Play")
        # While it is disabled, Esc is left to whatever has the focus.
        cancel.setEnabled(player.is_playing or bool(player.activity))

    player.playing_changed.connect(follow_player)
    player.activity_changed.connect(follow_player)
    player.simulating_changed.connect(simulate.setChecked)
    follow_player()


def _step(editor: Editor, direction: int) -> None:
    """To the next whole frame, wrapping round the playback range."""
    graph = editor.session.graph
    first, last = graph.settings.min_time, graph.settings.max_time
    frame: float = math.floor(graph.time) + 1 if direction > 0 else math.ceil(graph.time) - 1
    if not first <= frame <= last:
        frame = first if direction > 0 else last
    _stop_at(editor, frame)


def _go_to_key(editor: Editor, which: str) -> None:
    curves = keys.selected_curves(editor.session.graph)
    if not curves:
        raise DgsimError("The selection has no keys.")
    _stop_at(editor, cmds.findKeyframe(curves, which=which, timeSlider=True))


def _stop_at(editor: Editor, frame: float) -> None:
    if editor.player.is_playing:
        editor.player.stop()
    editor.player.go_to(frame)


def _simulate_range(editor: Editor) -> None:
    if not editor.player.is_simulating:
        raise DgsimError("Simulation is off; switch on Time > Simulate first.")
    last = editor.session.graph.settings.max_time

    def report(is_done: bool) -> None:
        if is_done:
            editor.session.tell(f"Simulated to frame {last:g}.")

    editor.player.simulate_to(last, report)
