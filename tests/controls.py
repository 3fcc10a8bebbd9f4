"""The part of each chat's face that fills in dialogs and looks inside buttons."""


class SlackControls:
    def forged(self, message, label, action):
        """The message with one button's value changed, as a tampering client would send it."""
        with self.service.lock:
            stored = self.service._stored(message)
            for block in stored["blocks"]:
                for element in block["elements"]:
                    if block["type"] == "actions" and element["text"]["text"] == label:
                        element["value"] = action
        return message

    def action_of(self, message, label):
        return next(button["value"] for button in self.buttons(message) if button["label"] == label)

    def _form(self, user, act):
        before = self.service.modals(user)
        act()
        [form] = [view for view in self.service.modals(user) if view not in before]
        return form

    def form_from_command(self, command, user, channel):
        return self._form(user, lambda: self.service.command("/kb", command, user=user, channel=channel))

    def form_from_button(self, message, label, user):
        return self._form(user, lambda: self.service.click(message, label, user=user))

    def pick_to_save(self, message, user):
        return self.service.shortcut("save_answer", message, user=user)

    def form_from_message(self, message, user):
        return self._form(user, lambda: self.pick_to_save(message, user))

    def prefilled(self, form):
        return {block["block_id"]: block["element"].get("initial_value", "") for block in form["blocks"]}

    def turned_down(self, form, user, **typed):
        """Why a submission was refused, and the dialog in which it can be mended."""
        [reason] = self.service.submit(form, typed)["errors"].values()
        assert form in self.service.modals(user)
        return reason, form

    def link_to(self, message):
        return f"/archives/{message['channel']}/p{message['ts'].replace('.', '')}"


class DiscordControls:
    def forged(self, message, label, action):
        with self.service.lock:
            [button] = [b for b in self.buttons(self.service._stored(message)) if b["label"] == label]
            button["custom_id"] = action
        return message

    def action_of(self, message, label):
        return next(button["custom_id"] for button in self.buttons(message) if button["label"] == label)

    def _form(self, opener):
        self.until(lambda: opener.callback, "the dialog")
        assert opener.modal
        return opener

    def form_from_command(self, command, user, channel):
        return self._form(self.service.command(f"kb {command}", user=user, channel=channel))

    def form_from_button(self, message, label, user):
        return self._form(self.service.click(message, label, user=user))

    def pick_to_save(self, message, user):
        return self.service.context_menu("Save as answer", message, user=user)

    def form_from_message(self, message, user):
        return self._form(self.pick_to_save(message, user))

    def prefilled(self, form):
        fields = [label["component"] for label in form.modal["components"]]
        return {field["custom_id"]: field.get("value", "") for field in fields}

    def turned_down(self, form, user, **typed):
        refusal = self.private_reply(self.service.submit(form, typed))
        again = self.form_from_button(refusal, "Edit and try again", user)
        assert self.prefilled(again) == {name: text.strip() for name, text in typed.items()}
        return self.text_of(refusal), again

    def link_to(self, message):
        return f"/channels/{message['guild_id']}/{message['channel_id']}/{message['id']}"
