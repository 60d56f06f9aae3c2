"""The built-in providers, as rows of data."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.model_info import EFFORTS
from mimoflow_desktop.core.settings.models import Price, WireName


class Provider(Struct, frozen=True):
    """A service or server that has models: where it is, how it knows us, and the dialect that it speaks."""

    id: str
    title: str
    address: str = ""  # may name environment variables, as `${NAME}`
    wire: WireName = "chat"
    needs_key: bool = True
    key_variable: str = ""  # the vendor's own name for it, where that is not `<ID>_API_KEY`
    key_prefixes: tuple[str, ...] = ()  # how its keys begin, where nobody else's do
    key_header: str = ""  # where it is not the wire's usual one
    key_command: tuple[str, ...] = ()
    key_check_path: str = ""  # a free request that needs the key, where the list of models is public
    headers: tuple[tuple[str, str], ...] = ()
    models: tuple[str, ...] = ()  # suggested, the best all-rounder first
    lists_models: bool = True
    seats: int | None = None
    constrains: bool = False
    billing: Literal["by-price", "reported", "free"] = "by-price"
    prices: tuple[tuple[str, Price], ...] = ()  # of models that genai-prices lacks
    listed_as: str = ""  # its id in genai-prices, if that lists it
    listed_models: str = ""  # how the names of its listed models begin
    context: int | None = None  # where nothing better is known of a model
    reply_room: int = 32_000
    limit_field: str = "max_tokens"
    efforts: tuple[str, ...] = ("none", "low", "medium", "high")
    effort_field: Literal["reasoning_effort", "reasoning", "thinking", "enable_thinking"] = "reasoning_effort"
    demands_reasoning: bool = False  # refuses an earlier turn that has no `reasoning_content`
    truncates: bool = False  # drops the oldest messages in silence, as Ollama does
    works_in_silence: bool = False  # sends nothing while it loads a model or reads a prompt


ANTHROPIC = Provider(
    "anthropic",
    "Anthropic",
    "https://api.anthropic.com",
    wire="messages",
    key_prefixes=("sk-ant-",),
    models=("claude-sonnet-5-6", "claude-haiku-5-5"),
    listed_as="anthropic",
    listed_models="claude",
    efforts=("low", "medium", "high", "xhigh", "max"),
)
OPENAI = Provider(
    "openai",
    "OpenAI",
    "https://api.openai.com/v1",
    wire="responses",
    key_prefixes=("sk-proj-", "sk-svcacct-"),
    models=("gpt-6.2-sol", "gpt-6-luna"),
    constrains=True,
    listed_as="openai",
    reply_room=128_000,
    limit_field="max_completion_tokens",
    efforts=("none", "low", "medium", "high", "xhigh", "max"),
)
MIMO = Provider(
    "mimo",
    "Xiaomi MiMo",
    "https://api.xiaomimimo.com/v1",
    models=("mimo-v2.6-pro", "mimo-v2.6-flash"),
    prices=(("mimo-v2.6-pro", Price(0.435, 0.87, 0.0036)), ("mimo-v2.6-flash", Price(0.14, 0.28, 0.0028))),
    context=1_048_576,
    reply_room=131_072,
    limit_field="max_completion_tokens",
    effort_field="thinking",
    demands_reasoning=True,
)
DEEPSEEK = Provider(
    "deepseek",
    "DeepSeek",
    "https://api.deepseek.com",
    models=("deepseek-v4-pro", "deepseek-flash"),
    listed_as="deepseek",
    efforts=("low", "high", "max"),
    demands_reasoning=True,
)
GEMINI = Provider(
    "gemini",
    "Google Gemini",
    "https://generativelanguage.googleapis.com/v1beta/openai",
    key_prefixes=("AIza",),
    models=("gemini-3.8-flash", "gemini-3.1-pro-preview"),
    listed_as="google",
    context=1_000_000,
)
OPENROUTER = Provider(
    "openrouter",
    "OpenRouter",
    "https://openrouter.ai/api/v1",
    key_prefixes=("sk-or-",),
    key_check_path="/key",
    models=("xiaomi/mimo-v2.6-pro", "anthropic/claude-sonnet-5.6"),
    billing="reported",
    efforts=EFFORTS[:-1],
    effort_field="reasoning",
)
KIMI = Provider(
    "kimi",
    "Kimi",
    "https://api.moonshot.ai/v1",
    key_variable="MOONSHOT_API_KEY",
    models=("kimi-k3.1-pro", "kimi-k3.2-flash"),
    listed_as="moonshotai",
    limit_field="max_completion_tokens",
    efforts=("low", "high", "max"),
    demands_reasoning=True,
)
GLM = Provider(
    "glm",
    "GLM",
    "https://api.z.ai/api/paas/v4",
    key_variable="ZAI_API_KEY",
    models=("glm-5.4", "glm-5.3-flash"),
    listed_as="zai",
    effort_field="thinking",
)
QWEN = Provider(
    "qwen",
    "Qwen",
    "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    key_variable="DASHSCOPE_API_KEY",
    models=("qwen3.7-plus", "qwen3.7-max"),
    effort_field="enable_thinking",
)
MINIMAX = Provider(
    "minimax",
    "MiniMax",
    "https://api.minimax.io/v1",
    models=("MiniMax-M3", "MiniMax-M2.7"),
    listed_as="minimax",
    efforts=(),
)
XAI = Provider(
    "xai",
    "xAI",
    "https://api.x.ai/v1",
    wire="responses",
    key_prefixes=("xai-",),
    models=("grok-4.7", "grok-4.3"),
    constrains=True,
    listed_as="x-ai",
    reply_room=128_000,
    efforts=("none", "low", "medium", "high", "xhigh"),
)
MISTRAL = Provider(
    "mistral",
    "Mistral",
    "https://api.mistral.ai/v1",
    models=("mistral-medium-3-5", "mistral-small-2603"),
    constrains=True,
    listed_as="mistral",
    efforts=("none", "high"),
)
GROQ = Provider(
    "groq",
    "Groq",
    "https://api.groq.com/openai/v1",
    key_prefixes=("gsk_",),
    models=("openai/gpt-oss-120b", "openai/gpt-oss-20b"),
    listed_as="groq",
    limit_field="max_completion_tokens",
)
AZURE = replace(
    OPENAI,
    id="azure-openai",
    title="Azure OpenAI",
    address="${AZURE_OPENAI_ENDPOINT}/openai/v1",
    key_prefixes=(),
    lists_models=False,  # its list has the models that could be deployed, not the deployments
    listed_as="azure",
)
BEDROCK = replace(
    ANTHROPIC,
    id="bedrock",
    title="Amazon Bedrock",
    address="https://bedrock-mantle.${AWS_REGION}.api.aws/anthropic",
    key_variable="AWS_BEARER_TOKEN_BEDROCK",
    key_prefixes=("ABSK", "bedrock-api-key-"),
    key_header="Authorization",
    models=("anthropic.claude-sonnet-5-6", "anthropic.claude-haiku-5-5"),
    lists_models=False,
    listed_as="aws",
    listed_models="",
)
VERTEX = replace(
    GEMINI,
    id="vertex",
    title="Google Vertex AI",
    address="https://aiplatform.googleapis.com/v1/projects/${GOOGLE_CLOUD_PROJECT}"
    "/locations/global/endpoints/openapi",
    key_prefixes=(),
    key_command=("gcloud", "auth", "print-access-token"),
    models=tuple(f"google/{model}" for model in GEMINI.models),
    lists_models=False,
)
OLLAMA = Provider(
    "ollama",
    "Ollama",
    "http://localhost:11434/v1",
    needs_key=False,
    seats=1,
    constrains=True,
    billing="free",
    efforts=("none", "low", "medium", "high", "max"),
    truncates=True,
    works_in_silence=True,
)
# Not built in: it becomes a provider in the settings once one of its models is chosen.
LM_STUDIO = Provider(
    "lmstudio", "LM Studio", "http://localhost:1234/v1", needs_key=False, works_in_silence=True
)


def _in_china(row: Provider, address: str, listed_as: str = "") -> Provider:
    """The same vendor's service in mainland China, which has accounts and keys of its own."""
    return replace(
        row, id=f"{row.id}-cn", address=address, key_variable="", listed_as=listed_as or row.listed_as
    )


BUILT_IN = (
    ANTHROPIC,
    OPENAI,
    MIMO,
    DEEPSEEK,
    GEMINI,
    OPENROUTER,
    KIMI,
    _in_china(KIMI, "https://api.moonshot.cn/v1"),
    GLM,
    _in_china(GLM, "https://open.bigmodel.cn/api/paas/v4", "zhipuai"),
    QWEN,
    _in_china(QWEN, "https://dashscope.aliyuncs.com/compatible-mode/v1"),
    MINIMAX,
    _in_china(MINIMAX, "https://api.minimaxi.com/v1"),
    XAI,
    MISTRAL,
    GROQ,
    AZURE,
    BEDROCK,
    VERTEX,
    OLLAMA,
    Provider("local", "", needs_key=False, seats=1, constrains=True, billing="free"),
    Provider("openai-compatible", "", needs_key=False, constrains=True),
)
