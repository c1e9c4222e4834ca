import json
import signal
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")
peft = pytest.importorskip("peft")

import tokenizers  # noqa: E402
import transformers  # noqa: E402
from filelock import FileLock  # noqa: E402
from safetensors.torch import load_file  # noqa: E402

from rmath_agent.errors import InputError  # noqa: E402
from rmath_agent.tuning.fast_llama import FastLlama, fastest_dtype, rough_is_faster  # noqa: E402
from rmath_agent.tuning.packed_llama import PackedLlama  # noqa: E402
from rmath_agent.tuning.settings import batch_for  # noqa: E402
from rmath_agent.tuning.trainer import PeftLoss, Settings, train  # noqa: E402

WORDS = ["a", "b", "c", "d", "e", "is", "yes", "no"]
EXAMPLES = [[(f"{word} b c is", False), (" yes" if word < "c" else " no", True)] for word in "abcde"]


def tiny(kind="llama"):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=32,
        hidden_size=48,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        initializer_range=0.15,
        max_position_embeddings=512,
    )
    return transformers.AutoModelForCausalLM.from_config(config)


def saved_base(folder, kind="llama"):
    tiny(kind).save_pretrained(folder)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: n for n, w in enumerate(WORDS)}, "a"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    base = saved_base(tmp_path_factory.mktemp("tiny"))
    return Settings(base=base, rank=4, learning_rate=0.02, tokens=40, batch_tokens=10, workers=1)


def record(out):
    return json.loads((out / "training.json").read_text())


def weights(out):
    return torch.cat([w.flatten() for w in load_file(out / "adapter/adapter_model.safetensors").values()])


class Interrupting(list):
    """Runs the SIGTERM handler when the fourth example is taken."""

    def __getitem__(self, index):
        if index == 3:
            signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
        return super().__getitem__(index)


@pytest.mark.parametrize("length", [2, 33, 300])
@pytest.mark.parametrize(
    ("dtype", "rough", "tolerance"),
    [(torch.float32, False, 1e-4), (torch.float32, True, 0.05), (torch.bfloat16, False, 0.1)],
)
def test_fast_loss_and_gradients_match_peft(length, dtype, rough, tolerance):
    if rough and not rough_is_faster(dtype):
        pytest.skip("this CPU has no AVX2")
    if dtype not in (torch.float32, fastest_dtype()):
        pytest.skip("this CPU has no bfloat16")
    model = tiny()
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    fast, plain = FastLlama(model, dtype, rough=rough), PeftLoss(model, 4)
    adapter = {name: torch.randn_like(w) * 0.1 for name, w in plain.initial_adapter().items()}
    ids, trained = torch.randint(32, (length,)), torch.arange(1, length, 3)
    results = []
    for function, precision in ((fast, dtype), (plain, torch.float32)):
        leaves = {name: w.to(precision, copy=True).requires_grad_() for name, w in adapter.items()}
        loss = function(leaves, ids, trained)
        results.append((loss.item(), torch.autograd.grad(loss, list(leaves.values()))))
    (loss, grads), (expected_loss, expected_grads) = results
    assert loss == pytest.approx(expected_loss, rel=tolerance / 5)
    for grad, expected in zip(grads, expected_grads, strict=True):
        assert (grad - expected).norm() <= tolerance * (expected.norm() + 0.1)


@pytest.mark.parametrize("lengths", [[2], [500, 33, 500, 300, 24], [1100, 40]])
def test_packed_examples_get_the_loss_and_gradients_that_they_get_apart(lengths):
    model = tiny()
    packed, plain = PackedLlama(model), PeftLoss(model, 4)
    adapter = {
        name: (torch.randn_like(w) * 0.1).requires_grad_() for name, w in plain.initial_adapter().items()
    }
    examples = [(torch.randint(32, (length,)), torch.arange(1, length, 3)) for length in lengths]
    losses = packed(adapter, examples), sum(plain(adapter, *example) for example in examples)
    assert losses[0].item() == pytest.approx(losses[1].item(), rel=1e-4)
    for grad, expected in zip(*(torch.autograd.grad(x, list(adapter.values())) for x in losses), strict=True):
        assert (grad - expected).norm() <= 1e-3 * (expected.norm() + 0.1)


