"""What one use of the app offers: the stepper has everything, a lab or a practice less."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from backprop_tui.screen.actions import ACTIONS, Action
from backprop_tui.screen.tabs import TABS, TabEntry
from backprop_tui.stepper.rights import ALL_RIGHTS, Right


class Mode(Struct, frozen=True):
    # Shown in the top line.
    label: str = ""
    rights: Right = ALL_RIGHTS
    tabs: Sequence[TabEntry] = TABS
    # Further groups of actions. Their keys come before the usual ones.
    extra: Mapping[str, Sequence[Action]] = field(default_factory=dict)

    def action_groups(self) -> dict[str, list[Action]]:
        tabs = [_opening(number, tab) for number, tab in enumerate(self.tabs, 1)]
        groups = {**self.extra, **ACTIONS, "Tabs": tabs}
        allowed = {
            name: [a for a in group if a.needs in self.rights] for name, group in groups.items()
        }
        return {name: group for name, group in allowed.items() if group}


def _opening(number: int, tab: TabEntry) -> Action:
    title = f"{tab.name}: {tab.about}"
    return Action(title, (str(number),), lambda app: app.desk.show_tab(tab.name), pauses=False)
