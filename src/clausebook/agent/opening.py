"""Makes a conversation from the settings, and closes what it opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from typing import Any

from mcp.server.mcpserver import MCPServer

from clausebook.agent.conversation import Conversation, User
from clausebook.agent.recall import Recall
from clausebook.agent.toolbox import connected
from clausebook.agent.window import Budget
from clausebook.llm.client import Client, Model
from clausebook.memory import Memory
from clausebook.settings import Settings
from clausebook.store.database import Database


@contextmanager
def open_conversation(
    database: Database, settings: Settings, memory: Memory, own: MCPServer[Any], user: User
) -> Iterator[Conversation]:
    key = settings.api_key.get_secret_value() if settings.api_key else None
    same_named = settings.model_dump(include={each.name for each in fields(Model)} - {"api_key"})
    with closing(Client(Model(settings.model, api_key=key, **same_named))) as client:
        window = client.window()
        budget = Budget(min(settings.ask_tokens, window.total - window.reply), window.reply)
        with connected(own, settings, user.note) as offers:
            recall = Recall(database, memory, settings.recall_tokens)
            yield Conversation(client, offers, recall, user, budget, settings.ask_steps)
