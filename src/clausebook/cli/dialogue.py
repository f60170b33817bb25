"""A conversation at the terminal: answers on stdout, and all else on stderr."""

import io
import json
import sys
from contextlib import suppress
from dataclasses import replace

from clausebook.agent.conversation import Answer, Conversation
from clausebook.agent.keeping import Keeper
from clausebook.agent.results import parsed
from clausebook.agent.state import Block
from clausebook.agent.toolbox import Arguments
from clausebook.cli.terminal import complain, counted, one_line, say
from clausebook.errors import ClausebookError, RunStoppedError, UsageError
from clausebook.review.text import CONTROLS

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

    def confirm(self, tool: str, arguments: Arguments) -> bool:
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
        self, conversation: Conversation, keeper: Keeper | None, terminal: Terminal, as_json: bool
    ) -> None:
        self._conversation = conversation
        self._keeper = keeper
        self._terminal = terminal
        self._as_json = as_json

    def converse(self) -> bool:
        """One failed turn does not end it. Tells whether all went well."""
        if self._terminal.typed:
            complain(HELP)
        well = True
        while (line := self._terminal.line("> ")) not in (None, "/exit", "/quit"):
            try:
                if line:
                    self.take(line)
            except RunStoppedError:
                raise
            except ClausebookError as error:
                complain(str(error))
                well = False
        return well

    def take(self, line: str) -> None:
        conversation = self._conversation
        line = line.replace("\0", " ").encode(errors="replace").decode()
        before, command = conversation.state.instructions, line.split()[0]
        if command.startswith("/") and command[1:].isalpha() and command.isascii():
            self._obey(command, line.removeprefix(command).strip())
            answer = None
        else:
            answer = conversation.ask(line)
        if self._keeper:
            self._keeper.save(conversation.state, answer.turn if answer else None)
        for number, instruction in enumerate(conversation.state.instructions, 1):
            if instruction not in before:
                self._terminal.note(f"Pinned (/unpin {number} drops it): {instruction}")
        if answer:
            self._show(answer)

    def _obey(self, command: str, rest: str) -> None:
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
            block = Block(shown, f"{counted(len(self._conversation.turns), 'turn')} so far.")
            say("\n".join(block.render("", sys.maxsize).splitlines()[1:]))
        else:
            raise UsageError(HELP)

    def _show(self, answer: Answer) -> None:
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


def _listed(answer: Answer) -> str:
    pages: dict[str, set[int]] = {}
    for place in answer.consulted:
        pages.setdefault(place.file, set()).update(filter(None, [place.page]))
    files = [f"{file}, p. {', '.join(map(str, sorted(own)))}" if own else file for file, own in pages.items()]
    more = [f"and {len(files) - _MOST_SOURCES} more"] if len(files) > _MOST_SOURCES else []
    return "; ".join([*files[:_MOST_SOURCES], *more])
