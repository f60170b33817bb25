"""`clausebook ask`. Answers go to stdout, and all else to stderr."""

import io
import json
import logging
import sys
from contextlib import ExitStack, suppress
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from clausebook.cli import options
from clausebook.cli.mcp import AllowWrite, Folders
from clausebook.cli.terminal import complain, counted, one_line, say, say_json, say_table
from clausebook.errors import ClausebookError, RunStoppedError, UsageError
from clausebook.export.display import CONTROLS

if TYPE_CHECKING:
    from clausebook.assistant.conversation import Conversation, TurnResult
    from clausebook.assistant.history import History
    from clausebook.assistant.tools import Arguments

HELP = "/pin TEXT pins an instruction, /unpin N drops one, /state shows the state block, and /exit ends."
_YES, _NO = ("y", "yes", "是"), ("", "n", "no", "否")
_MOST_SOURCES = 8


class Terminal:
    def __init__(self) -> None:
        self._waiting: list[str] = []
        if self.typed:
            with suppress(ImportError):
                import readline  # noqa: F401  It gives `input` editing and history.
        elif isinstance(sys.stdin, io.TextIOWrapper):
            with suppress(OSError):
                sys.stdin.reconfigure(encoding="utf-8", errors="strict")

    @property
    def typed(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty())

    def note(self, text: str) -> None:
        complain(f"  {one_line(text)}")

    def confirm(self, tool: str, arguments: "Arguments") -> bool:
        complain(f"The assistant wants to call {tool} with {json.dumps(arguments, ensure_ascii=False)}")
        answer = None if self._waiting else self.line("Allow it? [y/N] ")
        if answer and answer.lower() not in (*_YES, *_NO) and not self.typed:
            self._waiting.append(answer)  # In a script, that was the next question.
        return (answer or "").lower() in _YES

    def line(self, prompt: str) -> str | None:
        """None at the end of the input."""
        if self._waiting:
            return self._waiting.pop()
        try:
            if not self.typed:
                return self._piped()
            if sys.stdout.isatty():
                return input(prompt).strip()
            print(prompt, end="", file=sys.stderr, flush=True)
            return input().strip()
        except (EOFError, OSError, RuntimeError):
            return None
        except UnicodeError:
            raise UsageError("The input is not UTF-8. Save it as that, and start again.") from None

    def _piped(self) -> str:
        line = input()
        if "\0" in line:
            raise UnicodeError
        return line.lstrip("\ufeff").strip()


class Dialogue:
    def __init__(
        self, conversation: "Conversation", history: "History | None", terminal: Terminal, as_json: bool
    ) -> None:
        self._conversation = conversation
        self._history = history
        self._terminal = terminal
        self._as_json = as_json

    def converse(self) -> bool:
        """Takes turns until the input ends, past any that fail. Returns whether all succeeded."""
        if self._terminal.typed:
            complain(HELP)
        succeeded = True
        while (line := self._terminal.line("> ")) not in (None, "/exit", "/quit"):
            try:
                if line:
                    self.take(line)
            except RunStoppedError:
                raise
            except ClausebookError as error:
                complain(str(error))
                succeeded = False
        return succeeded

    def take(self, line: str) -> None:
        conversation = self._conversation
        line = line.replace("\0", " ").encode(errors="replace").decode()
        before, command = conversation.state.instructions, line.split()[0]
        if command.startswith("/") and command[1:].isalpha() and command.isascii():
            self._obey(command, line.removeprefix(command).strip())
            answer = None
        else:
            answer = conversation.ask(line)
        if self._history:
            self._history.save(conversation.state, answer.turn if answer else None)
        for number, instruction in enumerate(conversation.state.instructions, 1):
            if instruction not in before:
                self._terminal.note(f"Pinned (/unpin {number} drops it): {instruction}")
        if answer:
            self._show(answer)

    def _obey(self, command: str, rest: str) -> None:
        from clausebook.assistant.state_block import RequestState

        state = self._conversation.state
        numbered = {str(number): each for number, each in enumerate(state.instructions, 1)}
        if command == "/pin" and rest:
            self._conversation.state = state.instructed([rest])
        elif command == "/unpin":
            if rest not in numbered:
                listed = "".join(f"\n  {number}. {each}" for number, each in numbered.items())
                raise UsageError(f"Give the number of a pinned instruction:{listed or ' there is none.'}")
            self._terminal.note(f"Unpinned: {numbered.pop(rest)}")
            self._conversation.state = replace(state, instructions=tuple(numbered.values()))
        elif command == "/state":
            shown = replace(state, instructions=tuple(f"{n}. {each}" for n, each in numbered.items()))
            block = RequestState(shown, f"{counted(len(self._conversation.turns), 'turn')} so far.")
            say("\n".join(block.render("", sys.maxsize).splitlines()[1:]))
        else:
            raise UsageError(HELP)

    def _show(self, answer: "TurnResult") -> None:
        from clausebook.assistant.tool_results import parsed

        turn = answer.turn
        if self._as_json:
            row = vars(turn) | {"answer": None if answer.failure else turn.answer, "cut_off": answer.cut_off}
            places = {name: getattr(answer, name) for name in ("cited", "unseen", "consulted")}
            row |= {name: [place._asdict() for place in each] for name, each in places.items()}
            print(CONTROLS.sub(lambda match: json.dumps(match[0])[1:-1], json.dumps(row, ensure_ascii=False)))
        elif not answer.failure:
            say(turn.answer)
            if answer.consulted and not answer.cited:
                # A format that the user asked for must not be broken by a footer.
                formatted = self._conversation.state.instructions or parsed(turn.answer) is not None
                (complain if formatted else say)(f"Consulted: {one_line(_listed(answer))}")
        sys.stdout.flush()
        if answer.unseen:
            self._terminal.note(f"Check this: no tool returned {'; '.join(map(str, answer.unseen))}.")
        if answer.cut_off:
            self._terminal.note("The answer was cut off. Raise max_output_tokens, or ask for less.")
        known = turn.prompt_tokens is not None
        tokens = (
            f"{turn.prompt_tokens:,} tokens in, {turn.completion_tokens:,} out" if known else "tokens unknown"
        )
        cost = f", ${turn.cost:.4f}" if turn.cost else ""
        self._terminal.note(f"Turn {turn.number}: {tokens}, {counted(turn.calls, 'call')}{cost}")
        if answer.failure:
            raise answer.failure


