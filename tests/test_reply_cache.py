import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from rmath_agent.errors import InputError
from rmath_agent.models import (
    ChatModel,
    Grammar,
    Message,
    ReplayMissError,
    Reply,
    TunedModel,
    open_model,
    select,
)
from rmath_agent.models.cache import CachedModel, with_cache
from rmath_agent.models.replay import store_reply

ASK = [Message("user", "Who keeps the ferret?")]


class Counting:
    def __init__(self, identity="counting", reply=None):
        self.identity, self.reply, self.calls = identity, reply or Reply("张三", 3, 2), 0

    def chat(self, messages, grammar=None):
        self.calls += 1
        return self.reply


class Tuned(Counting):
    def complete(self, prompt, **_):
        return self.reply


def test_a_reply_is_paid_for_once_even_by_many_threads(tmp_path):
    inner = Counting()
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda _: CachedModel(inner, tmp_path).chat(ASK), range(64)))
    assert inner.calls == 1
    assert replies.count(Reply("张三", 3, 2, cached=True)) == 63
    assert not any(b"ferret" in path.read_bytes() for path in tmp_path.rglob("*.json"))


def test_another_model_prompt_or_grammar_misses(tmp_path):
    model = CachedModel(Counting(), tmp_path)
    model.chat(ASK)
    assert not CachedModel(Counting("other"), tmp_path).chat(ASK).cached
    assert not model.chat([Message("system", ASK[0].content)]).cached
    assert not model.chat(ASK, Grammar("a", "a")).cached
    assert not model.chat(ASK, Grammar("b", "a")).cached


@pytest.mark.parametrize("reply", [Reply(" "), Reply("a", truncated=True), Reply("No.", refused=True)])
def test_a_failed_reply_is_asked_for_again(tmp_path, reply):
    model = CachedModel(Counting(reply=reply), tmp_path)
    assert [model.chat(ASK), model.chat(ASK)] == [reply, reply]


@pytest.mark.parametrize("damage", [b"", b'{"text": "a', b"\0\xff", b'{"text": 1}'])
def test_a_damaged_entry_is_replaced(tmp_path, damage):
    model = CachedModel(Counting(), tmp_path)
    model.chat(ASK)
    next(tmp_path.rglob("*.json")).write_bytes(damage)
    assert [model.chat(ASK).cached, model.chat(ASK).cached] == [False, True]


def test_a_full_disk_costs_one_warning_and_no_reply(tmp_path, monkeypatch, caplog):
    def full(path, *_, **__):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    model = CachedModel(Counting(), tmp_path)
    assert [model.chat(ASK).text, model.chat(ASK).text] == ["张三", "张三"]
    assert caplog.text.count("No space") == 1
    assert not list(tmp_path.rglob("*.tmp"))


def test_processes_share_the_cache_and_a_killed_one_leaves_it_usable(tmp_path):
    code = """if True:
        import itertools, pathlib, sys, types
        from rmath_agent.models import Message, Reply
        from rmath_agent.models.cache import CachedModel
        echo = types.SimpleNamespace(identity="counting", chat=lambda m, g: Reply(m[0].content * 999))
        model = CachedModel(echo, pathlib.Path(sys.argv[1]))
        for n in itertools.count():
            model.chat([Message("user", str(n))])
            if n == 50:
                print(flush=True)
    """
    writers = [subprocess.Popen([sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE) for _ in "ab"]
    for writer in writers:
        writer.stdout.readline()
        writer.kill()
        writer.communicate()
    model = CachedModel(Counting(), tmp_path)
    assert all(model.chat([Message("user", str(n))]).text == str(n) * 999 for n in range(51))


def test_the_cache_keeps_the_kind_of_model():
    tuned, chat = Tuned(), Counting()
    assert with_cache(tuned) is tuned
    assert isinstance(with_cache(chat), ChatModel) and not isinstance(with_cache(chat), TunedModel)
    assert open_model(chat) is chat


def test_an_in_process_model_stays_loaded_until_it_needs_more_slots_or_changes(tmp_path, monkeypatch):
    stand_in = SimpleNamespace(EmbeddedModel=lambda adapter, slots: Tuned(), GgufModel=None)
    monkeypatch.setitem(sys.modules, "rmath_agent.models.embedded", stand_in)
    monkeypatch.setattr(select, "_loaded", {})
    weights = tmp_path / "adapter_model.safetensors"
    weights.touch()
    spec = f"embedded:{tmp_path}"
    first, again, wide, narrow = (open_model(spec, slots=slots) for slots in (1, 1, 4, 1))
    assert first is again and wide is narrow and first is not wide
    os.utime(weights, (1, 1))
    assert open_model(spec) is not wide


def test_a_replay_miss_carries_what_is_needed_to_answer_it(tmp_path):
    path = tmp_path / "replies.jsonl"
    path.touch()
    with pytest.raises(ReplayMissError) as miss:
        open_model(f"replay:{path}").chat(ASK)
    assert list(miss.value.messages) == ASK
    store_reply(path, miss.value.key, "José\u2028张三")
    assert open_model(f"replay:{path}").chat(ASK, Grammar("a", "b")).text == "José\u2028张三"
    assert b"ferret" not in path.read_bytes()


@pytest.mark.parametrize("line", ["{", '{"version": 2, "key": "k", "text": "t"}', '{"version": 1}'])
def test_a_bad_replay_file_names_the_line(tmp_path, line):
    (tmp_path / "r.jsonl").write_text("\n" + line)
    with pytest.raises(InputError, match="Line 2"):
        open_model(f"replay:{tmp_path / 'r.jsonl'}")
