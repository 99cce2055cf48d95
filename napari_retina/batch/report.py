"""How a job over many photographs went."""

from dataclasses import dataclass, field


@dataclass
class Report:
    """The photographs of a job, by how they fared.

    Attributes
    ----------
    done : list of str
        The names of those that were handled.
    failed : dict
        The cause of each failure, by name.
    notes : list of str
        Whatever else the user should hear of.
    kept : int
        How many results were already there.
    """

    done: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    kept: int = 0

    def lines(self) -> list[str]:
        failures = [f"Failed: {name}: {cause}" for name, cause in sorted(self.failed.items())]
        return [f"Note: {note}" for note in self.notes] + failures
