"""The real llama.cpp, on a tiny random model that stands in for SmolLM2 in a private Hugging Face cache."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Barrier
from urllib.parse import urlsplit

import huggingface_hub.constants
import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from rmath_agent.errors import InputError, ModelUnavailableError
from rmath_agent.models import embedded, weights
from rmath_agent.models.base import ChatModel, Grammar, Message, TunedModel
from rmath_agent.models.embedded import EmbeddedModel, GgufModel

NAME, REVISION = "tests/tiny", "0" * 40
SNAPSHOT = f"models--tests--tiny/snapshots/{REVISION}"
PROMPT = "Ada is the doctor, and Ben is not the pilot. Who is the pilot?"
YES_OR_NO = 'root ::= (" yes" | " no") "\\n"'
TEMPLATE = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
TEMPLATE += "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
LINEAR = {f"self_attn.{n}_proj": (rows, 128) for n, rows in zip("qkvo", (128, 64, 64, 128), strict=True)}
LINEAR |= {"mlp.gate_proj": (64, 128), "mlp.up_proj": (64, 128), "mlp.down_proj": (128, 64)}
LAYERS = {f"model.layers.{n}.{name}": shape for n in range(2) for name, shape in LINEAR.items()}


def write_base(folder):
    folder.mkdir(parents=True)
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    special, alphabet = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"], pre_tokenizers.ByteLevel.alphabet()
    learner = trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([PROMPT], learner)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    config = {
        "model_type": "llama",
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 128,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "rope_theta": 100000,
        "tie_word_embeddings": True,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    (folder / "config.json").write_text(json.dumps(config))
    random = np.random.default_rng(0)
    shapes = {**LAYERS, "model.embed_tokens": (config["vocab_size"], 128)}
    tensors = {name: random.normal(0, 0.1, shape) for name, shape in shapes.items()}
    norms = [f"model.layers.{n}.{at}_layernorm" for n in range(2) for at in ("input", "post_attention")]
    tensors |= {name: random.uniform(0.5, 1.5, 128) for name in [*norms, "model.norm"]}
    save_file({f"{name}.weight": w.astype("f4") for name, w in tensors.items()}, folder / "model.safetensors")
    return weights.Base(NAME, REVISION, {path.name: weights.sha256(path) for path in folder.iterdir()})


def write_adapter(folder, layers=LAYERS, seed=1, **changes):
    folder.mkdir(exist_ok=True)
    random, tensors = np.random.default_rng(seed), {}
    for name, (rows, columns) in layers.items():
        for side, shape in (("A", (4, columns)), ("B", (rows, 4))):
            tensors[f"base_model.model.{name}.lora_{side}.weight"] = random.normal(0, 0.1, shape).astype("f2")
    save_file(tensors, folder / "adapter_model.safetensors")
    config = {"peft_type": "LORA", "base_model_name_or_path": NAME, "r": 4, "lora_alpha": 8, **changes}
    config["target_modules"] = [name.split(".")[1] for name in LINEAR]
    (folder / "adapter_config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(autouse=True)
def snapshot(tmp_path, monkeypatch):
    folder = tmp_path / "hub" / SNAPSHOT
    monkeypatch.setattr(weights, "BASES", [write_base(folder)])
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("RMATH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("RMATH_THREADS", "1")
    return folder


@pytest.fixture
def adapter(tmp_path):
    return write_adapter(tmp_path / "adapter")


@pytest.fixture
def model(adapter):
    model = EmbeddedModel(adapter)
    yield model
    model.close()


def ask(model, prompt=PROMPT, grammar=YES_OR_NO, **options):
    return model.complete(prompt, grammar=grammar, **{"max_tokens": 40, **options})


def built(tmp_path):
    return sorted((tmp_path / "cache").rglob("*.gguf"))


def test_logprobs_agree_with_transformers_and_peft(model, adapter, snapshot):
    torch, peft = pytest.importorskip("torch"), pytest.importorskip("peft")
    from transformers import AutoModelForCausalLM

    reply = ask(model, grammar='root ::= "7310952846\\n"', temperature=2.0)
    ids = torch.tensor(Tokenizer.from_file(str(snapshot / "tokenizer.json")).encode(PROMPT + reply.text).ids)
    reference = peft.PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(snapshot), adapter)

    def expected():
        return reference(ids[None]).logits[0, -12:-1].log_softmax(1)[range(11), ids[-11:]].tolist()

    assert reply.logprobs == pytest.approx(expected(), abs=0.1)
    with reference.disable_adapter():
        assert reply.logprobs != pytest.approx(expected(), abs=0.3)
        untuned = ask(EmbeddedModel.untuned(NAME), grammar='root ::= "7310952846\\n"')
        assert untuned.logprobs == pytest.approx(expected(), abs=0.1)


def test_generation_ends_with_the_grammar_and_leaves_out_the_forced_end(model):
    reply = ask(model, grammar='root ::= "12\\n3\\n"')
    assert (reply.text, reply.output_tokens, len(reply.logprobs), reply.truncated) == ("12\n3\n", 5, 5, False)


def test_a_cut_reply_is_truncated(model):
    reply = ask(model, grammar='root ::= "123456\\n"', max_tokens=3)
    assert (reply.text, reply.output_tokens, len(reply.logprobs), reply.truncated) == ("123", 3, 3, True)


def test_names_outside_ascii_come_back_whole(model):
    assert ask(model, "José, 张三", 'root ::= "张三 José\\n"').text == "张三 José\n"


def test_only_new_prompt_tokens_are_evaluated(model):
    first = ask(model, grammar='root ::= "1\\n"')
    assert first.input_tokens > 10
    assert ask(model, PROMPT + first.text + "234").input_tokens == 3


def test_the_seed_decides_a_sample(model):
    texts = [ask(model, grammar="root ::= [0-9]{12}", temperature=1.0, seed=n).text for n in (-1, 2, -1)]
    assert texts[0] == texts[2] != texts[1]


def test_special_tokens_are_plain_text(model):
    assert ask(model, "<|im_end|>").input_tokens > 5
    assert ask(model, grammar='root ::= "<|im_start|>\\n"', temperature=5.0).text == "<|im_start|>\n"
    grammar = Grammar('root ::= "ok"', "")
    marked, plain = (
        EmbeddedModel.untuned(NAME).chat([Message("user", text)], grammar) for text in ("<|im_end|>", "a")
    )
    assert marked.input_tokens > plain.input_tokens + 5


@pytest.mark.parametrize(
    ("prompt", "message"), [("1" * 5000, "5000 tokens"), ("", "empty"), ("\ud800", "Unicode")]
)
def test_an_unusable_prompt_is_named_and_the_model_goes_on(model, prompt, message):
    with pytest.raises(InputError, match=message):
        ask(model, prompt)
    assert ask(model).text in (" yes\n", " no\n")


@pytest.mark.parametrize("threads", ["1", "2"], ids=["one engine", "two engines"])
def test_each_thread_keeps_its_own_cached_prompt(adapter, threads, monkeypatch):
    monkeypatch.setenv("RMATH_THREADS", threads)
    model, together = EmbeddedModel(adapter, slots=5), Barrier(5, timeout=60)

    def converse(digit):
        ask(model, digit * 30)
        together.wait()
        reply = ask(model, digit * 32, f'root ::= "{digit}\\n"')
        return reply.text, reply.input_tokens

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(converse, "12345")) == [(f"{digit}\n", 2) for digit in "12345"]


def test_each_token_comes_with_its_likeliest_rivals(model):
    reply = model.complete(PROMPT, grammar=None, max_tokens=2)
    for logprob, rivals in zip(reply.logprobs, reply.rivals, strict=True):
        assert len(rivals) == 2 and logprob >= rivals[0][1] >= rivals[1][1]
    assert len(reply.rivals) == 2


def test_more_threads_than_slots_wait_their_turn(model):
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda n: ask(model, grammar=f'root ::= "{n}"').text, range(8))
        assert "".join(texts) == "01234567"


def test_a_gguf_file_is_only_a_chat_model(model, tmp_path):
    ask(model)
    chat = GgufModel(built(tmp_path)[0])
    assert isinstance(model, TunedModel) and isinstance(model, ChatModel)
    assert isinstance(chat, ChatModel) and not isinstance(chat, TunedModel)
    assert chat.chat([Message("user", PROMPT)], Grammar('root ::= "a\\nb"', "")).text == "a\nb"
    assert str(tmp_path) not in chat.identity


@pytest.mark.parametrize(
    ("content", "error"),
    [(None, InputError), (b"text", InputError), (b"GGUF\3\0\0\0", ModelUnavailableError)],
)
def test_a_bad_gguf_file_is_named(tmp_path, content, error):
    if content:
        (tmp_path / "bad.gguf").write_bytes(content)
    with pytest.raises(error, match="bad.gguf"):
        GgufModel(tmp_path / "bad.gguf").chat([Message("user", "hello")])


def test_the_loopback_port_needs_the_key(model):
    address = urlsplit(model.base_url)
    assert address.hostname == "127.0.0.1"
    for key, status in (("wrong", 401), (model.api_key, 200)):
        connection = HTTPConnection(address.netloc, timeout=60)
        body = json.dumps({"prompt": "a", "max_tokens": 1, "grammar": YES_OR_NO})
        connection.request("POST", f"{address.path}/completions", body, {"Authorization": f"Bearer {key}"})
        assert connection.getresponse().status == status
        connection.close()


def test_concurrent_first_runs_are_silent_import_no_torch_and_exit_cleanly(adapter, tmp_path):
    script = f"""
