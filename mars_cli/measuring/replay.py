"""The `mars decide` command that reaches a trial's conclusion from its log."""

import shlex
from pathlib import Path

from mars_cli.data.options import fold
from mars_cli.data.totals import looks_like_total
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.question import Question
from mars_cli.deciding.standing import Tolerance
from mars_cli.measuring.pull_table import ROUND
from mars_cli.measuring.trial import Trial
from mars_cli.output.text import printable


def replay_command(trial: Trial, log: Path) -> str:
    file = f"./{log}" if str(log).startswith("-") else str(log)
    words = ["mars", "decide", file, "--pair-by", ROUND, "--sequential"]
    words += _metric_flags(trial)
    words += _question_flags(trial.question)
    if len(set(map(fold, trial.arms))) < len(trial.arms):
        words += ["--arm-case", "keep"]
    if any(map(looks_like_total, trial.arms)):
        words += ["--totals", "keep"]
    if log.suffix.lower() not in ("", ".csv", ".txt", ".log"):
        words += ["--input-format", "csv"]
    return " ".join(map(_quoted, words))


def _metric_flags(trial: Trial) -> list[str]:
    """Spell out what a log does not say: that lower is better, and in what unit it is."""
    words = []
    if trial.question.metrics[0].column is None:  # no --metric was given
        [metric] = trial.metrics
        if metric.statistic != MEAN:
            words += ["--statistic", metric.statistic.name]
        if metric.minimize:
            words.append("--minimize")
        if metric.within:
            words += ["--within", _amount(metric.within)]
        return words
    for metric in trial.metrics:
        settings = [f"minimize={str(metric.minimize).lower()}"]
        if metric.statistic != MEAN:
            settings.append(f"statistic={metric.statistic.name}")
        if metric.within:
            settings.append(f"within={_amount(metric.within)}")
        words += ["--metric", f"{trial.figures[metric.name].column}:{','.join(settings)}"]
    return words


def _amount(within: Tolerance) -> str:
    return f"{100 * within.size:.15g}%" if within.relative else f"{within.size:.15g}"


def _question_flags(question: Question) -> list[str]:
    usual = Question()
    words = []
    if question.level != usual.level:
        words += ["--level", str(question.level)]
    if question.baseline is not None:
        words += ["--baseline", question.baseline]
    if question.expect_best is not None:
        words += ["--expect-best", question.expect_best]
    if question.strict:
        words.append("--strict")
    if question.seed != usual.seed:
        words += ["--seed", str(question.seed)]
    return words


def _quoted(word: str) -> str:
    """Quote a word for a POSIX shell. One that a note cannot show is left to printf to write."""
    if printable(word) == word:
        return shlex.quote(word)
    escaped = "".join(map(_for_printf, word))
    return f'"$(printf %b {shlex.quote(escaped)})"'


def _for_printf(character: str) -> str:
    if character != "\\" and printable(character) == character:
        return character
    return "".join(f"\\0{byte:03o}" for byte in character.encode(errors="surrogateescape"))
