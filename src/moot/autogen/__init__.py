"""The public names of the AutoGen integration, which needs the extra `autogen`."""

from moot.integrations.autogen import AutoGenSeat, MootAgent

__all__ = ["AutoGenSeat", "MootAgent"]
