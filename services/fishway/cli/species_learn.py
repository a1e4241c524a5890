"""`fishway species learn`: where its lessons come from, and what it prints."""

from pathlib import Path

from fishway.cli import terminal
from fishway.core.errors import UsageError
from fishway.trainer.species_folder import Example, LabelledFolder
from fishway.trainer.species_job import Learned


def reviewed_passages(config: Path | None, data: Path | None, site: str | None) -> LabelledFolder:
    from fishway.cli.report import existing_ledger
    from fishway.results.ledger.pictured import reviewed

    with existing_ledger(config, data) as ledger:
        fish = list(reviewed(ledger, site))
    if len({each.label for each in fish}) < 2:
        raise UsageError(
            "Fewer than two species have been named. Name some fish with `fishway review`, or give a folder."
        )
    examples = [Example(picture, label, key) for key, pictures, label in fish if label for picture in pictures]
    return LabelledFolder(examples=examples, files=[each.picture for each in examples], failures=[], notes=[])


def show_learned(learned: Learned) -> None:
    checked, fish = learned.validation, sum(learned.fish_taught.values())
    lines = [f"Learned {len(learned.fish_taught)} species from {fish} fish in {learned.pictures_taught} pictures."]
    if checked.accuracy is not None:
        lines += [
            f"Accuracy: {checked.accuracy:.1%} of {checked.fish} fish, and {checked.picture_accuracy:.1%} of their "
            "pictures taken one by one.",
            "Each fish was named by a model that saw no picture of it. `unknown` counts as wrong.",
            "In the confusion matrix, a row is what the fish were, and a column what they were named.",
        ]
    terminal.say("\n".join(lines), stderr=False)
    if checked.confusion:
        # Columns are numbered, since a dozen names side by side would fit no terminal.
        numbers = {name: str(number) for number, name in enumerate(learned.fish_taught, 1)}
        rows = [(numbers[name], name, *counts.values()) for name, counts in checked.confusion.items()]
        columns = [numbers.get(name, name) for name in next(iter(checked.confusion.values()))]
        terminal.show(terminal.table(["", "Species"], rows, columns))
