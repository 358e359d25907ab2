"""How the library tells its caller things without printing."""


class Listener:
    """Collects notes and ignores progress. The command line shows both."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self.show(text)

    def show(self, text: str) -> None:
        """Called once for each distinct note."""

    def progress(self, task: str, done: int, total: int | None) -> None:
        """Called as a long task advances. `total` is None where it is unknown, as in a pipe."""