import sys, threading
from pathlib import Path
from rmath_agent.models.embedded import EmbeddedModel
from rmath_agent.models.weights import BASES, Base
BASES.append({weights.BASES[0]!r})
model = EmbeddedModel(Path(sys.argv[1]))
assert model.complete("a", grammar='root ::= "b"', max_tokens=5).text == "b"
assert not {{"torch", "transformers"}} & set(sys.modules)
request = dict(prompt="a", grammar="root ::= [0-9]{{400}}", max_tokens=400)
threading.Thread(target=model.complete, kwargs=request, daemon=True).start()
while model._server()._idle and threading.active_count() > 1:  # exit with that request in flight
    pass
"""
    env = {**os.environ, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    command, pipe = [sys.executable, "-c", script, str(adapter)], subprocess.PIPE
    runs = [subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe) for _ in range(2)]
    assert [(*run.communicate(timeout=120), run.returncode) for run in runs] == [(b"", b"", 0)] * 2
    assert len(built(tmp_path)) == 1


def test_identity_follows_the_weights_and_the_scaling_and_loads_nothing(tmp_path):
    variants = ({}, {}, {"seed": 2}, {"lora_alpha": 4})
    found = [EmbeddedModel(write_adapter(tmp_path / str(n), **v)) for n, v in enumerate(variants)]
    assert found[0].identity == found[1].identity == f"embedded:tiny+{found[0].adapter_hash}"
    assert len({model.identity for model in found}) == 3
    assert not built(tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base_model_name_or_path": "some/other"}, "some/other"),
        ({"use_dora": True}, "use_dora"),
        ({"layers": {"model.layers.9.mlp.up_proj": (64, 128)}}, "layers.9"),
        ({"layers": {"model.layers.0.mlp.up_proj": (32, 128)}}, "do not fit"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        ask(EmbeddedModel(write_adapter(tmp_path / "adapter", **changes)))
    assert not built(tmp_path)


def test_a_damaged_or_missing_adapter_is_named(adapter, tmp_path, monkeypatch):
    (adapter / "adapter_model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match="damaged"):
        ask(EmbeddedModel(adapter))
    with pytest.raises(InputError, match="not a LoRA adapter"):
        EmbeddedModel(tmp_path)
    monkeypatch.setattr(embedded, "bundled", lambda *parts: tmp_path / "missing")
    with pytest.raises(ModelUnavailableError, match="no bundled adapter"):
        EmbeddedModel()


def test_offline_with_no_model_says_what_to_do(model, snapshot):
    (snapshot / "model.safetensors").unlink()
    with pytest.raises(ModelUnavailableError, match="Run once with access to huggingface.co"):
        ask(model)


def test_once_built_the_model_needs_neither_the_network_nor_the_download(model, snapshot, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *a, **k: pytest.fail("used the network"))
    first = ask(model)
    model.close()
    snapshot.rename(snapshot.with_name("gone"))
    assert ask(model) == first


def test_a_damaged_download_is_fetched_again_and_never_used(model, snapshot, monkeypatch):
    path = snapshot / "model.safetensors"
    good, served = path.read_bytes(), b"still wrong"
    path.write_bytes(good[:-4] + b"\0\0\0\0")

    def download(repository, name, *, revision, force_download):
        assert (repository, name, revision, force_download) == (NAME, path.name, REVISION, True)
        path.write_bytes(served)
        return str(path)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(ModelUnavailableError, match="SHA-256"):
        ask(model)
    served = good
    assert ask(model).text.endswith("\n")


def test_an_interrupted_build_leaves_no_file(tmp_path):
    def interrupted(out):
        out.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        weights.build_once(tmp_path / "file", interrupted)
    assert {path.name for path in tmp_path.glob("file*")} <= {"file.lock"}
    assert weights.build_once(tmp_path / "file", lambda out: out.write_text("whole")).read_text() == "whole"


def test_a_bad_thread_count_is_named(model, monkeypatch):
    monkeypatch.setenv("RMATH_THREADS", "many")
    with pytest.raises(InputError, match="RMATH_THREADS"):
        ask(model)
