"""`clausebook models check` and `clausebook models fetch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Typer

from clausebook.cli import options
from clausebook.cli.terminal import complain, counted, one_line, say

if TYPE_CHECKING:
    from clausebook.llm.model import Model
    from clausebook.pipeline.model_check import ModelCheck

app = Typer(help="Check a language model, or fetch the small local ones.", no_args_is_help=True)


@app.command()
def check(
    model: options.ModelOption = None,
    api_base: options.ApiBaseOption = None,
    schema: options.SchemaOption = None,
    context_window: options.WindowOption = None,
) -> None:
    """Try a language model with one small request, before a batch. None of your contracts is sent."""
    from clausebook.pipeline.model_check import check_model
    from clausebook.settings import load_settings

    settings = load_settings(model=model, api_base=api_base, schema=schema, context_window=context_window)
    checked = check_model(settings)
    lines = [
        _answer(checked),
        _schema(checked),
        _window(checked.model),
        _price(checked.model),
        *checked.notes,
    ]
    if retired := checked.model.listing.get("deprecation_date"):
        lines.append(f"Its retirement date is {retired}, by litellm's list.")
    for line in lines:
        say(one_line(line))
    if checked.problems or (settings.max_cost is not None and checked.model.price(1, 1) is None):
        raise Exit(1)


@app.command()
def fetch(folder: Annotated[Path, Argument(metavar="FOLDER", help="It is made if need be.")]) -> None:
    """Download every local model into a folder, to take to a closed network."""
    from clausebook.models.fetch import fetch_all

    folder = folder.expanduser().resolve()
    fetch_all(folder, complain)
    say(one_line(f"Copy {folder} to the other machine. There, set CLAUSEBOOK_LOCAL_MODELS to the copy."))


def _answer(checked: "ModelCheck") -> str:
    if not checked.billed:
        return f"Answer: {checked.model.name} answered, but did not count its tokens."
    tokens = sum((each.prompt_tokens or 0) + (each.completion_tokens or 0) for each in checked.billed)
    cost = sum(each.cost or 0 for each in checked.billed)
    return (
        f"Answer: {checked.model.name} answered, in {tokens:,} tokens{f' for ${cost:.4f}' if cost else ''}."
    )


def _schema(checked: "ModelCheck") -> str:
    asked = f"asked for {checked.reply_format.value}"
    for name, problem in checked.problems.items():
        wrong = counted(len(checked.problems), "field")
        return f"Schema: the reply, {asked}, does not fit {checked.schema} in {wrong}. {name}: {problem}"
    return f"Schema: the reply, {asked}, fits {checked.schema}."


def _window(model: "Model") -> str:
    window = model.window()
    if not model.known_window:
        return f"Window: not known, so {window.total:,} tokens are assumed. Set it with --context-window."
    return f"Window: {window.total:,} tokens, {window.reply:,} of them for the reply."


def _price(model: "Model") -> str:
    rates = [rate * 1e6 for rate in (model.price(1, 0), model.price(0, 1)) if rate is not None]
    if not rates:
        return "Price: not known. To count costs or use --max-cost, set input_price and output_price."
    return f"Price: ${rates[0]:g} in and ${rates[1]:g} out, per million tokens."