def _listed(answer: "TurnResult") -> str:
    pages: dict[str, set[int]] = {}
    for place in answer.consulted:
        pages.setdefault(place.file, set()).update(filter(None, [place.page]))
    files = [f"{file}, p. {', '.join(map(str, sorted(own)))}" if own else file for file, own in pages.items()]
    more = [f"and {len(files) - _MOST_SOURCES} more"] if len(files) > _MOST_SOURCES else []
    return "; ".join([*files[:_MOST_SOURCES], *more])


def ask(
    question: Annotated[
        str | None, Argument(metavar="[QUESTION]", help="Without one, each line of the input is a turn.")
    ] = None,
    name: Annotated[
        str | None, Option("--conversation", metavar="NAME", help="Keep it under this name, or resume it.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the named conversations.")] = False,
    delete: Annotated[str | None, Option(metavar="NAME", help="Erase a named conversation.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="A litellm model that can call tools.")] = None,
    api_base: options.ApiBaseOption = None,
    context_window: options.WindowOption = None,
    allow_write: AllowWrite = False,
    folders: Folders = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Ask a model about the contracts: one question, or a conversation that keeps its instructions."""
    from clausebook.settings import load_settings

    if listing or delete is not None:
        if question is not None or (listing and delete is not None):
            raise UsageError("Choose one of a question, --list and --delete.")
        return _list(workspace, as_json) if delete is None else _delete(workspace, delete)
    settings = load_settings(
        workspace=workspace, model=model, api_base=api_base, context_window=context_window
    )
    if settings.model == "offline":
        raise UsageError(
            "No model is set, and `ask` needs one: give --model, such as openai/gpt-5.4-mini. "
            'Without a model, `clausebook search "liability cap"` finds clauses, and `clausebook sql` lists facts.'
        )
    if question is not None and not question.strip():
        raise UsageError("The question is empty. Leave it out to hold a conversation.")

    from clausebook.assistant.conversation import open_conversation
    from clausebook.assistant.history import History, locked
    from clausebook.mcp_server.app import open_server
    from clausebook.memory import Memory
    from clausebook.search.embedder import Meaning

    # The SDK logs a traceback for each broken connection, which is told in a sentence instead.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
    with options.opened(workspace) as (_, database), ExitStack() as stack:
        terminal = Terminal()
        meaning = Meaning.from_settings(settings, terminal.note)
        memory, history = Memory(database, meaning), None
        if name is not None:
            stack.enter_context(locked(database, name))
            history = History(database, memory, name)
        serving = open_server(database, settings, meaning, allow_write=allow_write, folders=folders or ())
        conversation = stack.enter_context(
            open_conversation(database, settings, memory, stack.enter_context(serving), terminal)
        )
        if history:
            conversation.state, conversation.turns = history.load()
            if conversation.turns:
                terminal.note(f"Resuming {name} after {counted(len(conversation.turns), 'turn')}.")
        dialogue, succeeded = Dialogue(conversation, history, terminal, as_json), True
        try:
            if question is None:
                succeeded = dialogue.converse()
            else:
                dialogue.take(question.strip())
        finally:
            for entry in history.end(conversation.state, conversation.turns) if history else ():
                terminal.note(f"Remembered (`clausebook memory forget {entry.id}` erases it): {entry.text}")
    raise Exit(0 if succeeded or terminal.typed else 1)


def _list(workspace: Path | None, as_json: bool) -> None:
    from clausebook.store import conversations

    with options.opened(workspace) as (_, database), database.transaction() as tx:
        listed = conversations.listed(tx)
    if as_json:
        say_json([*map(asdict, listed)])
    elif listed:
        rows = ((*astuple(each)[:-1], f"{each.updated_at:%Y-%m-%d %H:%M}") for each in listed)
        say_table(("name", "turns", "tokens in", "tokens out", "cost", "last used (UTC)"), rows)
    else:
        complain("No conversation is kept. Name one with --conversation.")


def _delete(workspace: Path | None, name: str) -> None:
    from clausebook.assistant.history import locked
    from clausebook.store import conversations
    from clausebook.store.memory import rewrite

    with options.opened(workspace) as (_, database), locked(database, name):
        with database.transaction() as tx:
            if not conversations.delete(tx, name):
                raise UsageError(f"There is no conversation {name}. `clausebook ask --list` shows them.")
        rewrite(database)
    say(f"Erased {name}. What it left in memory stays: see `clausebook memory list`.")
