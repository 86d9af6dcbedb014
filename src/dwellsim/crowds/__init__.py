"""Crowds: people by the thousand, who take room, queue, choose exits and pass news on."""
