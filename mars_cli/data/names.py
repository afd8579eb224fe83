"""Arms' names, as files spell them and as users ask for them."""

from collections.abc import Collection, Sequence

from mars_cli import limits
from mars_cli.data import labels
from mars_cli.data.cells import unescape
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.pulls import Pulls
from mars_cli.data.table import Labels
from mars_cli.errors import InputError, unknown


def find_arm(names: Collection[str], wanted: str, flag: str) -> str:
    """Return the arm of that name, in another letter case if need be."""
    matches = [name for name in names if fold(name) == fold(wanted)]
    for name in matches:
        if name in (wanted, tidy(wanted)):
            return name
    if len(matches) != 1:
        raise InputError(f"{flag}: {unknown('arm', wanted, names)}")
    return matches[0]


def name_arms(
    files: Sequence[Pulls], reading: Reading, known: Sequence[str], only_known: bool
) -> Labels:
    """Return the arm of every pull. Only names that stand beside a reward are checked."""
    names = _ArmNames(reading, known, only_known)
    for file in files:
        for row in labels.first_rows(file.arms, file.has_reward).tolist():
            try:
                names.admit(file.arms.texts[file.arms.codes[row]], bool(file.records.figures))
            except ValueError as error:
                raise file.records.error(file.places[row], str(error)) from None
    arms = labels.joined([file.arms for file in files])
    return labels.respelled(arms, map(names.spelling, arms.texts))


class _ArmNames:
    """Sees that no two names differ only in case by accident."""

    def __init__(self, reading: Reading, known: Sequence[str], only_known: bool) -> None:
        self._only_known = only_known and bool(known)
        self._case = reading.arm_case
        self._known = dict.fromkeys(known)
        self._first_spellings = {fold(name): name for name in known}
        self._admitted: set[str] = set()

    def spelling(self, cell: str) -> str:
        name = unescape(tidy(cell))
        return self._first_spellings.get(fold(name), name) if self._case == "merge" else name

    def admit(self, cell: str, is_exact: bool) -> None:
        """Raise a ValueError if the cell cannot name an arm. A program makes no slips."""
        name = self.spelling(cell)
        if not name:
            raise ValueError("there is a reward but no arm. Name the arm, or delete the row.")
        if "\n" in name and not is_exact:
            raise ValueError("the arm's name runs over several lines. Look for a stray quote (\").")
        first = self._first_spellings.setdefault(fold(name), name)
        if name != first and self._case is None and name not in self._known and not is_exact:
            raise ValueError(
                f"the arms '{first}' and '{name}' differ only in case or form. Give "
                "--arm-case merge if they are one arm, or --arm-case keep if they are two."
            )
        if self._only_known and name not in self._known:
            raise ValueError(unknown("arm", name, self._known, "Or add it to --arms."))
        self._admitted.add(name)
        if len(self._admitted) > limits.ARMS:
            raise ValueError(f"there are over {limits.ARMS:,} arms, the limit. Check --arm-column.")
