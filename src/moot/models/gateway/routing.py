"""Which back end and which model answer for an agent."""

import os
from collections.abc import Collection

from langchain_core.runnables import Runnable

from moot.core.result import is_simulated
from moot.errors import InputError, suggest
from moot.models.backends.base import Backend, Limits
from moot.models.backends.objects import ChatObject
from moot.models.backends.simulated import Simulated, skill_of
from moot.models.options import Options
from moot.workspace import EMBEDDED, Endpoint, Settings
from moot.workspace.settings import SEAT

CONCURRENCY = 32
GROWTH = 16
TIMEOUT = 300.0
RETRIES = 4
PATIENT_RETRIES = 8  # over many thousand calls, five faults in a row do happen


class Router:
    def __init__(
        self,
        options: Options,
        settings: Settings,
        *,
        stand_in: Backend | None = None,
        answered: Collection[str] = (),
    ) -> None:
        """A `stand_in` answers every call. `answered` names endpoints that another process of the run has reached."""
        self._options, self._settings, self._stand_in, self._answered = options, settings, stand_in, answered
        given = options.base_url or os.environ.get("OPENAI_BASE_URL")
        self._chosen = given or settings.endpoint
        self._backends: dict[str, Backend] = {}
        self._object: ChatObject | None = None
        self._model: str | None = None
        for name, seat in options.seats.items():
            if not isinstance(seat, Backend | Runnable):
                raise InputError(
                    f"The seat '{name}' must be a LangChain chat model or a moot.autogen.AutoGenSeat."
                )
            self._backends[SEAT + name] = (
                seat if isinstance(seat, Backend) else ChatObject(seat, None, self._limits(None))
            )
        if isinstance(options.model, Runnable):
            self._object = ChatObject(options.model, options.model_name, self._limits(None))
        elif isinstance(options.model, str | os.PathLike | None):
            # The workspace's model belongs to the workspace's endpoint.
            self._model = str(options.model) if options.model else None if given else settings.model
        else:
            kind = type(options.model).__name__
            raise InputError(f"`model` must be a model's name or a LangChain chat model, not a {kind}.")

    def _limits(self, declared: Endpoint | None) -> Limits:
        options, own = self._options, declared or Endpoint.model_validate({"base_url": ""})
        given = own.concurrency or options.concurrency
        retries = PATIENT_RETRIES if options.patience else RETRIES
        return Limits(
            concurrency=given or CONCURRENCY,
            timeout=options.timeout or own.timeout or TIMEOUT,
            retries=next(n for n in (options.retries, own.retries, retries) if n is not None),
            context=own.context,
            growth=1 if given else GROWTH,
            patience=options.patience or 0,
        )

    def _open(self, endpoint: str) -> Backend:
        is_default = endpoint == (self._chosen or EMBEDDED)
        model = self._model if is_default else None
        if endpoint == EMBEDDED:
            from moot.models.backends.local import Local

            # Its calls wait for one processor, so the clock says nothing about their health.
            limits = Limits(self._options.concurrency or CONCURRENCY, timeout=None, retries=0)
            return Local(model, limits, chosen=bool(self._chosen))

        from moot.models.backends.replicas import Replicas
        from moot.models.backends.server import Server, check_url

        endpoints, secret = self._settings.endpoints, self._options.api_key
        key = secret.get_secret_value() if secret and is_default else None
        if declared := endpoints.get(endpoint):
            urls = [declared.base_url] if isinstance(declared.base_url, str) else declared.base_url
            variable, limits = declared.api_key_env, self._limits(declared)
            model, answered = model or declared.model, endpoint in self._answered
            servers = [
                Server(endpoint, check_url(url), variable, model, limits, key, answered) for url in urls
            ]
            return Replicas(servers) if len(servers) > 1 else servers[0]
        if endpoints and ":" not in endpoint:
            raise InputError(f"Unknown endpoint '{endpoint}'. {suggest(endpoint, [*endpoints, EMBEDDED])}")
        # An agent file may come from anyone, so a URL in it is never sent the user's key.
        url, variable = check_url(endpoint), "OPENAI_API_KEY" if is_default else None
        return Server(url, url, variable, model, self._limits(None), key, url in self._answered)

    def backend(self, endpoint: str | None, model: str | None) -> Backend:
        if self._stand_in:
            return self._stand_in
        if endpoint and endpoint.startswith(SEAT) and endpoint in self._backends:
            return self._backends[endpoint]
        if is_simulated(wanted := model or self._model) and wanted:
            skill_of(wanted)
            if wanted not in self._backends:
                self._backends[wanted] = Simulated(wanted)
            return self._backends[wanted]
        if endpoint is None and self._object and model in (None, self._object.label):
            return self._object
        default = self._chosen or EMBEDDED
        name = default if endpoint is None or endpoint.rstrip("/") == default.rstrip("/") else endpoint
        if name not in self._backends:
            self._backends[name] = self._open(name)
        return self._backends[name]
