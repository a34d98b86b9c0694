import threading
from functools import partial

from mcp_servers.evidence import SourceError
from sre_tui import home
from sre_tui.tui.home import Choice, HomeApp, Section
from sre_tui.tui.remote import screen_text


async def test_a_slow_or_failing_list_does_not_hold_up_the_choice():
    released = threading.Event()

    def denied():
        raise SourceError("denied", "[/alarms] was denied.", "Allow it.")

    app = HomeApp(
        [
            Section("Slow", lambda: released.wait(10) and [], "None."),
            Section("Alarms", denied, "None."),
            Section("Firing", partial(home._firing, None), "Nothing is firing."),
            Section("Scenarios", lambda: [Choice(1, "one", "First"), Choice(2, "two", "Second")], "None."),
        ]
    )
    expected = ("Second", "[/alarms] was denied. Allow it.", "Not checked.")
    async with app.run_test() as pilot:
        while not all(words in screen_text(app) for words in expected):
            await pilot.pause()
        assert "loading" in screen_text(app)
        await pilot.press("down", "enter")
    released.set()
    assert app.chosen == 2
