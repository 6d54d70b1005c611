"""From the bytes that a terminal sends to Textual's events."""

from codecs import getincrementaldecoder

from textual import events

# Textual has no public name for its parser.
from textual._xterm_parser import XTermParser
from textual.message import Message


class HeldKey(events.Key):
    """One amid several alike that came together. It counts, but the last one's paint will do."""


HeldKey.handler_name = events.Key.handler_name


class _CellParser(XTermParser):
    def parse_mouse_code(self, code: str) -> Message | None:
        # Pixels are never asked for, and some terminals say that they have 0×0 of them.
        self.mouse_pixels = False
        return super().parse_mouse_code(code)


class Keyboard:
    def __init__(self) -> None:
        self._decoder, self._parser = getincrementaldecoder("utf-8")("ignore"), _CellParser()

    def feed(self, data: bytes) -> list[Message]:
        """With no data, gives an escape key that nothing has followed in time."""
        text, found = self._decoder.decode(data), list[Message]()
        try:
            for event in self._parser.feed(text) if text else self._parser.tick():
                if isinstance(event, events.InputEvent | events.Paste | events.CursorPosition):
                    found.append(event)
        except (ValueError, OverflowError):
            # Line noise that looks like a key, with a number that is no character's.
            self._parser = _CellParser()
        keys = [event.key if isinstance(event, events.Key) else None for event in found]
        for place, event in enumerate(found[1:-1], 1):
            if isinstance(event, events.Key) and keys[place - 1] == event.key == keys[place + 1]:
                found[place] = HeldKey(event.key, event.character)
        return found
