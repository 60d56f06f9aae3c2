"""A key goes over HTTPS only to a server that the system trusts."""

import ssl
import sys

import pytest
import trustme

from support.socks import socks_proxy
from support.stage import Stage


@pytest.mark.skipif(sys.platform != "linux", reason="Only here does the environment name the certificates")
@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("host", ["127.0.0.1", "behind-socks.invalid"])
def test_a_servers_certificate_is_checked(project, tmp_path, monkeypatch, host, trusted):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    with Stage.serving(context) as server, socks_proxy(server.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("OPENAI_BASE_URL", f"https://{host}:{server.server_port}/v1")
        flags = ["--model", "openai-compatible/m", "--limit", "outage_seconds=0.1"]
        run = project.json("run", project.workflow("return agent('Go.')"), *flags, code=0 if trusted else 4)
    if trusted:
        assert run["result"] == "ok"
    else:
        assert "is not trusted" in run["error"] and not server.everything