@pytest.mark.parametrize(("kind", "workers"), [("llama", 2), ("mistral", 1)])
def test_peft_loads_an_adapter_that_learned_the_task(tmp_path, settings, kind, workers):
    base = saved_base(tmp_path / "base", kind)
    summary = train(
        EXAMPLES, tmp_path, replace(settings, base=base, tokens=600, batch_tokens=25, workers=workers)
    )
    assert (summary.finished, summary.tokens, summary.steps) == (True, 600, 24)
    model = peft.PeftModel.from_pretrained(tiny(kind), summary.adapter)
    best = model(torch.tensor([[first, 1, 2, 5] for first in range(5)])).logits[:, -1].argmax(1)
    assert [WORDS[n] for n in best] == ["yes", "yes", "no", "no", "no"]
    for path in (summary.adapter / "adapter_config.json", tmp_path / "training.json"):
        assert tmp_path.name not in path.read_text()


def test_a_run_stopped_by_a_signal_resumes_to_the_same_weights(tmp_path, settings):
    train(EXAMPLES, tmp_path / "whole", settings)
    stopped = train(Interrupting(EXAMPLES), tmp_path / "parts", settings)
    assert (stopped.finished, stopped.tokens) == (False, 20)
    assert train(EXAMPLES, tmp_path / "parts", settings).finished
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "parts"))
    assert len(record(tmp_path / "parts")["stages"]) == 1


def test_a_new_budget_keeps_its_place_and_a_new_list_starts_over(tmp_path, settings):
    train(EXAMPLES, tmp_path, settings)
    train(EXAMPLES, tmp_path, replace(settings, tokens=60))
    assert record(tmp_path)["position"] == 12
    train(EXAMPLES[::-1], tmp_path, replace(settings, tokens=70))
    first, second, third = record(tmp_path)["stages"]
    assert record(tmp_path)["position"] == 2
    assert [first["tokens"], second["tokens"], third["tokens"]] == [40, 20, 10]
    assert first["data_hash"] == second["data_hash"] != third["data_hash"]


def test_start_from_continues_an_adapter(tmp_path, settings):
    first = train(EXAMPLES, tmp_path / "first", settings)
    train(EXAMPLES, tmp_path / "second", replace(settings, start_from=first.adapter, learning_rate=1e-9))
    assert torch.allclose(weights(tmp_path / "first"), weights(tmp_path / "second"), atol=1e-6)


@pytest.mark.parametrize(("name", "value"), [("rank", 8), ("base", "some/other")])
def test_a_changed_base_or_rank_is_refused(tmp_path, settings, name, value):
    adapter = train(EXAMPLES, tmp_path, settings).adapter
    with pytest.raises(InputError, match=f"{name} {value}"):
        train(EXAMPLES, tmp_path, replace(settings, **{name: value}))
    with pytest.raises(InputError, match=f"{name} {value}"):
        train(EXAMPLES, tmp_path / "new", replace(settings, start_from=adapter, **{name: value}))


@pytest.mark.parametrize(
    ("examples", "message"),
    [([], "no examples"), ([[("a b", False)]], "no text"), ([[("a " * 600, True)]], "600 tokens")],
)
def test_unusable_examples_are_named(tmp_path, settings, examples, message):
    with pytest.raises(InputError, match=message):
        train(examples, tmp_path, settings)


def test_a_damaged_checkpoint_is_named(tmp_path, settings):
    (tmp_path / "checkpoint.pt").write_bytes(b"damaged")
    with pytest.raises(InputError, match="checkpoint.pt"):
        train(EXAMPLES, tmp_path, settings)


def test_two_runs_cannot_share_a_folder(tmp_path, settings):
    with FileLock(tmp_path / "training.lock"), pytest.raises(InputError, match="another training run"):
        train(EXAMPLES, tmp_path, settings)


def test_the_rate_warms_up_holds_and_decays():
    settings = Settings(learning_rate=1.0, tokens=1000)
    assert [settings.rate_at(n) for n in (10, 500, 850, 1000, 1100)] == pytest.approx([0.5, 1, 0.5, 0, 0])


def test_batches_grow_with_the_budget_within_bounds():
    assert [batch_for(tokens) for tokens in (60_000, 10_000_000, 90_000_000)] == [1500, 4000, 8000]
