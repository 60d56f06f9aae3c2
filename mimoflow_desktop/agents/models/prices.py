"""What tokens cost. None is an unknown price."""

from collections.abc import Callable

from mimoflow_desktop.agents.models.base import Estimate
from mimoflow_desktop.agents.models.ollama import is_in_cloud
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.settings.models import Price

Tariff = Callable[[Usage], float | None]
DEAR = Price(5, 25)  # assumed of a model whose price is known only from its replies


def look_up(provider: Provider, model: str, own: Price | None) -> tuple[Tariff | None, int | None]:
    """The model's tariff, and its context size where the price list has that. Blocks, to load the list."""
    tariff: Tariff | None = None
    context = None
    own = own or dict(provider.prices).get(model.lower())
    if provider.billing == "free" and not is_in_cloud(model):
        own = own or Price(0, 0)
    elif provider.billing == "reported":
        tariff = _as_reported
    elif provider.listed_as and model.lower().startswith(provider.listed_models):
        tariff, context = _listed(provider.listed_as, model.removeprefix("models/").removeprefix("google/"))
    return (_at(own) if own else tariff), context


def per_million(tariff: Tariff | None) -> Price | None:
    """The price of fresh input and of output, to show. None where only a reply would tell."""
    read, written = (
        tariff and tariff(usage) for usage in (Usage(1000, cost=None), Usage(0, 1000, cost=None))
    )
    return None if read is None or written is None else Price(read * 1000, written * 1000)


def estimator(tariff: Tariff | None) -> Callable[[int, int], Estimate]:
    """Estimates a request from its input tokens and the most tokens that its reply can have."""
    if tariff is None:
        return lambda read, most: Estimate(False, read, read + most)
    if tariff is _as_reported:
        return lambda read, most: Estimate(True, 0, _at(DEAR)(Usage(read, most)) or 0)
    per_input, per_output = ((tariff(usage) or 0) / 1000 for usage in (Usage(1000, 0), Usage(0, 1000)))
    return lambda read, most: Estimate(True, read * per_input, read * per_input + most * per_output)


def _as_reported(usage: Usage) -> float | None:
    return usage.cost


def _at(price: Price) -> Tariff:
    cached = price.input if price.cached is None else price.cached
    written = price.input if price.cache_write is None else price.cache_write

    def cost(usage: Usage) -> float:
        fresh = max(0, usage.input - usage.cached - usage.cache_write)
        read = fresh * price.input + usage.cached * cached + usage.cache_write * written
        return (read + usage.output * price.output) / 1e6

    return cost


def _listed(provider_id: str, model: str) -> tuple[Tariff | None, int | None]:
    import genai_prices

    try:
        found = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1000, output_tokens=1000), model, provider_id=provider_id
        )
    except LookupError:
        return None, None

    def cost(usage: Usage) -> float:
        counted = genai_prices.Usage(
            input_tokens=max(usage.input, usage.cached + usage.cache_write),
            output_tokens=usage.output,
            cache_read_tokens=usage.cached or None,
            cache_write_tokens=usage.cache_write or None,
        )
        return float(found.model.calc_price(counted, found.provider).total_price)

    # The list has entries with no prices at all, which must not read as free.
    return (cost if found.total_price else None), found.model.context_window
