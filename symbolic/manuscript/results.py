"""What checking a manuscript found."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

from finetti.symbolic.claims.derivation import Table
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Judged, Result, Verdict
from finetti.symbolic.shown import Shown


@dataclass(frozen=True, repr=False)
class CheckedLink(Judged, Shown):
    """A display, or one link of a chain. A skipped one has no `result`. `display` counts the displays from 0."""

    id: str
    file: str
    line: int
    display: int
    tag: str
    result: Result | None
    reason: str

    @property
    def verdict(self) -> Verdict:
        return Verdict.SKIPPED if self.result is None else self.result.verdict

    def __str__(self) -> str:
        name = " ".join(filter(None, (self.id, self.tag and f"({self.tag})")))
        return f"{self.file}:{self.line}: {name}: {f'skipped: {self.reason}' if self.result is None else self.result}"

    __repr__ = __str__


@dataclass(frozen=True, repr=False)
class CheckedManuscript:
    file: str
    links: tuple[CheckedLink, ...]

    def __bool__(self) -> bool:
        """Whether no claim is refuted. Skipped displays do not count."""
        return bool(self.derivation)

    def __getitem__(self, id: str) -> CheckedLink:
        return {link.id: link for link in self.links}[id]

    @property
    def summary(self) -> str:
        displays = {link.display for link in self.links}
        read = {link.display for link in self.links if link.result is not None}
        counts = Counter(link.verdict for link in self.links)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
        head = f"{len(displays)} display{'s' * (len(displays) != 1)}"
        return f"{head}, {len(read)} with a claim: {tally}." if displays else "There is no display to check."

    @property
    def derivation(self) -> CheckedDerivation:
        """For a report: the claims, and a table of what was skipped."""
        steps = [CheckedStep("", link.result) for link in self.links if link.result is not None]
        rows = tuple((link.id, self._place(link), link.reason) for link in self.links if link.result is None)
        skipped = [Table("These were not checked.", ("Id", "Line", "Reason"), rows, "Skipped")] * bool(rows)
        return CheckedDerivation(self.file, self.summary, (*steps, *skipped))

    def _place(self, link: CheckedLink) -> str:
        file = PurePath(link.file)
        return str(link.line) if file == PurePath(self.file) else f"{file.name}:{link.line}"

    def __str__(self) -> str:
        return "\n".join((*map(str, self.links), self.summary))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.derivation._repr_markdown_()
