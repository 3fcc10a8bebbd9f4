"""Responding to one interaction: the first response, which fixes who sees the rest, and screens."""

import asyncio
from collections.abc import Sequence
from typing import Any

import discord

from bots.commands.context import Screen
from bots.discord import content
from bots.replies.buttons import Button
from bots.replies.splitting import with_buttons


class Response:
    def __init__(self, interaction: discord.Interaction, *, public: bool, replaces: bool) -> None:
        """`replaces`: it takes the place of the message whose button was pressed."""
        self.interaction = interaction
        self.public = public
        self._replaces = replaces
        # Whichever comes first responds: the result, the job being recorded, or time running short.
        self._lock = asyncio.Lock()

    async def defer(self) -> None:
        async with self._lock:
            if not self.interaction.response.is_done():
                await self.interaction.response.defer(ephemeral=not self.public, thinking=not self._replaces)

    async def show(self, screen: Screen, embeds: Sequence[discord.Embed] = ()) -> None:
        interaction = self.interaction
        first, *rest = messages_of(screen)
        async with self._lock:
            if interaction.response.is_done():
                await interaction.edit_original_response(**first, embeds=embeds)
            elif self._replaces:
                await interaction.response.edit_message(**first)
            else:
                await interaction.response.send_message(
                    **first, embeds=embeds, ephemeral=True, suppress_embeds=not embeds
                )
        for message in rest:
            await interaction.followup.send(**message, ephemeral=True, suppress_embeds=True)


def messages_of(screen: Screen) -> list[dict[str, Any]]:
    """The arguments that sending and editing share."""
    parts = with_buttons(screen.paragraphs, screen.buttons, content.fits)
    return [{"content": content.content(part), "view": _view(buttons)} for part, buttons in parts]


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        style = discord.ButtonStyle.danger if button.confirms else discord.ButtonStyle.secondary
        view.add_item(
            discord.ui.Button(label=button.label, custom_id=button.action, style=style, row=button.row)
        )
    # A stopped view isn't kept in memory. Presses come to on_interaction, so they outlive a restart.
    view.stop()
    return view
