import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.tools.base import ToolInput
from moot.tools.filter import FilterTool

# Invented, and put together here so that secret scanners leave this file alone.
FINDINGS = [
    ("key", "{}", "AKIA" + "A1B2" * 4),
    ("key", "use {}.", "sk-proj-" + "aB3d" * 8),
    ("token", "{}", "ghp_" + "aB3d" * 9),
    ("token", "{}", "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + ".cc"),
    ("token", "Authorization: Bearer {}", "a1" * 12),
    ("private key", "a\n{}\nb", "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----"),
    ("private key", "a\n{}", "-----BEGIN " + "PRIVATE KEY-----\nMIIE"),
    ("password", "postgres://me:{}@localhost/db", "p@ss9"),
    ("password", '"db_password": "{}"', "two horses"),
    ("password", "The password is {}.", "hunter22"),
    ("password", "DB_PASSWORD={}", "swordfish"),
    ("password", "AWS_SECRET_ACCESS_KEY = {}", "wJal/r3X" * 5),
    ("e-mail address", "Write to {}.", "zoë.b+x@mail.example.org"),
    ("e-mail address", "邮箱{}谢谢", "li@example.org"),
    ("phone number", "Call {}.", "+44 20 7946 0958"),
    ("phone number", "Call {}.", "(202) 555-0143"),
    ("phone number", "Call {}, please", "202-555-0143"),
    ("phone number", "Phone: {}", "020 7946 0958"),
    ("card number", "{} 123", "4111 1111 1111 1111"),
    ("card number", "{} 12/29", "4111-1111-1111-1111"),
    ("card number", "卡号{}。", "378282246310005"),
    ("IBAN", "{} BIC", "BE68 5390 0754 7034"),
    ("IBAN", "to {}.", "GB82WEST12345698765432"),
    ("social security number", "SSN {}", "123-45-6789"),
]
ORDINARY = [
    "On 2024-09-14 at 10:30:00+01:00, or 14.09.2024, it cost $2,400,000.50.",
    "2019 2020 2021 2022; 4111 1111 1111 1112; 0.4111111111111111; 1700000000000",
    "x = 12345 +1234567890, 900-100-1000 = -200, up +1 250 000, +3.14159265358, +1000000000",
    "ISBN 978-3-16-148410-0, 192.168.100.1000, v1.2.3, pages 100-120, GB82WEST12345698765433",
    "550e8400-e29b-41d4-a716-446655440000 and sk-learn-is-a-handy-library-for-this",
    "password = os.environ['PASSWORD']; api_key = settings.key2; password: required",
    'api_key="<your key>" password=${DB_PASS} postgres://me:password@host max_tokens=100000',
    "The password is incorrect. The secret is 1000000 times better.",
    "git@example.org:a/b.git, icon@2x.png, a@b.dot(c), http://localhost:8000/@me",
]


@pytest.mark.parametrize(("kind", "frame", "secret"), FINDINGS)
async def test_finds_and_redacts(kind, frame, secret):
    evidence = await FilterTool().run(ToolInput(frame.format(secret)), None)
    assert not evidence.passed
    assert evidence.replacement == frame.format(f"[{kind} removed]")
    assert evidence.data == {"found": {kind: 1}}
    assert secret not in repr(evidence)


@pytest.mark.parametrize("text", ORDINARY)
async def test_ordinary_text_passes(text):
    evidence = await FilterTool().run(ToolInput(text), None)
    assert (evidence.passed, evidence.replacement) == (True, None)


async def test_banned_terms_and_switches():
    tool = FilterTool(banned=["blue heron", "C++", "机密", "ass", "café"], personal=False)
    evidence = await tool.run(ToolInput("Blue\nHERON, c++17, 是机密的, cafe\u0301, class a@b.org"), None)
    assert evidence.replacement == "#, #17, 是#的, #, class a@b.org".replace("#", "[banned term removed]")
    assert "heron" not in repr(evidence).lower()


@pytest.mark.parametrize("run", ["a", "1 ", "a.", "a@", "eyJ-", "://a:", "password=", "+1", "é"])
async def test_a_finding_after_a_long_repetitive_text(run):
    text = run * (100_000 // len(run)) + " and 123-45-6789"
    assert (await FilterTool().run(ToolInput(text), None)).replacement.endswith("security number removed]")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(FINDINGS), min_size=1, max_size=5), st.sampled_from(ORDINARY))
async def test_redacted_text_passes(findings, filler):
    text = f"\n{filler}\n".join(frame.format(secret) for _, frame, secret in findings)
    redacted = (await FilterTool().run(ToolInput(text), None)).replacement
    assert not any(secret in redacted for *_, secret in findings)
    assert (await FilterTool().run(ToolInput(redacted), None)).passed
